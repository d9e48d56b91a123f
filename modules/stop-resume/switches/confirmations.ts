import { Deferral, type Transaction } from '../../../server/index.ts';
import { raw } from '../../../server/public/database.ts';
import { noteSwitchError } from '../card-changes.ts';
import { Card, SwitchRequest } from '../entities.ts';
import { type CauseKind, causedBy } from '../history/cause.ts';
import { reviewIfUnstopped } from '../reasons/guard.ts';
import type { Context } from '../settings.ts';
import { type CardError, WANTED_STATE } from '../states.ts';
import { cardErrorOf } from './attempts.ts';
import { exemptionOf, Held, isPaced } from './holds.ts';
import { isLastWish } from './last-wish.ts';
import type { Requests } from './requests.ts';
import { type Settlement, settlementOf } from './rules.ts';
import { NO_STATE, type Status, type StatusQueries, stateInWords } from './status-queries.ts';

/** What a status that names a state means for the card's history. */
function findingOf({ state }: Settlement, isOvertaken: boolean): CauseKind {
  if (state === 'UNCONFIRMED') return 'STATUS_CHECK';
  if (state === 'SUCCEEDED') return 'DOUBT_LANDED';
  return isOvertaken ? 'DOUBT_GIVEN_UP' : 'DOUBT_NOT_LANDED';
}

/** The job that finds out what a doubtful switch did, and queues it again if it did nothing. It defers. */
export class Confirmations {
  readonly #context: Context;
  readonly #requests: Requests;
  readonly #statusQueries: StatusQueries;

  constructor(context: Context, requests: Requests, statusQueries: StatusQueries) {
    this.#context = context;
    this.#requests = requests;
    this.#statusQueries = statusQueries;
  }

  async confirm(id: string): Promise<void> {
    const { database } = this.#context;
    const em = database.fork();
    const doubtful = await em.findOneOrFail(SwitchRequest, id);
    if (doubtful.state !== 'UNCONFIRMED') return;
    const status = await this.#ask(doubtful, await em.findOneOrFail(Card, doubtful.cardId));
    const seconds = await database.transaction(async (transaction) => {
      const { card, request } = await this.#requests.lock(transaction, doubtful);
      if (request.state !== 'UNCONFIRMED') return undefined;
      return this.#settle(transaction, card, request, status);
    });
    if (seconds !== undefined) throw new Deferral(seconds, { planned: true });
  }

  async #ask(request: SwitchRequest, card: Card): Promise<Status> {
    try {
      return await this.#statusQueries.ask(card, { alwaysEnforced: isPaced(request) });
    } catch (error) {
      if (error instanceof Held) {
        const heldSeconds = raw('held_seconds + ?', [Math.ceil(error.deferSeconds)]);
        await this.#context.database
          .fork()
          .nativeUpdate(SwitchRequest, request.id, { heldSeconds });
      }
      throw error;
    }
  }

  /** Gives the seconds until it must ask again, unless the request is settled. */
  async #settle(
    transaction: Transaction,
    card: Card,
    request: SwitchRequest,
    status: Status,
  ): Promise<number | undefined> {
    const { settings, alert } = this.#context;
    const { askedAt, state: found, failure } = status;
    const ageSeconds = (askedAt.getTime() - (request.doubtSince?.getTime() ?? 0)) / 1000;
    const settlement = settlementOf(
      WANTED_STATE[request.action],
      found,
      ageSeconds,
      settings,
      request.heldSeconds,
    );
    const isOvertaken = (card.lastSwitchAt ?? 0) > (request.doubtSince ?? 0);
    await this.#statusQueries.take(
      transaction,
      card,
      status,
      causedBy(findingOf(settlement, isOvertaken), request),
    );
    if (settlement.isOverdue && !request.alerted) {
      request.alerted = true;
      // An earlier status does not rule out that it has landed since.
      if (!isOvertaken)
        await this.#requests.noteState(
          transaction,
          card,
          'UNKNOWN',
          causedBy('NO_STATUS', request),
        );
      await alert(
        `stop-resume.unsettled.${request.carrierId}`,
        `A ${request.action} of the card ${request.iccid} is in doubt, and its carrier gives no ` +
          `status: ${failure?.message} switchRequests lists all that are UNCONFIRMED.`,
        transaction,
      );
    }
    if (settlement.state === 'UNCONFIRMED') return settlement.askAgainSeconds;
    const finding = isOvertaken ? 'A later switch hides whether it landed' : 'It did not land';
    const cause = failure ?? {
      ...NO_STATE,
      message: `${finding}: the card is ${stateInWords(status)}.`,
    };
    const error = settlement.state === 'FAILED' ? cardErrorOf(cause, askedAt) : null;
    const isLastCall = (card.switchEndedAt ?? 0) <= (request.doubtSince ?? 0);
    const also = isLastCall ? noteSwitchError(card, error) : [];
    // A status that was found has written the doubt's ending already.
    const ending = causedBy(found ? 'STATUS_CHECK' : 'DOUBT_GIVEN_UP', request);
    await this.#requests.noteState(transaction, card, card.state, ending, also);
    const didNotLand = settlement.state === 'FAILED' && found !== undefined && !isOvertaken;
    if (didNotLand && (await this.#mayResend(transaction, request))) {
      await this.#resend(transaction, request, error);
    } else {
      await this.#requests.move(transaction, request, settlement.state, { error });
      await this.#requests.wakeSuccessor(transaction, request.cardId);
      if (request.action === 'RESUME') card.isLetGo = false;
      if (request.action === 'RESUME' && found === 'ACTIVE') card.stoppedFrom = null;
      reviewIfUnstopped(card, askedAt);
    }
    return undefined;
  }

  async #mayResend(transaction: Transaction, request: SwitchRequest): Promise<boolean> {
    const { settings, outbound } = this.#context;
    if (request.resendCount >= settings.maxResends) return false;
    // A restore may have lost a later request.
    if ((request.retriedAt ?? request.createdAt) < (outbound.resumedAt ?? 0)) return false;
    return isLastWish(transaction, request.id);
  }

  async #resend(
    transaction: Transaction,
    request: SwitchRequest,
    error: CardError | null,
  ): Promise<void> {
    const facts = { error, resendCount: request.resendCount + 1, doubtSince: null, alerted: false };
    await this.#requests.move(transaction, request, 'QUEUED', facts);
    if (exemptionOf(request)) await this.#requests.schedule(transaction, request);
    else await this.#requests.feed(transaction, request.id, request.bulkId ? 0 : 'FIRST');
  }
}
