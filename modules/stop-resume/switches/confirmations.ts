import { ConflictError, Deferral, databaseNow, type Transaction } from '../../../server/index.ts';
import { CarrierCallError, type Failure } from '../../gateway/index.ts';
import { noteSwitchError } from '../card-changes.ts';
import { Card, SwitchRequest } from '../entities.ts';
import type { Context } from '../settings.ts';
import { type CardState, WANTED_STATE } from '../states.ts';
import { cardErrorOf } from './attempts.ts';
import type { Patience } from './patience.ts';
import { lastRequestOf, liveRequestsOf, lockKnownCard, type Requests } from './requests.ts';
import { doubtSeconds, pauseSeconds, secondsUntil, settlementOf } from './rules.ts';

const BUSY_CARD_SECONDS = 1;

const NO_STATE: Failure = {
  category: 'UPSTREAM_FAULT',
  message: "The carrier's answer names no state.",
  carrierCode: null,
  durationMs: 0,
  mayHaveArrived: true,
};

interface Status {
  askedAt: Date;
  /** The card's version when it was asked for. */
  version: number;
  state?: CardState;
  failure?: Failure;
}

/** Finds out from the carrier what doubtful switches did. Both methods are jobs, and defer. */
export class Confirmations {
  readonly #context: Context;
  readonly #requests: Requests;
  readonly #patience: Patience;

  constructor(context: Context, requests: Requests, patience: Patience) {
    this.#context = context;
    this.#requests = requests;
    this.#patience = patience;
  }

