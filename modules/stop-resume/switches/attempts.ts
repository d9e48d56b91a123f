import { randomUUID } from 'node:crypto';
import { type EntityManager, jobName, type Transaction } from '../../../server/index.ts';
import { databaseNow } from '../../../server/public/database.ts';
import type { Failure, Hold, Outcome } from '../../gateway/index.ts';
import { noteSwitchError } from '../card-changes.ts';
import type { Carriers } from '../carriers.ts';
import type { Card, SwitchRequest } from '../entities.ts';
import { causedBy } from '../history/cause.ts';
import { noteFindings } from '../reasons/findings.ts';
import type { StopReasons } from '../reasons/reasons.ts';
import { stoppedFromAfter } from '../reasons/rules.ts';
import type { Records } from '../records/records.ts';
import type { Context } from '../settings.ts';
import {
  type CardError,
  DOUBT_AT,
  LIVE_STATES,
  OPERATION,
  OPPOSITE,
  type RequestState,
} from '../states.ts';
import { exemptionOf, holdOn, isPaced } from './holds.ts';
import { calledOffCards, isLastWish } from './last-wish.ts';
import { isRepeat, lastRequestOf, liveRequestsOf, type Requests } from './requests.ts';
import { cardStateAfter, endingOf, retrySeconds, secondsUntil, waitSeconds } from './rules.ts';

export const CONFIRM_JOB = jobName<{ id: string }>('stop-resume.confirm');
export const RECHECK_JOB = jobName<{ cardId: string }>('stop-resume.recheck');
const ALERT_AT_ATTEMPT = 10;
// A refusal that comes back whenever the account is found to work is this card's or this operation's.
const MAX_REFUSALS = 3;
// Longer than the gateway remembers a refused sign-in.
const REFUSAL_PAUSE_SECONDS = 6;

/** One start of a request. Its token fences it: only this attempt can end it. */
export type SwitchAttempt = Pick<SwitchRequest, 'id' | 'cardId' | 'attemptCount' | 'leaseToken'> & {
  /** It began under an open circuit: as its probe, by hand, or after the sign-in was refused. */
  wasCircuitOpen?: boolean;
};

export function cardErrorOf({ category, carrierCode, message }: Failure, at: Date): CardError {
  return { category, code: carrierCode, message, at: at.toISOString() };
}

/** Nobody asked for it: a recheck queued it, to send the card's last request once more. */
function isFromRecheck({ requestId, bulkId, scene }: SwitchRequest): boolean {
  return requestId == null && bulkId == null && scene === 'recheck';
}

/** The two transactions around a call: the intention to send, and what came of it. */
export class Attempts {
  readonly #context: Context;
  readonly #requests: Requests;
  readonly #reasons: StopReasons;
  readonly #records: Records;
  readonly #carriers: Carriers;

  constructor(
    context: Context,
    requests: Requests,
    reasons: StopReasons,
    records: Records,
    carriers: Carriers,
  ) {
    this.#context = context;
    this.#requests = requests;
    this.#reasons = reasons;
    this.#records = records;
    this.#carriers = carriers;
  }

  /** As `waitSeconds` of the rules. Infinity too for one that is no longer queued. */
  async waitSeconds(em: EntityManager, request: SwitchRequest, card: Card): Promise<number> {
    const live = await liveRequestsOf(em, card.id);
    if (!live.some(({ id, state }) => id === request.id && state === 'QUEUED')) return Infinity;
    const policy = {
      settleSeconds: this.#context.settings.settleSeconds,
      leastIntervalSeconds: this.#carriers.leastIntervalSeconds(card.carrierId) ?? 0,
    };
    const { lastSwitchAt } = card;
    return waitSeconds(
      isRepeat(request) ? 'AUTOMATIC' : request.source,
      { others: live, lastSwitchAt },
      policy,
      await databaseNow(em),
    );
  }

