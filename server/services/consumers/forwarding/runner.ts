import { asOneLine } from '../../../core/input-rules.ts';
import { type Loop, startLoop } from '../../../core/loop.ts';
import { retryWrite } from '../../../database/retry-write.ts';
import type { Transaction } from '../../../database/transaction.ts';
import { isWanted } from '../../events/tail.ts';
import { filterOf } from './backlog.ts';
import type { ForwarderOptions, ForwardFailure } from './forwarder.ts';
import * as sql from './forwarders-sql.ts';
import { statusOf } from './review.ts';
import { Turn, type TurnParts } from './turn.ts';

// How often an instance looks whether the holder of the lease has died.
const LEASED_PAUSE_MS = 1000;
// Bounds the turns that end with nothing done.
const TURN_GAP_MS = 50;
// The first retry comes within 5 s, whatever the receiver asks for.
const FIRST_WAIT_SECONDS = 3;
const PROBLEM_LENGTH = 500;

/** Runs one forwarder on this instance, whenever it has events and no other instance does. */
export class ForwarderRunner {
  readonly #parts: TurnParts;
  readonly #group: string;
  readonly #options: ForwarderOptions;
  readonly #loop: Loop;
  #definition: sql.Definition;
  #unwatch: () => void;
  #turn: Turn | undefined;
  #isStopped = false;
  /** Until then, on `performance.now()`, a new event is no reason to ask the database. */
  #quietUntil = 0;

  constructor(parts: TurnParts, group: string, options: ForwarderOptions, first: sql.Definition) {
    this.#parts = parts;
    this.#group = group;
    this.#options = options;
    this.#definition = first;
    const timing = { pauseMs: Infinity, gapMs: TURN_GAP_MS };
    this.#loop = startLoop(`running ${first.name}`, timing, parts.log, async () => {
      const waitMs = await this.#step();
      this.#quietUntil = performance.now() + (waitMs ?? 0);
      this.#loop.wake(waitMs ?? Infinity);
    });
    this.#unwatch = this.#watch();
    this.wake();
  }

  wake(): void {
    this.#loop.wake();
  }

  follow(definition: sql.Definition): void {
    if (JSON.stringify(definition) === JSON.stringify(this.#definition)) return;
    this.#definition = definition;
    this.#unwatch();
    this.#unwatch = this.#watch();
    if (this.#turn?.lease.revision !== definition.revision) this.#turn?.end();
    this.wake();
  }

  stop(): Promise<void> {
    this.#isStopped = true;
    this.#unwatch();
    this.#turn?.stop();
    return this.#loop.stop();
  }

  #watch(): () => void {
    const filter = filterOf(this.#definition);
    return this.#parts.events.watch(
      (row) => isWanted(row, filter),
      () => {
        this.#turn?.wake();
        this.#loop.wake(Math.max(this.#quietUntil - performance.now(), 0));
      },
    );
  }

  /** Gives the milliseconds until the next step, or undefined if only an event calls for one. */
  async #step(): Promise<number | undefined> {
    const { database, outbound } = this.#parts;
    if (outbound.isPaused) return undefined;
    const askedAt = performance.now();
    const lease = await sql.takeLease(database.fork(), this.#definition.name);
    if (!lease) return this.#waitMs();
    const turn = new Turn(this.#parts, lease, askedAt);
    this.#turn = turn;
    if (this.#isStopped) turn.stop();
    const failure = await turn.run(() =>
      this.#options.open(lease.name.slice(this.#group.length + 1)),
    );
    this.#turn = undefined;
    const { progress } = turn;
    const pausesMs = this.#isStopped ? [] : [100, 500];
    await retryWrite(() => this.#release(lease, progress, failure), { pausesMs });
    if (failure) return 0;
    return progress.isCaughtUp ? undefined : this.#waitMs();
  }

  async #release(
    lease: sql.Lease,
    progress: sql.Progress,
    failure?: ForwardFailure,
  ): Promise<void> {
    const { database } = this.#parts;
    if (!failure) {
      await sql.save(database.fork(), lease, progress, 'release');
      return;
    }
    await database.transaction(async (transaction) => {
      // After an operator's change, the failure may be that of an address which is replaced.
      if (await sql.save(transaction.em, lease, progress, 'release'))
        await this.#recordFailure(transaction, failure);
    });
  }

  async #waitMs(): Promise<number | undefined> {
    const em = this.#parts.database.fork();
    const [state] = await sql.readStates(em, this.#group, [this.#definition.name]);
    if (!state || state.pausedMs !== null) return Infinity;
    if (state.isLeased) return LEASED_PAUSE_MS;
    if (!state.hasWork) return undefined;
    return Math.max((state.retryMs ?? 0) - state.nowMs, 5 * TURN_GAP_MS);
  }

  async #recordFailure(transaction: Transaction, failure: ForwardFailure): Promise<void> {
    const { name } = this.#definition;
    const { problem, waitSeconds = 0, pauses = false, eventCount = 1 } = failure;
    await sql.update(
      transaction,
      name,
      `failure_count = failure_count + 1, problem = $2, failed_at = clock_timestamp(),
       failing_since = coalesce(failing_since, clock_timestamp()), failed_size = $6,
       paused_at = case when $3 then clock_timestamp() end,
       retry_at = clock_timestamp() + make_interval(secs => greatest(
         least($4::float8, case when failure_count = 0 then ${FIRST_WAIT_SECONDS} end),
         least($5::float8, 2 ^ least(failure_count, 20))))`,
      [
        asOneLine(problem, PROBLEM_LENGTH),
        pauses,
        waitSeconds,
        this.#options.limits.maxBackoffSeconds,
        eventCount,
      ],
    );
    const [state] = pauses ? await sql.readStates(transaction.em, this.#group, [name]) : [];
    if (state) await this.#options.onNotice('paused', statusOf(this.#group, state), transaction);
  }
}
