import { type Transaction, timeOrderedId } from '../../../server/index.ts';
import { databaseNow } from '../../../server/public/database.ts';
import { type CardChanges, publishCardChanges } from '../card-changes.ts';
import { type Cause, causedBy } from '../history/cause.ts';
import type { Order, Requests } from '../switches/requests.ts';
import type { StopReason, UsageReasonKind } from './reason.ts';
import { type Effect, effectOf, mayBeResumed, needsStop, type Refusal } from './rules.ts';
import { readStandings, type StandingCard, saveReasons } from './store.ts';

const BALLAST = { origin: 'BALLAST', actor: 'ballast' } as const;
const SCENES: Record<UsageReasonKind, string> = { ALLOWANCE: 'allowance', POOL: 'pool' };

/** What became of a caller's switch for one card: its request's id, or why it has none. */
export type Taken = { id: string; isSent: boolean } | { refusal: Refusal };

export interface Excess {
  cardId: string;
  note: string;
  cycleEndsAt: Date;
}

/** The reseller's resume of a card that has used up its data holds until that cycle ends. */
function keptOnUntil({ keptOnUntil: earlier }: StandingCard, { removed }: Effect): Date | null {
  const ends = removed.flatMap(({ endsAt }) => (endsAt ? Date.parse(endsAt) : []));
  return ends.length > 0 ? new Date(Math.max(...ends)) : (earlier ?? null);
}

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
  readonly #requests: Requests;
  readonly #changes: CardChanges;

  constructor(requests: Requests, changes: CardChanges) {
    this.#requests = requests;
    this.#changes = changes;
  }

  /** Takes a caller's switch for each card. The answers are by card id. */
  async take(
    transaction: Transaction,
    cardIds: string[],
    order: Order,
  ): Promise<Map<string, Taken>> {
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
      const next = { ...card, stopReasons: effect.reasons, keptOnUntil: keptOnUntil(card, effect) };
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

  /**
   * Gives each card the reason, and stops it if it is on and no stop was queued for that reason yet.
   * So it may be called again and again. It passes over a card that is retired, or was resumed by hand.
   */
  async impose(transaction: Transaction, kind: UsageReasonKind, excesses: Excess[]): Promise<void> {
    if (excesses.length === 0) return;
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
    const changed = (await readStandings(transaction.em, cardIds)).flatMap((card) => {
      const stopReasons = card.stopReasons.filter((reason) => reason.kind !== kind);
      return stopReasons.length < card.stopReasons.length ? { ...card, stopReasons } : [];
    });
    const freed = changed.filter((card) => card.stopReasons.length === 0 && !card.retiredAt);
    const isStopWaiting = ({ live }: StandingCard): boolean =>
      live?.action === 'STOP' && live.state === 'QUEUED';
    const waiting = freed.filter(isStopWaiting).map(({ id }) => id);
    await this.#requests.endWaiting(transaction, waiting, 'SUPERSEDED');
    const resumes = freed
      .filter((card) => mayBeResumed(card, 'BALLAST'))
      .map((card) => ({ id: timeOrderedId(), card }));
    const order = { action: 'RESUME', source: 'AUTO_RENEWAL', scene: SCENES[kind] } as const;
    await this.#requests.queue(transaction, resumes, { ...order, ...BALLAST });
    await this.#save(transaction, withCause(changed, kind, resumes));
  }

  async #save(transaction: Transaction, cards: CausedCard[]): Promise<void> {
    const earlier = await saveReasons(transaction, cards);
    const changes = cards.map((card) => ({
      ...card,
      changed: ['STOP_REASONS' as const],
      before: { state: card.state, stopReasons: earlier.get(card.id) },
    }));
    await publishCardChanges(this.#changes, transaction, changes);
  }
}