  async confirm(id: string): Promise<void> {
    const { database } = this.#context;
    const em = database.fork();
    const doubtful = await em.findOneOrFail(SwitchRequest, id);
    if (doubtful.state !== 'UNCONFIRMED') return;
    const status = await this.#askStatus(await em.findOneOrFail(Card, doubtful.cardId), {
      alwaysEnforced: doubtful.bulkId != null,
    });
    const seconds = await database.transaction(async (transaction) => {
      const { card, request } = await this.#requests.lock(transaction, doubtful);
      if (request.state !== 'UNCONFIRMED') return undefined;
      await this.#take(transaction, card, status);
      return this.#settle(transaction, card, request, status);
    });
    if (seconds !== undefined) throw new Deferral(seconds, { planned: true });
  }

  /** After a switch that a doubtful one may have undone by landing late. */
  async recheck(cardId: string): Promise<void> {
    const { database, settings } = this.#context;
    const em = database.fork();
    const asked = await em.findOneOrFail(Card, cardId);
    if (!asked.recheckAt || asked.retiredAt) return;
    const now = await databaseNow(em);
    const live = await liveRequestsOf(em, cardId);
    // A switch that is still to come, or may still land, would make the answer worthless.
    const isUnsettled = doubtSeconds(live, settings.settleSeconds, now) > 0;
    const isBusy = isUnsettled || live.some(({ state }) => state !== 'UNCONFIRMED');
    const wait = Math.max(
      secondsUntil(asked.recheckAt, 0, now),
      isBusy ? settings.confirmDelaySeconds : 0,
    );
    if (wait > 0) throw new Deferral(wait, { planned: true });

    const status = await this.#askStatus(asked, { alwaysEnforced: false });
    if (!status.state) return this.#recheckLater(asked, status);
    await database.transaction(async (transaction) => {
      const card = await lockKnownCard(transaction, cardId);
      if (!card.recheckAt) return;
      await this.#take(transaction, card, status);
      await this.#restoreWantedState(transaction, card);
      card.recheckAt = null;
    });
  }

  async #askStatus(
    { carrierId, iccid, version }: Card,
    pace: { alwaysEnforced: boolean },
  ): Promise<Status> {
    const { database, deps } = this.#context;
    const asked = { askedAt: await databaseNow(database.fork()), version };
    try {
      const { data } = await this.#patience.lend(carrierId, (maxWaitMs) =>
        deps.gateway.call({
          carrierId,
          operation: 'QUERY_STATUS',
          parameters: { iccid },
          maxWaitMs,
          ...pace,
        }),
      );
      const state = (data as { state?: unknown } | null)?.state;
      return state === 'ACTIVE' || state === 'STOPPED'
        ? { ...asked, state }
        : { ...asked, failure: NO_STATE };
    } catch (error) {
      if (error instanceof CarrierCallError) return { ...asked, failure: error };
      // A carrier that is switched off gives no status either, and the doubt must still age.
      if (!(error instanceof ConflictError)) throw error;
      const { message } = error;
      return { ...asked, failure: { ...NO_STATE, category: 'ACCOUNT_CONFIGURATION', message } };
    }
  }

  async #recheckLater({ id, iccid, carrierId, recheckAt }: Card, status: Status): Promise<void> {
    const { database, settings, alert } = this.#context;
    await alert(
      `stop-resume.unsettled.${carrierId}`,
      `A doubtful switch may have undone a later one of the card ${iccid}, and its carrier gives ` +
        `no status: ${status.failure?.message}`,
    );
    const lateSeconds = (status.askedAt.getTime() - (recheckAt?.getTime() ?? 0)) / 1000;
    if (lateSeconds < settings.giveUpSeconds) {
      throw new Deferral(pauseSeconds(lateSeconds, settings), { planned: true });
    }
    await database.transaction(async (transaction) => {
      const card = await lockKnownCard(transaction, id);
      await this.#take(transaction, card, status);
      await this.#requests.noteState(transaction, card, 'UNKNOWN');
      card.recheckAt = null;
    });
  }

  /** Writes a status to its locked card, or defers if a switch came between question and answer. */
  async #take(transaction: Transaction, card: Card, status: Status): Promise<void> {
    const running = await transaction.em.count(SwitchRequest, {
      cardId: card.id,
      state: 'RUNNING',
    });
    if (running > 0 || card.version !== status.version) throw new Deferral(BUSY_CARD_SECONDS);
    if (!status.state) return;
    // A poll that was asked before this answer must not overwrite it.
    if (card.state !== status.state) card.version++;
    card.statusCheckedAt = status.askedAt;
    const hadError = card.statusError != null;
    card.statusError = null;
    await this.#requests.noteState(transaction, card, status.state, hadError ? ['LAST_ERROR'] : []);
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
    const settlement = settlementOf(WANTED_STATE[request.action], found, ageSeconds, settings);
    const isOvertaken = (card.lastSwitchAt ?? 0) > (request.doubtSince ?? 0);
    if (settlement.isOverdue && !request.alerted) {
      request.alerted = true;
      // An earlier status does not rule out that it has landed since.
      if (!isOvertaken) await this.#requests.noteState(transaction, card, 'UNKNOWN');
      await alert(
        `stop-resume.unsettled.${request.carrierId}`,
        `A ${request.action} of the card ${request.iccid} is in doubt, and its carrier gives no ` +
          `status: ${failure?.message} switchRequests lists all that are UNCONFIRMED.`,
        transaction,
      );
    }
    if (settlement.state === 'UNCONFIRMED') return settlement.askAgainSeconds;
    const finding = isOvertaken ? 'A later switch hides whether it landed' : 'It did not land';
    const cause = failure ?? { ...NO_STATE, message: `${finding}: the card is ${found}.` };
    const error = settlement.state === 'FAILED' ? cardErrorOf(cause, askedAt) : null;
    await this.#requests.move(transaction, request, settlement.state, { error });
    const isLastCall = (card.switchEndedAt ?? 0) <= (request.doubtSince ?? 0);
    if (isLastCall)
      await this.#requests.noteState(transaction, card, card.state, noteSwitchError(card, error));
    await this.#requests.wakeSuccessor(transaction, request.cardId);
    return undefined;
  }

  async #restoreWantedState(transaction: Transaction, card: Card): Promise<void> {
    const last = await lastRequestOf(transaction.em, card.id);
    if (last?.state === 'QUEUED') throw new Deferral(BUSY_CARD_SECONDS);
    if (!last || card.state === WANTED_STATE[last.action]) return;
    await this.#context.alert(
      `stop-resume.undone.${card.iccid}`,
      `The card ${card.iccid} is ${card.state} after a doubtful switch, which may have landed ` +
        `late. Its last request was a ${last.action}, which is sent once more.`,
      transaction,
    );
    const order = {
      action: last.action,
      source: 'AUTOMATIC',
      scene: 'recheck',
      actor: 'ballast',
    } as const;
    const [id = ''] = await this.#requests.queue(transaction, [card], order);
    await this.#requests.schedule(transaction, { id, ...order });
  }
}
