import { setImmediate as nextTurn } from 'node:timers/promises';
import { PgBoss } from 'pg-boss';
import type { Counter } from 'prom-client';
import { messageOf } from '../../core/errors/inspect.ts';
import type { Logger } from '../../core/logger.ts';
import { type Loop, startLoop, stopAll } from '../../core/loop.ts';
import type { Metrics } from '../../core/metrics.ts';
import { currentTraceparent } from '../../core/tracing/span.ts';
import type { Tracer } from '../../core/tracing/tracer.ts';
import { revokeDefaultGrants } from '../../database/grants.ts';
import { query } from '../../database/query.ts';
import type { Transaction } from '../../database/transaction.ts';
import { isDatabaseTrouble } from '../../database/troubles.ts';
import type { ModuleOutbound } from '../outside-calls/outside-calls.ts';
import { type ClaimParts, Claims, within } from './claims.ts';
import { DEAD_LETTERS, DeadLetters } from './dead-letters.ts';
import { withFacts } from './envelope.ts';
import type { Job, JobData, JobName } from './job.ts';
import { checkJobSchema, readJobSchema } from './job-schema.ts';
import { openDeadLetters, openQueue } from './queues.ts';
import { Schedules } from './schedules.ts';
import { trackJobTimes } from './times.ts';
import { HEARTBEAT_SECONDS, Worker } from './worker.ts';

const POLL_MS = 1000;
const SCHEDULE_PAUSE_MS = 500;
const SUPERVISE_SECONDS = 300;
const FINISH_TIMEOUT_MS = 10_000;

/** The options of `context.jobs.enqueue`. */
export interface EnqueueOptions {
  /** May be a fraction. */
  delaySeconds?: number;
  /** A whole number, 0 by default. Of the jobs of one name that are due, the highest starts first. */
  priority?: number;
  /** For each job, the `currentTraceparent()` of the request that it is for. By default, this one's. */
  causes?: readonly (string | null | undefined)[];
}

interface JobParts extends ClaimParts {
  tracer: Tracer;
  outbound: Pick<ModuleOutbound, 'isPaused' | 'onResume'>;
}

export class Jobs {
  readonly #parts: JobParts;
  readonly #log: Logger;
  readonly #runs: Counter<'job' | 'outcome'>;
  readonly #workers = new Map<string, Worker>();
  readonly #loops: Loop[] = [];
  readonly #deadLetters: DeadLetters;
  #schedules: Schedules | undefined;
  #boss: PgBoss | undefined;
  #schema = '';

  constructor(parts: JobParts, metrics: Metrics, log: Logger) {
    this.#parts = parts;
    this.#log = log;
    this.#runs = metrics.counter('job_runs_total', 'Runs of jobs.', ['job', 'outcome']);
    const failures = metrics.counter('job_failures_total', 'Jobs that failed for good.', ['job']);
    this.#deadLetters = new DeadLetters({ ...parts, log, failures, table: () => this.table });
  }

  /** pg-boss's table of this deployment's jobs. */
  get table(): string {
    return `${this.#schema}.job`;
  }

  /** The job exists only if the transaction commits. A failed run is retried, with backoff. */
  enqueue<Data = object>(
    transaction: Transaction,
    name: JobName<Data>,
    data: NoInfer<JobData<Data>>,
    options?: EnqueueOptions,
  ): Promise<void> {
    return this.enqueueAll(transaction, name, [data], options);
  }

