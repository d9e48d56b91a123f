/** One run of a primary server. A restart begins another, and a promotion a new timeline too. */
export interface ServerRun {
  id: string;
  /** As `SERVER_START` gives it. */
  startedAt: string;
  /** Null where the server does not show its write-ahead log. */
  timeline: number | null;
}

export const SERVER_START = 'extract(epoch from pg_postmaster_start_time())::text';
export const TIMELINE = `('x' || left(pg_walfile_name(pg_current_wal_lsn()), 8))::bit(32)::int`;

/** Asked after a commit, it gives a position in the write-ahead log that is at or past its end. */
export const WAL_POSITION = `
  select (case current_setting('synchronous_commit') when 'off' then pg_current_wal_insert_lsn()
          else pg_current_wal_flush_lsn() end - '0/0')::float8 as position`;

// Longer than the work that was under way goes on.
const RECENT_MS = 60_000;

/** Which primary this instance writes to, and how far its acknowledged commits reach there. */
export class WalProgress {
  readonly #positions = new Map<number | null, number>();
  readonly #callbacks: (() => void)[] = [];
  #run: ServerRun | undefined;
  #failedOverAt = Number.NEGATIVE_INFINITY;

  /** Of the newest connection. It changes before that connection does any work. */
  get run(): ServerRun | undefined {
    return this.#run;
  }

  /** Work that began on the primary before may not find what it committed there. */
  get hasJustFailedOver(): boolean {
    return performance.now() - this.#failedOverAt < RECENT_MS;
  }

  onNewRun(callback: () => void): void {
    this.#callbacks.push(callback);
  }

  noteRun(run: ServerRun): void {
    if (run.id === this.#run?.id) return;
    if (this.#run && this.#run.timeline !== run.timeline) this.#failedOverAt = performance.now();
    this.#run = run;
    for (const callback of this.#callbacks) callback();
  }

  noteCommit(timeline: number, position: number): void {
    this.#positions.set(timeline, Math.max(position, this.acknowledgedOn(timeline)));
  }

  acknowledgedOn(timeline: number | null): number {
    return this.#positions.get(timeline) ?? 0;
  }
}
