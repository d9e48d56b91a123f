import type { Transaction } from '../../database/transaction.ts';

/** `Data`, if JSON gives it back as it was. A date, map, big integer or method is a type error. */
export type Json<Data> = Data extends string | number | boolean | null | undefined
  ? Data
  : Data extends bigint | symbol | ((...args: never[]) => unknown)
    ? never
    : Data extends readonly (infer Item)[]
      ? readonly Json<Item>[]
      : Data extends object
        ? { [Name in keyof Data]: Name extends symbol ? Data[Name] : Json<Data[Name]> }
        : Data;

/** A job's name, which carries the type of its data. A plain string is one too, and is not checked. */
export type JobName<Data> = string & { readonly '~data'?: (data: Data) => void };

/** What may be enqueued under a `JobName<Data>`. */
export type JobData<Data> = [Data] extends [never] ? object : Data & Json<Data> & object;

/** Names a job, `<module>.<name>`, and types its data for both `enqueue` and `defineJob`. */
export function jobName<Data extends object = Record<string, never>>(
  name: [Data] extends [Json<Data>] ? string : "A job's data must be JSON: use strings for dates",
): JobName<Data> {
  return name;
}

/** What a job knows of its run. */
export interface JobRun {
  /** As in the log and in `failedJobs`. A deferral gives the job a new one. */
  id: string;
  /** From 1. A failure or a worker's death adds one, and a deferral does not. */
  attempt: number;
  /** If this run fails, the job has failed for good. */
  isLastAttempt: boolean;
  /** For a run that `cron` began: the time for which it was due. */
  scheduledAt: Date | undefined;
}

/** The record of a job that has failed for good. */
export interface JobFailure {
  /** As in `failedJobs`. */
  id: string;
  attemptCount: number;
  /** The last attempt's error message, which may hold a secret. */
  problem: string;
  failedAt: Date;
}

/** A job runs at least once, on any instance, so `run` must be safe to repeat. */
export interface Job<Data = never> {
  /** `<module>.<name>`. */
  name: JobName<Data>;
  /** How many runs may be under way at once on one instance; 1 by default. */
  concurrency?: number;
  /** How often a run that fails, or whose worker dies, is repeated; 5 by default. */
  retryLimit?: number;
  /** Its runs wait in the queue while outside calls are paused. */
  callsOutside?: boolean;
  /** Makes it recur, with no retries. Read before each run, so it may follow a setting. */
  everySeconds?(): number;
  /** With `everySeconds`: a quick read before each run. While it says false, nothing is written. */
  hasWork?(): Promise<boolean>;
  /** Enqueues it with `{}` on this schedule, such as `30 3 * * *`, once among all instances. */
  cron?: string;
  /** The IANA time zone of `cron`; UTC by default. */
  timeZone?: string;
  /**
   * `signal` aborts when the server stops: long work should end early. Throw a `DeferringError` to
   * run again later without failing.
   */
  run(data: Data, signal: AbortSignal, run: JobRun): Promise<void>;
  /**
   * Takes effect once for a job that has used all its attempts. Write through `transaction` alone:
   * if this throws, that rolls back, and it is called again later.
   */
  onFailure?(data: Data, transaction: Transaction, failure: JobFailure): Promise<void> | void;
}

/** Gives `run` and `onFailure` the type of the data that `name` carries. */
export function defineJob<Data = Record<string, never>>(job: Job<Data>): Job<Data> {
  return job;
}
