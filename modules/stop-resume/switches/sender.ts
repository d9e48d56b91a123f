import {
  ConflictError,
  Deferral,
  OutsideCallsPaused,
  type Transaction,
} from '../../../server/index.ts';
import { isLockTimeout, raw, retryWrite } from '../../../server/public/database.ts';
import { CarrierCallError, type Outcome, RateLimitedError } from '../../gateway/index.ts';
import { callForCard } from '../card-calls.ts';
import { Card, SwitchRequest } from '../entities.ts';
import type { Context } from '../settings.ts';
import { OPERATION } from '../states.ts';
import type { Attempts, SwitchAttempt } from './attempts.ts';
import { exemptionOf, Held, holdOfSwitch, isPaced, rethrowHeld } from './holds.ts';
import type { PermitWaitBudget } from './permit-wait-budget.ts';
import type { Requests } from './requests.ts';

// A sender that has not written its request by then writes none, so a lease is known to cover it.
const LEAVE_WITHIN_MS = 3000;
const LEASE_MARGIN_MS = 2000;
const CARRIER_OFF_SECONDS = 5;
// A wait is looked at again, as the interval or setting behind it may have been shortened.
const LONGEST_WAIT_SECONDS = 60;
const SWEEP_LIMIT = 100;

const LOST: Outcome = {
  category: 'TIMEOUT',
  message: 'The sender stopped in mid-call, before it had recorded a result.',
  carrierCode: null,
  durationMs: 0,
  mayHaveArrived: true,
};

/** Ends a call whose request may not go now. */
class NotDueYet extends Error {
  readonly waitSeconds: number;

  constructor(waitSeconds: number) {
    super();
    this.waitSeconds = waitSeconds;
  }
}

/** A carrier that is off, or has no address, is waited for as a limit is. */
function deferIfCarrierIsOff(error: unknown): never {
  throw error instanceof ConflictError ? new Deferral(CARRIER_OFF_SECONDS) : error;
}

/** Sends queued requests to their carriers. */
export class Sender {
  readonly #context: Context;
  readonly #requests: Requests;
  readonly #attempts: Attempts;
  readonly #waitBudget: PermitWaitBudget;

  constructor(
    context: Context,
    requests: Requests,
    attempts: Attempts,
    waitBudget: PermitWaitBudget,
  ) {
    this.#context = context;
    this.#requests = requests;
    this.#attempts = attempts;
    this.#waitBudget = waitBudget;
  }

  /**
   * Makes one attempt if it is the request's turn. It throws a `DeferringError` for a wait of known
   * length. Behind a running switch it just returns: the end of that wakes it. One that a circuit
   * or a quota holds is left to the bulk sender.
   */
  async send(id: string): Promise<void> {
    await this.#context.clock.catchUp();
    const em = this.#context.database.fork();
    const request = await em.findOneOrFail(SwitchRequest, id);
    if (request.state !== 'QUEUED') return;
    try {
      const card = await em.findOneOrFail(Card, request.cardId);
      // Asked again under the card's lock. This only spares a permit.
      const wait = await this.#attempts.waitSeconds(em, request, card);
      if (wait > 0) throw new NotDueYet(wait);
      // The gateway would not say so where it remembers a refused sign-in, and an attempt would be spent.
      const hold = holdOfSwitch(this.#context.deps.gateway, request);
      if (hold) throw new Held(hold);
      await this.#waitBudget
        .run(request.carrierId, (maxWaitMs) => this.#call(request, card, maxWaitMs))
        .catch(rethrowHeld);
    } catch (error) {
      if (error instanceof Held && !exemptionOf(request)) return this.#leaveToBulkSender(request);
      if (!(error instanceof NotDueYet)) deferIfCarrierIsOff(error);
      if (error.waitSeconds === Infinity) return;
      throw new Deferral(Math.min(error.waitSeconds, LONGEST_WAIT_SECONDS), { planned: true });
    }
  }

  /** An attempt whose lease has run out may have reached the carrier. */
  async sweep(): Promise<boolean> {
    const { database, clock } = this.#context;
    const findLost = (): Promise<SwitchRequest[]> =>
      database
        .fork()
        .find(SwitchRequest, { leaseEndsAt: { $lte: raw('now()') } }, { limit: SWEEP_LIMIT });
    if ((await findLost()).length === 0) return false;
    await clock.catchUp();
    const lost = await findLost();
    for (const attempt of lost) {
      await database
        .transaction((transaction) => this.#attempts.end(transaction, attempt, LOST, true))
        .catch((error: unknown) => {
          // A card that stays locked must not keep the others waiting.
          if (!isLockTimeout(error)) throw error;
        });
    }
    return lost.length === SWEEP_LIMIT;
  }

  async #leaveToBulkSender({ id, feedAt, bulkId, attemptCount }: SwitchRequest): Promise<void> {
    if (feedAt) return;
    // Not behind a long bulk. But one that keeps failing must not be every probe of the circuit.
    const place = !bulkId && attemptCount <= 1 ? 'FIRST' : 0;
    await this.#context.database.transaction((transaction) =>
      this.#requests.feed(transaction, id, place),
    );
  }

  async #call(request: SwitchRequest, card: Card, maxWaitMs: number): Promise<void> {
    const { database, settings } = this.#context;
    let attempt: SwitchAttempt | undefined;
    let leaveBy = 0;
    const before = async ({ timeoutMs }: { timeoutMs: number }): Promise<void> => {
      leaveBy = performance.now() + LEAVE_WITHIN_MS;
      const leaseMs = LEAVE_WITHIN_MS + timeoutMs + LEASE_MARGIN_MS;
      const begun = await database.transaction((transaction) =>
        this.#attempts.begin(transaction, request, leaseMs),
      );
      if (typeof begun === 'number') throw new NotDueYet(begun);
      attempt = begun;
    };
    const result = await callForCard(this.#context, card, {
      operation: OPERATION[request.action],
      exemption: exemptionOf(request),
      alwaysEnforced: isPaced(request),
      canWait: true,
      maxWaitMs,
      wasOverQuota: request.error?.category === 'QUOTA_EXHAUSTED',
      observer: { before },
      mayLeave: () => performance.now() < leaveBy,
    }).catch((error: unknown) => {
      if (!attempt) throw error;
      if (error instanceof CarrierCallError) return error;
      if (error instanceof RateLimitedError || error instanceof OutsideCallsPaused)
        return undefined;
      // Nothing is known of it, so its lease is left to run out.
      throw error;
    });
    const begun = attempt as SwitchAttempt;
    const save = (transaction: Transaction): Promise<void> =>
      result
        ? this.#attempts.end(transaction, begun, result)
        : this.#attempts.withdraw(transaction, begun, settings.retryBaseSeconds);
    // The result is worth a few tries: without it, the switch ends in doubt.
    await retryWrite(() => database.transaction(save));
  }
}
