import { randomUUID } from 'node:crypto';
import { type EntityManager, jobName, type Transaction } from '../../../server/index.ts';
import { databaseNow } from '../../../server/public/database.ts';
import type { Failure, Outcome } from '../../gateway/index.ts';
import { noteSwitchError } from '../card-changes.ts';
import type { Carriers } from '../carriers.ts';
import { BulkSwitch, type Card, type SwitchRequest } from '../entities.ts';
import type { Records } from '../records/records.ts';
import type { Context } from '../settings.ts';
import { type CardError, DOUBT_AT, OPPOSITE, type RequestState } from '../states.ts';
import { lastRequestOf, liveRequestsOf, type Requests } from './requests.ts';
import { cardStateAfter, endingOf, retrySeconds, secondsUntil, waitSeconds } from './rules.ts';

export const CONFIRM_JOB = jobName<{ id: string }>('stop-resume.confirm');
export const RECHECK_JOB = jobName<{ cardId: string }>('stop-resume.recheck');
const ALERT_AT_ATTEMPT = 10;

/** One start of a request. Its token fences it: only this attempt can end it. */
export type SwitchAttempt = Pick<SwitchRequest, 'id' | 'cardId' | 'attemptCount' | 'leaseToken'>;

export function cardErrorOf({ category, carrierCode, message }: Failure, at: Date): CardError {
  return { category, code: carrierCode, message, at: at.toISOString() };
}

/** The two transactions around a call: the intention to send, and what came of it. */
export class Attempts {
  readonly #context: Context;
  readonly #requests: Requests;
  readonly #records: Records;
  readonly #carriers: Carriers;

  constructor(context: Context, requests: Requests, records: Records, carriers: Carriers) {
    this.#context = context;
    this.#requests = requests;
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
      request.source,
      { others: live, lastSwitchAt },
      policy,
      await databaseNow(em),
    );
  }

  /** Makes the request RUNNING if it is its turn. If not, gives how long it must wait. */
  async begin(
    transaction: Transaction,
    queued: SwitchRequest,
    leaseMs: number,
  ): Promise<SwitchAttempt | number> {
    const { card, request } = await this.#requests.lock(transaction, queued);
    const wait = await this.waitSeconds(transaction.em, request, card);
    if (wait > 0) return wait;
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
    return { id: request.id, cardId: card.id, ...started };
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
    const { outcome, state } = endingOf(result);
    const failure = 'data' in result ? undefined : result;
    const error = failure && state !== 'SUCCEEDED' ? cardErrorOf(failure, now) : null;

    if (state === 'QUEUED') {
      const delaySeconds = retrySeconds(request.attemptCount, settings.retryBaseSeconds);
      await this.#requeue(transaction, request, delaySeconds, { error });
      if (request.attemptCount === ALERT_AT_ATTEMPT)
        await this.#alertStuck(transaction, request, error);
    } else {
      const doubtSince = state === 'UNCONFIRMED' ? now : null;
      await this.#requests.move(transaction, request, state, { error, doubtSince });
      await this.#requests.wakeSuccessor(transaction, card.id);
    }
    const cardState = cardStateAfter(request.action, outcome);
    if (cardState) card.stateAt = now;
    if (cardState) card.carrierState = null;
    card.switchEndedAt = now;
    const also = noteSwitchError(card, error);
    await this.#requests.noteState(transaction, card, cardState ?? card.state, also);
    if (state === 'UNCONFIRMED') {
      card[DOUBT_AT[request.action]] = now;
      const delaySeconds = settings.confirmDelaySeconds;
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
      attempt: attempt.attemptCount,
      outcome,
      errorCategory: failure?.category ?? null,
      carrierCode: failure?.carrierCode ?? null,
      message: failure?.message ?? null,
      durationMs: isLost ? null : result.durationMs,
    });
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
    if (bulkId && (await em.count(BulkSwitch, { id: bulkId, cancelledAt: { $ne: null } })))
      state = 'CANCELLED';
    if ((await lastRequestOf(em, cardId))?.id !== id) state = 'SUPERSEDED';
    await this.#requests.move(transaction, request, state, facts);
    if (state === 'QUEUED') await this.#requests.schedule(transaction, request, delaySeconds);
    else await this.#requests.wakeSuccessor(transaction, cardId);
  }

  #alertStuck(
    transaction: Transaction,
    request: SwitchRequest,
    error: CardError | null,
  ): Promise<void> {
    return this.#context.alert(
      `stop-resume.unsent.${request.carrierId}`,
      `A ${request.action} of the card ${request.iccid} has not got through in ` +
        `${ALERT_AT_ATTEMPT} attempts, and is still being tried: ${error?.message}`,
      transaction,
    );
  }
}
