import type { Transaction } from '../../../server/index.ts';
import { LockMode } from '../../../server/public/database.ts';
import { type CardAspect, type CardChanges, publishCardChanges } from '../card-changes.ts';
import { Card, SwitchRequest } from '../entities.ts';
import type { Cause } from '../history/cause.ts';
import type { CheckResult } from './ask.ts';
import { CHECKS, type Fact } from './checks.ts';

/** Changes the card as far as the result is still news, and tells what changed. */
function apply(card: Card, result: CheckResult, isSwitching: boolean): CardAspect[] {
  const { property, aspect } = CHECKS[result.check];
  const { askedAt } = result;
  const polledAt = `${property}PolledAt` as const;
  const checkedAt = `${property}CheckedAt` as const;
  const error = `${property}Error` as const;
  const isOvertaken = [card[polledAt], card[checkedAt]].some((at) => at != null && at > askedAt);
  if (isOvertaken || card.retiredAt || card.carrierId !== result.card.carrierId) return [];
  card[polledAt] = askedAt;

  const earlier = card[error];
  if ('problem' in result) {
    const { category, code } = result.problem;
    card[error] = { ...result.problem, at: askedAt.toISOString() };
    // Messages may quote a time or a trace id, which would make every failure an event.
    return earlier?.category === category && earlier.code === code ? [] : ['LAST_ERROR'];
  }
  const metSwitch = isSwitching || card.version !== result.card.version;
  if (result.check === 'STATUS' && metSwitch) return [];
  const { fact } = result;
  // The carrier's first word for a state that is known already is no news.
  const known = { ...card, carrierState: card.carrierState ?? fact.carrierState };
  const isNew = (Object.keys(fact) as (keyof Fact)[]).some((name) => known[name] !== fact[name]);
  Object.assign(card, fact, { [checkedAt]: askedAt, [error]: null });
  return [...(isNew ? [aspect] : []), ...(earlier ? ['LAST_ERROR' as const] : [])];
}

/** Locks those of the cards that nobody else holds. */
export function lockFreeCards({ em }: Transaction, ids: string[]): Promise<Card[]> {
  const lockMode = LockMode.PESSIMISTIC_PARTIAL_WRITE;
  return em.find(Card, { id: ids }, { lockMode, orderBy: { id: 'asc' } });
}

/** Writes the results of these cards, which the caller has locked. */
export async function saveResults(
  transaction: Transaction,
  topic: CardChanges,
  cards: Card[],
  results: CheckResult[],
  cause: Cause,
): Promise<void> {
  const { em } = transaction;
  const cardId = results.filter(({ check }) => check === 'STATUS').map(({ card }) => card.id);
  const running =
    cardId.length > 0
      ? await em.find(SwitchRequest, { cardId, state: 'RUNNING' }, { fields: ['cardId'] })
      : [];
  const switching = new Set(running.map((request) => request.cardId));
  const byCard = Map.groupBy(results, ({ card }) => card.id);
  const changes = cards.map((card) => {
    const before = { state: card.state };
    const own = byCard.get(card.id) ?? [];
    const changed = own.flatMap((result) => apply(card, result, switching.has(card.id)));
    return { ...card, changed: [...new Set(changed)], cause, before };
  });
  await em.flush();
  await publishCardChanges(topic, transaction, changes);
}
