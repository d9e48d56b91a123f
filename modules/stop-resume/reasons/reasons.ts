import { type Caller, type Transaction, timeOrderedId } from '../../../server/index.ts';
import { databaseNow } from '../../../server/public/database.ts';
import { type CardChanges, publishCardChanges } from '../card-changes.ts';
import { type Card, SwitchRequest } from '../entities.ts';
import { type Cause, causedBy } from '../history/cause.ts';
import {
  liveRequestsOf,
  type NewRequest,
  type Order,
  type Requests,
} from '../switches/requests.ts';
import { reviewIfUnstopped, type Verdict, verdictOn } from './guard.ts';
import type { LeftStoppedAlerts } from './left-stopped.ts';
import type { StopReason, UsageReasonKind } from './reason.ts';
import {
  type Effect,
  effectOf,
  endOfCycles,
  forecastStoppedFrom,
  isUsageReason,
  needsStop,
  type Refusal,
  reasonFor,
  reasonsOf,
} from './rules.ts';
import { readCancelled, readStandings, type StandingCard, saveReasons } from './store.ts';
import { type PastRequest, undo } from './undoing.ts';

const BALLAST = { origin: 'BALLAST', actor: 'ballast' } as const;
const SCENES: Record<UsageReasonKind, string> = { ALLOWANCE: 'allowance', POOL: 'pool' };

/** What became of a caller's switch for one card: its request's id, or why it has none. */
export type Taken = { id: string; isSent: boolean } | { refusal: Refusal };

export interface Excess {
  cardId: string;
  note: string;
  cycleEndsAt: Date;
}

/** Gives locked cards what large bulks still owe them. False if it has certainly changed nothing. */
type CatchUp = (transaction: Transaction, cardIds: string[]) => Promise<boolean>;

type CausedCard = StandingCard & { cause: Cause };

/** Names the allowance or the pool as each card's cause, with the switch that follows, if one does. */
function withCause(
  cards: StandingCard[],
  kind: UsageReasonKind,
  switches: { id: string; card: StandingCard }[],
): CausedCard[] {
  const ids = new Map(switches.map(({ id, card }) => [card.id, id]));
  return cards.map((card) => ({
    ...card,
    cause: { kind, ...BALLAST, switchRequestId: ids.get(card.id) },
  }));
}

/** Sets and lifts the reasons of locked cards, and queues the switches that follow from that. */
export class StopReasons {
  readonly catchUp: CatchUp;
  readonly #requests: Requests;
  readonly #changes: CardChanges;
  readonly #leftStopped: LeftStoppedAlerts;

  constructor(
    requests: Requests,
    changes: CardChanges,
    leftStopped: LeftStoppedAlerts,
    catchUp: CatchUp,
  ) {
    this.catchUp = catchUp;
    this.#leftStopped = leftStopped;
    this.#requests = requests;
    this.#changes = changes;
  }

