import type { Kysely } from 'kysely';
import { fromKysely, PgBoss, type Job as QueuedJob } from 'pg-boss';
import type { Counter } from 'prom-client';
import type { Database } from '../database/database.ts';
import type { Transaction } from '../database/transaction.ts';
import { messageOf } from '../errors/inspect.ts';
import type { Logger } from '../host/logger.ts';
import { type Loop, startLoop } from '../host/loop.ts';
import type { Metrics } from '../host/metrics.ts';

const POLL_SECONDS = 1;
const SCHEDULE_PAUSE_MS = 250;
// Without heartbeats, the job of a killed worker would stay active until it expired.
const HEARTBEAT_SECONDS = 30;
const RETRY_LIMIT = 5;
const FINISH_TIMEOUT_MS = 10_000;
const KEEP_RECURRING_SECONDS = 3600;

/** A job runs at least once, on any instance, so `run` must be safe to repeat. */
export interface Job<Data = never> {
  /** `<module>.<name>`. */
  name: string;
  /** Makes it recur. Read before each run, so it may follow a setting. */
  everySeconds?(): number;
  /** `signal` aborts when the server stops: long work should end early. */
  run(data: Data, signal: AbortSignal): Promise<void>;
}

export class Jobs {
  readonly #database: Database;
  readonly #log: Logger;
  readonly #runs: Counter<'job' | 'outcome'>;
  readonly #stopping = new AbortController();
  readonly #schedules: Loop[] = [];
  #boss: PgBoss | undefined;

  constructor(database: Database, metrics: Metrics, log: Logger) {
    this.#database = database;
    this.#log = log;
    this.#runs = metrics.counter('job_runs_total', 'Runs of jobs.', ['job', 'outcome']);
  }

  /** The job exists only if the transaction commits. A failed run is retried, with backoff. */
  async enqueue(
    transaction: Transaction,
    name: string,
    data: object,
    options: { delaySeconds?: number } = {},
  ): Promise<void> {
    const db = fromKysely(transaction.em.getTransactionContext() as Kysely<unknown>);
    await this.#started().send(name, data, { db, startAfter: options.delaySeconds });
  }

  /** Makes the queues, after which jobs can be enqueued. */
  async open(jobs: Job[]): Promise<void> {
    const boss = new PgBoss({ ...this.#database.store.jobQueueOptions, schedule: false });
    boss.on('error', (error) => {
      if (this.#database.store.isReachable())
        this.#log.warn({ reason: messageOf(error) }, 'job queue error');
    });
    boss.on('warning', ({ message }) => this.#log.warn(message));
    this.#boss = boss;
    await boss.start();
    for (const job of jobs) {
      // A recurring job needs no retry, nor a second run queued behind the first.
      const policy = job.everySeconds
        ? { policy: 'short', retryLimit: 0, deleteAfterSeconds: KEEP_RECURRING_SECONDS }
        : { retryLimit: RETRY_LIMIT, retryDelay: 1, retryBackoff: true };
      await boss.createQueue(job.name, { ...policy, heartbeatSeconds: HEARTBEAT_SECONDS });
    }
  }

  async work(jobs: Job[]): Promise<void> {
    for (const job of jobs) {
      const worker = await this.#started().work<never>(
        job.name,
        { pollingIntervalSeconds: POLL_SECONDS },
        async (batch) => {
          for (const queued of batch) await this.#run(job, queued);
          // There may be more: look again without waiting for the next poll.
          this.#boss?.notifyWorker(worker);
        },
      );
      if (job.everySeconds) this.#schedules.push(this.#schedule(job, worker));
    }
  }

  /** Lets the runs under way finish. */
  async stopWork(jobs: Job[]): Promise<void> {
    this.#stopping.abort();
    await Promise.all(this.#schedules.map((schedule) => schedule.stop()));
    await Promise.all(jobs.map(({ name }) => this.#started().offWork(name, { wait: true })));
  }

  async close(): Promise<void> {
    await this.#boss?.stop({ timeout: FINISH_TIMEOUT_MS });
  }

  #started(): PgBoss {
    if (!this.#boss) throw new Error('Jobs have not started yet: move this work into start().');
    return this.#boss;
  }

  async #run(job: Job, { id, data }: QueuedJob<never>): Promise<void> {
    try {
      await job.run(data, this.#stopping.signal);
      this.#runs.inc({ job: job.name, outcome: 'completed' });
    } catch (error) {
      this.#runs.inc({ job: job.name, outcome: 'failed' });
      this.#log.error({ err: error, job: job.name, jobId: id }, 'job failed');
      // pg-boss stores what is thrown, and a driver's error may hold a whole client.
      throw new Error(messageOf(error));
    }
  }

  /** Every instance offers a run for each period, and the queue takes one. Cron knows only minutes. */
  #schedule(job: Job, worker: string): Loop {
    let lastOffer = Number.NEGATIVE_INFINITY;
    return startLoop(`scheduling ${job.name}`, SCHEDULE_PAUSE_MS, this.#log, async () => {
      const seconds = job.everySeconds?.() ?? 0;
      const due = performance.now() - lastOffer >= seconds * 1000;
      if (!due || !this.#database.store.isReachable()) return;
      lastOffer = performance.now();
      const boss = this.#started();
      if (await boss.send(job.name, {}, { singletonSeconds: seconds })) boss.notifyWorker(worker);
    });
  }
}