  /** Makes the request RUNNING if it is its turn. If not, gives its `waitSeconds`. */
  async begin(
    transaction: Transaction,
    queued: SwitchRequest,
    leaseMs: number,
  ): Promise<SwitchAttempt | number> {
    let held = await this.#requests.lock(transaction, queued);
    // A large bulk may have replaced or cancelled it, and not have reached its card yet.
    if (await this.#reasons.catchUp(transaction, [queued.cardId]))
      held = await this.#requests.lock(transaction, queued);
    const { card, request } = held;
    const wait = await this.waitSeconds(transaction.em, request, card);
    if (wait > 0) return wait;
    if (await this.#supersedeIfOverruled(transaction, card, request)) return Infinity;
    const verdict = await this.#reasons.judge(transaction, card, request);
    if (verdict === 'WITHHOLD') return Infinity;
    if (verdict === 'WAIT') return this.#context.settings.confirmDelaySeconds;
    const now = await databaseNow(transaction.em);
    const leaseEndsAt = new Date(now.getTime() + leaseMs);
    const started = { attemptCount: request.attemptCount + 1, leaseToken: randomUUID() };
    await this.#requests.move(transaction, request, 'RUNNING', { ...started, leaseEndsAt });
    card.version++;

    // A doubtful switch the other way may yet land, and undo this one.
    const { settings, jobs } = this.#context;
    const delaySeconds = secondsUntil(
      card[DOUBT_AT[OPPOSITE[request.action]]],
      settings.settleSeconds,
      now,
    );
    if (delaySeconds > 0) {
      const recheckAt = Math.max(
        now.getTime() + delaySeconds * 1000,
        card.recheckAt?.getTime() ?? 0,
      );
      card.recheckAt = new Date(recheckAt);
      await jobs.enqueue(transaction, RECHECK_JOB, { cardId: card.id }, { delaySeconds });
    }
    const wasCircuitOpen = this.#holdOn(request)?.reason === 'CIRCUIT';
    return { id: request.id, cardId: card.id, ...started, wasCircuitOpen };
  }

  /** For one that lost its permit before anything was written: it does not count. */
  async withdraw(
    transaction: Transaction,
    attempt: SwitchAttempt,
    delaySeconds: number,
  ): Promise<void> {
    const held = await this.#lockRunning(transaction, attempt);
    if (!held) return;
    await this.#requeue(transaction, held.request, delaySeconds, {
      attemptCount: attempt.attemptCount - 1,
    });
  }

