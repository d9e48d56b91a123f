import {
  type Caller,
  Deferral,
  OutsideCallsPaused,
  type Transaction,
} from '../../../server/index.ts';
import { isLockTimeout, isTransientError } from '../../../server/public/database.ts';
import { type Job, type JobName, type Stoppable, startLoop } from '../../../server/public/work.ts';
import { RateLimitedError } from '../../gateway/index.ts';
import { BACKLOG_JOB, Backlog } from '../bulks/backlog.ts';
import { Bulks } from '../bulks/bulks.ts';
import type { CardChanges } from '../card-changes.ts';
import type { Carriers } from '../carriers.ts';
import { assertMayCancel } from '../customers/cancelling.ts';
import { SwitchRequest } from '../entities.ts';
import { LEFT_STOPPED_JOB, LeftStoppedAlerts } from '../reasons/left-stopped.ts';
import { StopReasons } from '../reasons/reasons.ts';
import type { Records } from '../records/records.ts';
import type { Context } from '../settings.ts';
import { Attempts, CONFIRM_JOB, RECHECK_JOB } from './attempts.ts';
import { BulkSender } from './bulk-sender.ts';
import { cancel } from './cancellation.ts';
import { Confirmations } from './confirmations.ts';
import { FAILURE_JOB, FailureAlerts } from './failure-alerts.ts';
import { type Accepted, accept, type SwitchInput } from './intake.ts';
import { PermitWaitBudget } from './permit-wait-budget.ts';
import { Rechecks } from './rechecks.ts';
import { Requests, SWITCH_JOB } from './requests.ts';
import { Sender } from './sender.ts';
import { StatusQueries } from './status-queries.ts';

const CONCURRENCY = 64;
const SWEEP_PAUSE_MS = 3000;
const TROUBLE_SECONDS = 2;
// Only a crash in mid-run uses one.
const RETRY_LIMIT = 1000;
const WAITS = [Deferral, RateLimitedError, OutsideCallsPaused];

/** Wires the parts that switch cards. */
export class Switches {
  readonly requests: Requests;
  readonly reasons: StopReasons;
  readonly bulks: Bulks;
  readonly #context: Context;
  readonly #backlog: Backlog;
  readonly #sender: Sender;
  readonly #confirmations: Confirmations;
  readonly #rechecks: Rechecks;
  readonly #bulkSender: BulkSender;
  readonly #failureAlerts: FailureAlerts;
  readonly #leftStopped: LeftStoppedAlerts;

  constructor(context: Context, cardChanges: CardChanges, records: Records, carriers: Carriers) {
    const waitBudget = new PermitWaitBudget();
    this.#context = context;
    this.#failureAlerts = new FailureAlerts(context);
    this.requests = new Requests(context, cardChanges, this.#failureAlerts);
    this.#leftStopped = new LeftStoppedAlerts(context);
    this.reasons = new StopReasons(
      this.requests,
      cardChanges,
      this.#leftStopped,
      (transaction, cardIds) => this.#backlog.catchUp(transaction, cardIds),
    );
    this.#backlog = new Backlog(context, this.reasons);
    const attempts = new Attempts(context, this.requests, this.reasons, records, carriers);
    this.#sender = new Sender(context, this.requests, attempts, waitBudget);
    const statusQueries = new StatusQueries(context, this.requests, waitBudget);
    this.#confirmations = new Confirmations(context, this.requests, statusQueries);
    this.#rechecks = new Rechecks(context, this.requests, statusQueries);
    this.#bulkSender = new BulkSender(context, this.requests, this.#sender);
    this.bulks = new Bulks(context.deps.gateway, this.reasons, this.#backlog);
  }

  /** Queues a switch, if the transaction commits. */
  request(transaction: Transaction, caller: Caller, input: SwitchInput): Promise<Accepted> {
    const { gateway } = this.#context.deps;
    return accept(
      { requests: this.requests, reasons: this.reasons, gateway },
      transaction,
      caller,
      input,
    );
  }

  async cancel(transaction: Transaction, caller: Caller, id: string): Promise<SwitchRequest> {
    await assertMayCancel(this.requests, transaction, caller, id);
    return cancel(this, transaction, caller, id);
  }

  /** Sends a committed request without waiting for its job, and gives it as it then stands. */
  async sendNow(id: string): Promise<SwitchRequest> {
    await this.#sender.send(id).catch((error: unknown) => {
      // Its job will try again.
      if (!WAITS.some((wait) => error instanceof wait)) throw error;
    });
    return this.#context.database.fork().findOneOrFail(SwitchRequest, id);
  }

  jobs(): Job[] {
    const job = <Data>(
      name: JobName<Data>,
      run: (data: Data, signal: AbortSignal) => Promise<void>,
    ): Job<Data> => ({
      name,
      concurrency: CONCURRENCY,
      retryLimit: RETRY_LIMIT,
      callsOutside: true,
      run: (data, signal) => run(data, signal).catch((error: unknown) => this.#defer(error)),
      // The host's alert has no data, and so does not say which card was left.
      onFailure: (data, transaction, failure) =>
        this.#context.alert(
          `${name}.failed`,
          `${name} was given up for ${JSON.stringify(data)}, so a card may be in the wrong state. Retry the job ${failure.id} with jobRetry.`,
          transaction,
        ),
    });
    return [
      job(SWITCH_JOB, ({ id }) => this.#sender.send(id)),
      job(CONFIRM_JOB, ({ id }) => this.#confirmations.confirm(id)),
      job(RECHECK_JOB, ({ cardId }) => this.#rechecks.recheck(cardId)),
      {
        ...job(BACKLOG_JOB, ({ id }, signal) => this.#backlog.work(id, signal)),
        concurrency: 1,
        callsOutside: false,
      },
      {
        ...job(FAILURE_JOB, ({ failureId }) => this.#failureAlerts.tell(failureId)),
        concurrency: 1,
        callsOutside: false,
      },
      {
        ...job(LEFT_STOPPED_JOB, () => this.#leftStopped.tell()),
        concurrency: 1,
        callsOutside: false,
      },
    ];
  }

  /** A card must not be left in the wrong state because its job gave up. A long deferral alerts. */
  #defer(error: unknown): never {
    if (WAITS.some((wait) => error instanceof wait)) throw error;
    const isPassing = isTransientError(error) || isLockTimeout(error);
    if (!isPassing) this.#context.log.error({ err: error }, 'a job of a switch failed');
    throw new Deferral(isPassing ? TROUBLE_SECONDS : this.#context.settings.confirmDelaySeconds);
  }

  work(): Stoppable[] {
    const sweeper = startLoop(
      'finding lost switches',
      SWEEP_PAUSE_MS,
      this.#context.log,
      async () => {
        if (await this.#sender.sweep()) sweeper.wake();
      },
    );
    return [sweeper, this.#bulkSender.start()];
  }
}
