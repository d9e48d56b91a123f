import { Deferral, type Transaction, timeOrderedId } from '../../../server/index.ts';
import { databaseNow, raw } from '../../../server/public/database.ts';
import { Card, SwitchRequest } from '../entities.ts';
import { reviewIfUnstopped } from '../reasons/guard.ts';
import type { Context } from '../settings.ts';
import { DOUBT_AT, OPPOSITE, WANTED_STATE } from '../states.ts';
import { Held } from './holds.ts';
import { lastRequestOf, liveRequestsOf, lockKnownCard, type Requests } from './requests.ts';
import { doubtSeconds, pauseSeconds, secondsUntil } from './rules.ts';
import {
  BUSY_CARD_SECONDS,
  type Status,
  type StatusQueries,
  stateInWords,
} from './status-queries.ts';

/** The job after a switch that a doubtful one may have undone by landing late. It defers. */
export class Rechecks {
  readonly #context: Context;
  readonly #requests: Requests;
  readonly #statusQueries: StatusQueries;

  constructor(context: Context, requests: Requests, statusQueries: StatusQueries) {
    this.#context = context;
    this.#requests = requests;
    this.#statusQueries = statusQueries;
  }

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

    const status = await this.#ask(asked);
    if (!status.state) return this.#recheckLater(asked, status);
    await database.transaction(async (transaction) => {
      const card = await lockKnownCard(transaction, cardId);
      if (!card.recheckAt) return;
      await this.#statusQueries.take(transaction, card, status, { kind: 'STATUS_CHECK' });
      await this.#restoreWantedState(transaction, card);
      reviewIfUnstopped(card, status.askedAt);
      card.recheckAt = null;
    });
  }

  async #ask(card: Card): Promise<Status> {
    try {
      return await this.#statusQueries.ask(card, { alwaysEnforced: false });
    } catch (error) {
      if (error instanceof Held) {
        // The time until it is given up counts from the end of the hold.
        const due = { id: card.id, recheckAt: { $lt: raw('now()') } };
        await this.#context.database.fork().nativeUpdate(Card, due, { recheckAt: raw('now()') });
      }
      throw error;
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
      await this.#statusQueries.take(transaction, card, status, { kind: 'STATUS_CHECK' });
      await this.#requests.noteState(transaction, card, 'UNKNOWN', { kind: 'NO_STATUS' });
      card.recheckAt = null;
    });
  }

  async #restoreWantedState(transaction: Transaction, card: Card): Promise<void> {
    const last = await lastRequestOf(transaction.em, card.id);
    if (last?.state === 'QUEUED') throw new Deferral(BUSY_CARD_SECONDS);
    if (!last || card.state === WANTED_STATE[last.action]) return;
    if (last.state !== 'SUCCEEDED' && !this.#mayBeUndone(card, last)) return;
    const isResume = last.action === 'RESUME';
    // It had been switched on, so it is the doubtful stop that keeps it off.
    if (isResume && last.state === 'SUCCEEDED' && card.state === 'STOPPED')
      card.stoppedFrom = 'ACTIVE';
    // Its reasons have changed since, and it is as they say.
    if (isResume === card.stopReasons.length > 0) return;
    const objection = await this.#objectionToRepeating(transaction, last);
    const next = objection
      ? `but ${objection}: request the state that is wanted`
      : 'which is sent once more';
    const { alert } = this.#context;
    await alert(
      `stop-resume.undone.${card.iccid}`,
      `The card ${card.iccid} is ${stateInWords(card)} after a doubtful switch, which may have landed ` +
        `late. Its last request was a ${last.action}, ${next}.`,
      transaction,
    );
    if (objection) return;
    const order = {
      action: last.action,
      source: 'AUTOMATIC',
      scene: 'recheck',
      actor: 'ballast',
      origin: last.origin,
    } as const;
    const id = timeOrderedId();
    await this.#requests.queue(transaction, [{ id, card }], order);
    await this.#requests.schedule(transaction, { id, ...order });
  }

  /** If not, the recheck was for a later request, which has since been cancelled or superseded. */
  #mayBeUndone(card: Card, { action, createdAt }: SwitchRequest): boolean {
    const doubtAt = card[DOUBT_AT[OPPOSITE[action]]];
    return secondsUntil(doubtAt, this.#context.settings.settleSeconds, createdAt) > 0;
  }

  /** Why it would be a guess that the last request is still wanted, if it would. */
  async #objectionToRepeating(
    { em }: Transaction,
    { cardId, rank, state, createdAt, retriedAt }: SwitchRequest,
  ): Promise<string | undefined> {
    if ((retriedAt ?? createdAt) < (this.#context.outbound.resumedAt ?? 0))
      return 'a restore may have lost a later one';
    if (state === 'SUCCEEDED') return undefined;
    const later = await em.count(SwitchRequest, {
      cardId,
      rank: { $gt: rank },
      state: { $ne: 'WITHHELD' },
    });
    return later > 0 ? 'it did not succeed, and a later one was cancelled' : undefined;
  }
}