  /** Does nothing if the attempt has been ended already. `isLost`: its sender never reported. */
  async end(
    transaction: Transaction,
    attempt: SwitchAttempt,
    result: Outcome,
    isLost = false,
  ): Promise<void> {
    const held = await this.#lockRunning(transaction, attempt);
    if (!held) return;
    const { card, request } = held;
    const { settings, jobs } = this.#context;
    const now = await databaseNow(transaction.em);
    const { outcome, state: usualState } = endingOf(result);
    const failure = 'data' in result ? undefined : result;
    const isRefused = failure?.category === 'ACCOUNT_CONFIGURATION' && !attempt.wasCircuitOpen;
    const refusalCount = request.refusalCount + (isRefused ? 1 : 0);
    const state = isRefused && refusalCount >= MAX_REFUSALS ? 'FAILED' : usualState;
    const error = failure && state !== 'SUCCEEDED' ? cardErrorOf(failure, now) : null;
    const askedSeconds = (failure?.retryAfterMs ?? 0) / 1000;

    if (state === 'QUEUED') {
      const isHeld = this.#holdOn(request) !== undefined;
      // Of a hold, people have been told already.
      const isStuck = request.attemptCount >= ALERT_AT_ATTEMPT && !request.alerted && !isHeld;
      const facts = { error, refusalCount, alerted: request.alerted || isStuck };
      await this.#requeue(
        transaction,
        request,
        Math.max(this.#pauseSeconds(request, failure, isHeld), askedSeconds),
        facts,
      );
      if (isStuck) await this.#alertStuck(transaction, request, error);
    } else {
      const doubtSince = state === 'UNCONFIRMED' ? now : null;
      const facts = { error, doubtSince, alerted: false, heldSeconds: 0 };
      await this.#requests.move(transaction, request, state, facts);
      await this.#requests.wakeSuccessor(transaction, card.id);
    }
    const cardState = cardStateAfter(request.action, outcome);
    const before = card.state;
    card.stoppedFrom = stoppedFromAfter(card, request.action, outcome);
    if (request.action === 'RESUME' && !LIVE_STATES.includes(state)) card.isLetGo = false;
    if (cardState) card.stateAt = now;
    if (cardState) card.carrierState = null;
    card.switchEndedAt = now;
    const also = noteSwitchError(card, error);
    const cause = causedBy(state === 'UNCONFIRMED' ? 'DOUBTFUL_SWITCH' : 'SWITCH', request);
    await this.#requests.noteState(transaction, card, cardState ?? card.state, cause, also);
    // A stop may have been reported while this resume ran, or this stop has failed.
    if (state !== 'QUEUED' && card.state === 'ACTIVE')
      await noteFindings(transaction, [{ card, before }], this.#context.alert);
    if (state === 'UNCONFIRMED') {
      card[DOUBT_AT[request.action]] = now;
      const delaySeconds = Math.max(settings.confirmDelaySeconds, askedSeconds);
      await jobs.enqueue(transaction, CONFIRM_JOB, { id: request.id }, { delaySeconds });
    }
    if (outcome === 'SUCCEEDED' || state === 'UNCONFIRMED') card.lastSwitchAt = now;

    const { cardId, carrierId, action, source, scene = null, actor } = request;
    await this.#records.write(transaction, {
      switchRequestId: request.id,
      cardId,
      carrierId,
      action,
      source,
      scene,
      actor,
      tenantId: request.tenantId ?? null,
      origin: request.origin,
      attempt: attempt.attemptCount,
      outcome,
      errorCategory: failure?.category ?? null,
      carrierCode: failure?.carrierCode ?? null,
      message: failure?.message ?? null,
      durationMs: isLost ? null : result.durationMs,
    });
  }

  /** While an old wish waited to be sent again, a switch the other way may have been reported. */
  async #supersedeIfOverruled(
    transaction: Transaction,
    card: Card,
    request: SwitchRequest,
  ): Promise<boolean> {
    if (!isRepeat(request) && !isFromRecheck(request)) return false;
    if (await isLastWish(transaction, request.id)) return false;
    await this.#requests.move(transaction, request, 'SUPERSEDED');
    // A recheck would now restore a request that is older still.
    card.recheckAt = null;
    return true;
  }

  #holdOn({ carrierId, action }: SwitchRequest): Hold | undefined {
    return holdOn(this.#context.deps.gateway, carrierId, OPERATION[action]);
  }

  /** A hold has growing pauses of its own, and one here too would outlast it. */
  #pauseSeconds(request: SwitchRequest, failure: Failure | undefined, isHeld: boolean): number {
    if (failure?.category === 'ACCOUNT_CONFIGURATION') return REFUSAL_PAUSE_SECONDS;
    return retrySeconds(isHeld ? 1 : request.attemptCount, this.#context.settings.retryBaseSeconds);
  }

  async #lockRunning(
    transaction: Transaction,
    attempt: SwitchAttempt,
  ): Promise<{ card: Card; request: SwitchRequest } | undefined> {
    const held = await this.#requests.lock(transaction, attempt);
    const { state, leaseToken } = held.request;
    if (state !== 'RUNNING' || leaseToken !== attempt.leaseToken) return undefined;
    held.card.version++;
    return held;
  }

  /** Unless a newer request stands in its place, or its bulk was cancelled while it ran. */
  async #requeue(
    transaction: Transaction,
    request: SwitchRequest,
    delaySeconds: number,
    facts: Partial<SwitchRequest>,
  ): Promise<void> {
    const { em } = transaction;
    const { id, cardId, bulkId } = request;
    let state: RequestState = 'QUEUED';
    if (bulkId && (await calledOffCards(transaction, bulkId, [cardId])).length > 0)
      state = 'CANCELLED';
    if ((await lastRequestOf(em, cardId))?.id !== id) state = 'SUPERSEDED';
    await this.#requests.move(transaction, request, state, facts);
    if (state === 'CANCELLED') await this.#reasons.undoCancelled(transaction, [id]);
    if (state !== 'QUEUED') return this.#requests.wakeSuccessor(transaction, cardId);
    const next = { ...request, ...facts };
    return isPaced(next) && !exemptionOf(next)
      ? this.#requests.feed(transaction, id, delaySeconds)
      : this.#requests.schedule(transaction, request, delaySeconds);
  }

  #alertStuck(
    transaction: Transaction,
    request: SwitchRequest,
    error: CardError | null,
  ): Promise<void> {
    return this.#context.alert(
      `stop-resume.unsent.${request.carrierId}`,
      `A ${request.action} of the card ${request.iccid} has not got through in ` +
        `${request.attemptCount} attempts, and is still being tried: ${error?.message}`,
      transaction,
    );
  }
}
