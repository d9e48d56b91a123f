import { type Loop, type Stoppable, startLoop, stopAll } from '../../../core/loop.ts';
import { markPresent } from '../positions-sql.ts';
import type { ForwarderOptions, ForwarderStatus } from './forwarder.ts';
import * as sql from './forwarders-sql.ts';
import { type Review, review, statusOf } from './review.ts';
import { ForwarderRunner } from './runner.ts';
import type { TurnParts } from './turn.ts';

// The feed wakes a forwarder. The poll finds what a dead instance left, and what people must be told.
const POLL_MS = 5000;

function changesAnything(
  state: sql.State,
  { notices, hasCaughtUp, givesUpBeforeMs }: Review,
): boolean {
  return notices.length > 0 || hasCaughtUp || givesUpBeforeMs !== state.givesUpBeforeMs;
}

/** Runs the forwarders of one group on a worker. With none, it sends no query. */
export class GroupWorker implements Stoppable {
  statuses: ForwarderStatus[] = [];
  readonly #parts: TurnParts;
  readonly #group: string;
  readonly #options: ForwarderOptions;
  readonly #runners = new Map<string, ForwarderRunner>();
  readonly #leaving = new Set<Promise<void>>();
  readonly #poll: Loop;
  readonly #unsubscribe: () => void;
  #isStopped = false;

  constructor(parts: TurnParts, group: string, options: ForwarderOptions) {
    this.#parts = parts;
    this.#group = group;
    this.#options = options;
    this.#poll = startLoop(`polling for ${group}`, Infinity, parts.log, () => this.#look());
    this.#unsubscribe = parts.outbound.onResume(() => {
      for (const runner of this.#runners.values()) runner.wake();
    });
  }

  follow(definitions: sql.Definition[]): void {
    if (this.#isStopped) return;
    for (const [name, runner] of this.#runners) {
      if (definitions.some((one) => one.name === name)) continue;
      this.#runners.delete(name);
      const left: Promise<void> = runner.stop().then(() => void this.#leaving.delete(left));
      this.#leaving.add(left);
    }
    for (const one of definitions) {
      const runner = this.#runners.get(one.name);
      if (runner) runner.follow(one);
      else
        this.#runners.set(
          one.name,
          new ForwarderRunner(this.#parts, this.#group, this.#options, one),
        );
    }
    this.#poll.wake();
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    this.#unsubscribe();
    await Promise.all([stopAll([this.#poll, ...this.#runners.values()]), ...this.#leaving]);
  }

  async #look(): Promise<void> {
    if (this.#runners.size === 0) {
      this.statuses = [];
      return;
    }
    const { limits } = this.#options;
    // Short limits need short steps.
    const shortestMs = Math.min(limits.keepSeconds / 4, limits.failingSeconds) * 1000;
    this.#poll.wake(Math.min(POLL_MS, shortestMs));
    const em = this.#parts.database.fork();
    await sql.passOverOthers(em, this.#group);
    const states = await sql.readStates(em, this.#group);
    this.statuses = states.map((state) => statusOf(this.#group, state));
    const absent = states.filter(({ absentSeconds }) => absentSeconds > 0).map(({ name }) => name);
    if (absent.length > 0) await markPresent(em, absent);
    for (const state of states) {
      const isDue = state.pausedMs === null && (state.retryMs ?? 0) < state.nowMs + POLL_MS;
      if (state.hasWork && isDue) this.#runners.get(state.name)?.wake();
      if (changesAnything(state, review(state, limits))) await this.#review(state.name);
    }
  }

  #review(name: string): Promise<void> {
    const group = this.#group;
    return this.#parts.database.transaction(async (transaction) => {
      const state = await sql.lock(transaction, { group, name }, 'skip');
      if (!state) return;
      const { notices, hasCaughtUp, givesUpBeforeMs } = review(state, this.#options.limits);
      const changes = [
        'gives_up_before = to_timestamp($2::float8 / 1000)',
        ...notices.map((notice) => `${notice}_alerted_at = clock_timestamp()`),
        ...(notices.includes('missed') ? ['missed_alerted_until = missed_until'] : []),
        ...(hasCaughtUp ? ['behind_alerted_at = null'] : []),
      ];
      await sql.update(transaction, name, changes.join(), [givesUpBeforeMs]);
      for (const notice of notices)
        await this.#options.onNotice(notice, statusOf(group, state), transaction);
    });
  }
}
