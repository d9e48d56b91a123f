import type { Counter } from 'prom-client';
import { messageOf } from '../../core/errors/inspect.ts';
import type { Logger } from '../../core/logger.ts';
import { type Loop, type Stoppable, startLoop } from '../../core/loop.ts';
import type { Tracer, WorkSpan } from '../../core/tracing/tracer.ts';
import { retryWrite } from '../../database/retry-write.ts';
import { isDatabaseTrouble } from '../../database/troubles.ts';
import { WorkerPool } from '../background/worker-pool.ts';
import type { ModuleOutbound } from '../outside-calls/outside-calls.ts';
import type { Claims } from './claims.ts';
import { type Claim, Deferral, isDeferring } from './deferral.ts';
import { attemptOf, type Envelope, unwrap } from './envelope.ts';
import type { Job, JobRun } from './job.ts';

// Without heartbeats, the job of a killed worker would stay active until it expired.
export const HEARTBEAT_SECONDS = 10;
const HEARTBEAT_PAUSE_MS = (HEARTBEAT_SECONDS * 1000) / 3;
// Jobs that fall due together share a timer, and those far off are left to the poll.
const TIMER_STEP_MS = 20;
const LONGEST_TIMER_MS = 60_000;
const SETTLE_PAUSES_MS = [100, 500, 2000];

export interface WorkerParts {
  runs: Counter<'job' | 'outcome'>;
  tracer: Tracer;
  log: Logger;
  outbound: Pick<ModuleOutbound, 'isPaused' | 'onResume'>;
  onQueueError: (error: unknown) => void;
}

function runOf({ id, retryCount, retryLimit }: Claim, envelope: Envelope): JobRun {
  const { scheduledAt } = envelope.$deferred;
  return {
    id,
    attempt: attemptOf(envelope, retryCount),
    isLastAttempt: retryCount >= retryLimit,
    scheduledAt: scheduledAt ? new Date(scheduledAt) : undefined,
  };
}

/**
 * Runs the jobs of one queue on this instance. One fetch fills all the free slots: pg-boss's own
 * workers poll once for each slot, or make a batch wait for its slowest job.
 */
export class Worker implements Stoppable {
  readonly #job: Job;
  readonly #claims: Claims;
  readonly #parts: WorkerParts;
  readonly #timers = new Map<number, NodeJS.Timeout>();
  readonly #pool: WorkerPool<Claim>;
  readonly #heartbeat: Loop;

  constructor(job: Job, claims: Claims, parts: WorkerParts) {
    this.#job = job;
    this.#claims = claims;
    this.#parts = parts;
    const { log, onQueueError } = parts;
    this.#pool = new WorkerPool<Claim>(parts, {
      name: `fetching ${job.name}`,
      concurrency: job.concurrency ?? 1,
      // One statement polls for all queues.
      pollMs: Infinity,
      runsWhilePaused: !job.callsOutside,
      take: (limit) =>
        claims.take(limit).catch((error: unknown) => {
          onQueueError(error);
          return [];
        }),
      run: (claim, signal) => this.#trace(claim, signal),
    });
    this.#heartbeat = startLoop(`keeping ${job.name}`, HEARTBEAT_PAUSE_MS, log, async () => {
      const { running } = this.#pool;
      if (running.length > 0) await claims.keep(running).catch(onQueueError);
    });
  }

  /** Looks for a job that is due in so many seconds, without waiting for the poll after that. */
  expect(inSeconds = 0): void {
    const inMs = inSeconds * 1000;
    if (inMs > LONGEST_TIMER_MS) return;
    if (inMs <= 0) {
      this.#pool.wake();
      return;
    }
    const now = performance.now();
    // A step late, as a timer may fire a little early.
    const at = (Math.ceil((now + inMs) / TIMER_STEP_MS) + 1) * TIMER_STEP_MS;
    if (this.#timers.has(at)) return;
    const timer = setTimeout(() => {
      this.#timers.delete(at);
      this.#pool.wake();
    }, at - now);
    this.#timers.set(at, timer.unref());
  }

  async stop(): Promise<void> {
    await this.#pool.stop();
    await this.#heartbeat.stop();
    for (const timer of this.#timers.values()) clearTimeout(timer);
  }

  #trace(claim: Claim, signal: AbortSignal): Promise<void> {
    const { name } = this.#job;
    const envelope = unwrap(claim.data);
    const attributes = {
      'ballast.job.id': claim.id,
      'ballast.attempt': attemptOf(envelope, claim.retryCount),
    };
    const { cause } = envelope.$deferred;
    return this.#parts.tracer.run(`job ${name}`, { cause, attributes }, (span) =>
      this.#run(claim, signal, span),
    );
  }

  async #run(claim: Claim, signal: AbortSignal, span: WorkSpan | undefined): Promise<void> {
    const { runs, log } = this.#parts;
    const job = this.#job.name;
    const envelope = unwrap(claim.data);
    const note = (outcome: string): void => {
      runs.inc({ job, outcome });
      span?.set({ 'ballast.outcome': outcome });
    };
    try {
      // Only the module that enqueued the data knows its type.
      await this.#job.run(envelope.data as never, signal, runOf(claim, envelope));
    } catch (error) {
      if (isDeferring(error)) {
        note('deferred');
        return this.#settle(signal, async () =>
          this.expect(await this.#claims.defer(claim, error)),
        );
      }
      note('failed');
      span?.fail(error);
      if (!isDatabaseTrouble(error)) log.error({ err: error, job, jobId: claim.id }, 'job failed');
      // Only the message is stored, as a driver's error may hold a whole client.
      return this.#settle(signal, () => this.#claims.fail(claim, messageOf(error)));
    }
    note('completed');
    return this.#settle(signal, () => this.#complete(claim));
  }

  async #complete(claim: Claim): Promise<void> {
    if (!this.#claims.hasMetFailover(claim)) return this.#claims.complete(claim);
    this.expect(await this.#claims.defer(claim, new Deferral(0, { planned: true })));
  }

  /** If the outcome cannot be written, the heartbeats end and the queue retries the job. */
  #settle(signal: AbortSignal, write: () => Promise<void>): Promise<void> {
    const options = { pausesMs: SETTLE_PAUSES_MS, signal, shouldRetry: () => true };
    return retryWrite(write, options).catch(this.#parts.onQueueError);
  }
}