  /** One job for each item, in one statement. */
  async enqueueAll<Data = object>(
    transaction: Transaction,
    name: JobName<Data>,
    items: NoInfer<JobData<Data>>[],
    { delaySeconds = 0, priority = 0, causes }: EnqueueOptions = {},
  ): Promise<void> {
    const startAfter = Math.ceil(delaySeconds * 1000) / 1000;
    const followsAlert = this.#deadLetters.isAlerting(transaction);
    const current = currentTraceparent();
    const jobs = items.map((item, index) => {
      const cause = causes ? causes[index] : current;
      const facts = { ...(followsAlert && { followsAlert }), ...(cause && { cause }) };
      const data = followsAlert || cause ? withFacts(item, facts) : item;
      return { data, startAfter, priority };
    });
    await this.#started().insert(name, jobs, within(transaction));
    transaction.afterCommit(() => this.#workers.get(name)?.expect(startAfter));
  }

  /** Gives a failed job one more try. */
  async retry(transaction: Transaction, name: string, id: string): Promise<void> {
    await this.#deadLetters.beforeRetry(transaction, name, id);
    await this.#started().retry(name, id, within(transaction));
    transaction.afterCommit(() => this.#workers.get(name)?.expect());
  }

  /** Makes the queues, after which jobs can be enqueued. */
  async open(jobs: Job[]): Promise<void> {
    const { database } = this.#parts;
    const schema = await readJobSchema(database.fork());
    this.#schema = schema;
    const boss = new PgBoss({
      ...database.store.jobQueueOptions,
      schema,
      // Even with IF NOT EXISTS, that takes a right on the whole database.
      createSchema: !(await checkJobSchema(database.fork(), schema)),
      schedule: false,
      // It would put its polling, and errors' messages, into the traces of a program around Ballast.
      openTelemetry: { enabled: false },
      // A pass is some fifty statements, so `#findAbandoned` asks for one when it is needed.
      superviseIntervalSeconds: SUPERVISE_SECONDS,
      monitorIntervalSeconds: 1,
      // No job here waits for another.
      flowIntervalSeconds: SUPERVISE_SECONDS,
    });
    boss.on('error', (error) => this.#report(error));
    boss.on('warning', ({ message }) => this.#log.warn(message));
    this.#boss = boss;
    await boss.start();
    await database.transaction((transaction) => revokeDefaultGrants(transaction, { schema }));
    await openDeadLetters(boss);
    for (const job of jobs) await openQueue({ boss, schema, database }, job);
    const enqueue = this.enqueue.bind(this);
    this.#schedules = new Schedules({ database, table: this.table, enqueue }, jobs);
    await this.#schedules.open();
    trackJobTimes(this.#parts.clock, schema);
  }

  work(jobs: Job[]): void {
    for (const job of jobs) {
      const claims = new Claims(
        this.#started(),
        { name: job.name, table: this.table },
        this.#parts,
      );
      const worker = new Worker(job, claims, {
        runs: this.#runs,
        tracer: this.#parts.tracer,
        log: this.#log,
        outbound: this.#parts.outbound,
        onQueueError: (error) => this.#report(error),
      });
      this.#workers.set(job.name, worker);
      if (job.everySeconds) this.#loops.push(this.#schedule(job, worker));
    }
    const failures = this.#handleFailures(jobs);
    const poll = startLoop('polling for jobs', POLL_MS, this.#log, () => this.#poll(failures));
    this.#loops.push(failures, poll);
    const schedules = this.#schedules;
    if (schedules && !schedules.isEmpty) {
      this.#loops.push(
        startLoop('following cron', POLL_MS, this.#log, () => schedules.enqueueDue()),
      );
    }
    this.#loops.push(
      startLoop('finding abandoned jobs', HEARTBEAT_SECONDS * 1000, this.#log, () =>
        this.#findAbandoned(),
      ),
    );
  }

  /** Lets the runs under way finish. */
  stopWork(): Promise<void> {
    return stopAll([...this.#loops, ...this.#workers.values()]);
  }

  async close(): Promise<void> {
    await this.#boss?.stop({ timeout: FINISH_TIMEOUT_MS });
  }

  #handleFailures(jobs: Job[]): Loop {
    const loop = startLoop('handling failed jobs', Infinity, this.#log, async () => {
      // The embedded database runs on the event loop, and must let requests in.
      await nextTurn();
      // After a restore, what such a job failed to do may have been done.
      const ready = jobs.filter(
        ({ callsOutside }) => !(callsOutside && this.#parts.outbound.isPaused),
      );
      if (await this.#deadLetters.handleNext(ready)) loop.wake();
    });
    return loop;
  }

  /** One statement for all queues: a fetch for each would keep an idle instance busy. */
  async #poll(failures: Loop): Promise<void> {
    const due = await query<{ name: string }>(
      this.#parts.database.upkeep(),
      `select name from json_array_elements_text($1::text::json) as queue(name)
       cross join lateral (
         select from ${this.table} where job.name = queue.name and state in ('created', 'retry')
           and not blocked and start_after <= now()
           and (source_name is null or jsonb_exists($1::text::jsonb, source_name)) limit 1
       ) as due`,
      [JSON.stringify([...this.#workers.keys(), DEAD_LETTERS])],
    );
    for (const { name } of due) {
      if (name === DEAD_LETTERS) failures.wake();
      else this.#workers.get(name)?.expect();
    }
  }

  /** Has the queue retry the jobs whose worker was killed. */
  async #findAbandoned(): Promise<void> {
    const queues = await query<{ name: string }>(
      this.#parts.database.fork(),
      `select distinct name from ${this.table}
       where state = 'active' and heartbeat_on + heartbeat_seconds * interval '1 s' < now()`,
    );
    if (queues.length > 0) await this.#parts.clock.catchUp();
    for (const { name } of queues) {
      await this.#started()
        .supervise(name)
        .catch((error: unknown) => this.#report(error));
    }
  }

  #started(): PgBoss {
    if (!this.#boss) throw new Error('Jobs have not started yet: move this work into start().');
    return this.#boss;
  }

  #report(error: unknown): void {
    // The database logs its own absence or trouble, once.
    if (!this.#parts.database.store.isReachable() || isDatabaseTrouble(error)) return;
    this.#log.warn({ reason: messageOf(error) }, 'job queue error');
  }

  /** Every instance offers a run for each period, and the queue takes one. */
  #schedule(job: Job, worker: Worker): Loop {
    let lastOffer = Number.NEGATIVE_INFINITY;
    return startLoop(`scheduling ${job.name}`, SCHEDULE_PAUSE_MS, this.#log, async () => {
      const seconds = job.everySeconds?.() ?? 0;
      const due = performance.now() - lastOffer >= seconds * 1000;
      if (!due || !this.#parts.database.store.isReachable()) return;
      lastOffer = performance.now();
      if ((await job.hasWork?.()) === false) return;
      if (await this.#started().send(job.name, {}, { singletonSeconds: seconds })) worker.expect();
    });
  }
}