  /** Takes a caller's switch for each card. The answers are by card id. */
  async take(
    transaction: Transaction,
    cardIds: string[],
    order: Order,
  ): Promise<Map<string, Taken>> {
    if (!order.bulkId) await this.catchUp(transaction, cardIds);
    const at = (await databaseNow(transaction.em)).toISOString();
    const wish = { ...order, note: order.scene ?? null, at };
    const answers = new Map<string, Taken>();
    const taken: { id: string; card: StandingCard; effect: Effect }[] = [];
    for (const card of await readStandings(transaction.em, cardIds)) {
      const id = timeOrderedId();
      const effect = effectOf(card, wish, id);
      if (typeof effect === 'string') {
        answers.set(card.id, { refusal: effect });
        continue;
      }
      answers.set(card.id, { id, isSent: effect.isSent });
      // The reseller's resume of a card that has used up its data holds until that cycle ends.
      const keptOnUntil = endOfCycles(effect.removed) ?? card.keptOnUntil;
      const next = { ...card, stopReasons: effect.reasons, keptOnUntil };
      taken.push({ id, card: next, effect });
    }
    const requests = taken.map(({ id, card, effect: { removed, isSent } }) => ({
      id,
      card,
      removedReasons: removed,
      isWithheld: !isSent,
    }));
    await this.#requests.queue(transaction, requests, order);
    const changed = taken.filter(({ effect }) => order.action === 'STOP' || effect.removed[0]);
    await this.#save(
      transaction,
      changed.map(({ id, card }) => ({ ...card, cause: causedBy('REQUEST', { ...order, id }) })),
    );
    return answers;
  }

  /** Only sets or lifts the caller's reason, for cards that a bulk finds in the wanted state. */
  async takeWithoutRequest(
    transaction: Transaction,
    cardIds: string[],
    order: Order,
  ): Promise<void> {
    if (cardIds.length === 0) return;
    const { action, actor, origin, source, scene = null } = order;
    const wish = { ...order, note: scene, at: (await databaseNow(transaction.em)).toISOString() };
    const cause = { kind: 'REQUEST', actor, origin, source } as const;
    const changed = (await readStandings(transaction.em, cardIds)).flatMap((card) => {
      const effect = effectOf(card, wish, null);
      if (typeof effect === 'string' || (action === 'RESUME' && !effect.removed[0])) return [];
      return { ...card, stopReasons: effect.reasons, cause };
    });
    await this.#save(transaction, changed);
  }

  /**
   * Gives each card the reason, and stops it if it is on and no stop was queued for that reason yet.
   * So it may be called again and again. It passes over a card that is retired, or was resumed by hand.
   */
  async impose(transaction: Transaction, kind: UsageReasonKind, excesses: Excess[]): Promise<void> {
    if (excesses.length === 0) return;
    await this.catchUp(
      transaction,
      excesses.map(({ cardId }) => cardId),
    );
    const now = await databaseNow(transaction.em);
    const byCard = new Map(excesses.map((excess) => [excess.cardId, excess]));
    const changed: StandingCard[] = [];
    const stops: { id: string; card: StandingCard }[] = [];
    for (const card of await readStandings(transaction.em, [...byCard.keys()])) {
      if (card.retiredAt || (card.keptOnUntil && card.keptOnUntil > now)) continue;
      const { note, cycleEndsAt } = byCard.get(card.id) as Excess;
      const endsAt = cycleEndsAt.toISOString();
      const known = card.stopReasons.find((reason) => reason.kind === kind);
      const id = !known?.switchRequestId && needsStop(card) ? timeOrderedId() : null;
      if (known?.endsAt === endsAt && !id) continue;
      const reason: StopReason = {
        ...(known ?? { kind, ...BALLAST, note, at: now.toISOString() }),
        switchRequestId: known?.switchRequestId ?? id,
        endsAt,
      };
      changed.push({
        ...card,
        stopReasons: [...card.stopReasons.filter((one) => one !== known), reason],
      });
      if (id) stops.push({ id, card });
    }
    const order = { action: 'STOP', source: 'CHANNEL_THRESHOLD', scene: SCENES[kind] } as const;
    await this.#requests.queue(transaction, stops, { ...order, ...BALLAST });
    await this.#save(transaction, withCause(changed, kind, stops));
  }

  /** Lifts the reason from those that have it, and resumes each that has none left and was active. */
  async lift(transaction: Transaction, kind: UsageReasonKind, cardIds: string[]): Promise<void> {
    if (cardIds.length === 0) return;
    await this.catchUp(transaction, cardIds);
    const changed = (await readStandings(transaction.em, cardIds)).flatMap((card) => {
      const stopReasons = card.stopReasons.filter((reason) => reason.kind !== kind);
      const isLifted = stopReasons.length < card.stopReasons.length;
      return isLifted ? { ...card, stopReasons, isLetGo: true } : [];
    });
    const freed = changed.filter((card) => card.stopReasons.length === 0 && !card.retiredAt);
    const waiting = freed.filter(({ live }) => live?.action === 'STOP').map(({ id }) => id);
    if (waiting.length > 0) await this.#requests.endWaiting(transaction, waiting, 'SUPERSEDED');
    const ids = freed.map(({ id }) => id);
    // A stop that never left needs no resume, but an earlier one may still be under way.
    const cards = waiting.length > 0 ? await readStandings(transaction.em, ids) : freed;
    const resumes = await this.#resume(transaction, cards, SCENES[kind]);
    await this.#save(transaction, withCause(changed, kind, resumes));
  }

  /** For a locked card whose reasons a report has lifted, while a stop for them may still land. */
  async resumeAfterStop(transaction: Transaction, cardId: string): Promise<void> {
    await this.#resume(transaction, await readStandings(transaction.em, [cardId]), null);
  }

  /** Judges a request whose turn has come, and ends it if it is to be withheld. */
  async judge(transaction: Transaction, card: Card, request: SwitchRequest): Promise<Verdict> {
    const { em } = transaction;
    if (request.retriedAt && request.action === 'STOP')
      await this.#renew(transaction, card, request);
    const others = request.origin === 'BALLAST' ? await liveRequestsOf(em, card.id) : [];
    const verdict = verdictOn(request, card, others);
    if (verdict !== 'WITHHOLD') return verdict;
    await this.#requests.move(transaction, request, 'WITHHELD');
    card.stopReasons = card.stopReasons.map((reason) =>
      reason.switchRequestId === request.id ? { ...reason, switchRequestId: null } : reason,
    );
    reviewIfUnstopped(card, await databaseNow(em));
    const isLeftStopped = request.origin === 'BALLAST' && card.stoppedFrom === 'UNKNOWN';
    if (isLeftStopped) await this.#leftStopped.note(transaction);
    return verdict;
  }

  /** A caller's stop that had failed before cards kept reasons gets its own when it is retried. */
  async #renew(transaction: Transaction, card: Card, request: SwitchRequest): Promise<void> {
    const { id, cardId, rank, origin, scene = null, createdAt } = request;
    const reason = reasonFor(card, { ...request, note: scene, at: createdAt.toISOString() }, id);
    const isKnown = card.stopReasons.some((one) => one.kind === reason.kind);
    if (origin !== 'RESELLER' || isKnown) return;
    // A later resume has lifted it, although that was withheld.
    if (await transaction.em.count(SwitchRequest, { cardId, rank: { $gt: rank } })) return;
    const transition = { before: { ...card }, cause: causedBy('REQUEST', request) };
    card.stopReasons = [...card.stopReasons, reason];
    await publishCardChanges(this.#changes, transaction, [
      { ...card, ...transition, changed: ['STOP_REASONS'] },
    ]);
  }

  /** Cancels the queued requests of locked cards, or only those of one bulk, and gives their number. */
  async cancelWaiting(
    transaction: Transaction,
    { actor }: Pick<Caller, 'actor'>,
    cardIds: string[],
    bulkId: string | null = null,
  ): Promise<number> {
    const ids = await this.#requests.endWaiting(transaction, cardIds, 'CANCELLED', bulkId);
    await this.undoCancelled(transaction, ids, actor);
    return ids.length;
  }

  /** Takes back what requests that have just been cancelled did to the reasons of their locked cards. */
  async undoCancelled(
    transaction: Transaction,
    requestIds: string[],
    actor?: string,
  ): Promise<void> {
    if (requestIds.length === 0) return;
    const pasts = await readCancelled(transaction, requestIds);
    const changed: CausedCard[] = [];
    const freed: StandingCard[] = [];
    const owed: (NewRequest & { order: Order })[] = [];
    for (const before of await readStandings(transaction.em, [...pasts.keys()])) {
      const [cancelled, ...earlier] = pasts.get(before.id) as [PastRequest, ...PastRequest[]];
      const { owedStop, ...undone } = undo(before, cancelled, earlier);
      const card = { ...before, ...undone };
      if (owedStop && card.live?.action !== 'STOP') {
        const { action, source, origin, scene, actor } = owedStop;
        const id = timeOrderedId();
        const order = { action, source, origin, scene, actor, isFed: true };
        owed.push({ id, card, order, removedReasons: owedStop.removedReasons ?? [] });
        card.stopReasons = card.stopReasons.map((reason) =>
          reason.switchRequestId === owedStop.id ? { ...reason, switchRequestId: id } : reason,
        );
      }
      changed.push({
        ...card,
        cause: { kind: 'CANCELLATION', actor, switchRequestId: cancelled.id },
      });
      const isFreed = card.isLetGo && card.stopReasons.length === 0;
      if (isFreed && card.live?.action !== 'RESUME') freed.push(card);
    }
    await this.#save(transaction, changed);
    for (const alike of Map.groupBy(owed, ({ order }) => JSON.stringify(order)).values()) {
      if (alike[0]) await this.#requests.queue(transaction, alike, alike[0].order);
    }
    await this.#resume(transaction, freed, null);
    // Such a reason may need its stop now, or may have run out while it was away.
    await transaction.query(
      'update stop_resume_card set review_at = now() where id = any($1::uuid[])',
      [changed.filter((card) => card.stopReasons.some(isUsageReason)).map(({ id }) => id)],
    );
  }

  /** For cards with no reason left. One whose earlier state is not known gets a WITHHELD request. */
  async #resume(
    transaction: Transaction,
    cards: StandingCard[],
    scene: string | null,
  ): Promise<{ id: string; card: StandingCard }[]> {
    const resumes = cards.flatMap((card) => {
      const from = forecastStoppedFrom(card);
      const isOnItsWay = card.live?.action === 'RESUME' && card.live.state === 'QUEUED';
      if (isOnItsWay || !from || from === 'STOPPED') return [];
      return { id: timeOrderedId(), card, isWithheld: from === 'UNKNOWN' };
    });
    const order = { action: 'RESUME', source: 'AUTO_RENEWAL', scene } as const;
    await this.#requests.queue(transaction, resumes, { ...order, ...BALLAST });
    if (resumes.some(({ isWithheld }) => isWithheld)) await this.#leftStopped.note(transaction);
    return resumes;
  }

  async #save(transaction: Transaction, cards: CausedCard[]): Promise<void> {
    const earlier = await saveReasons(transaction, cards);
    const changes = cards.map((card) => ({
      ...card,
      changed: ['STOP_REASONS' as const],
      before: {
        state: card.state,
        stopReasons: reasonsOf({ ...card, stopReasons: earlier.get(card.id) ?? [] }),
      },
    }));
    await publishCardChanges(this.#changes, transaction, changes);
  }
}
