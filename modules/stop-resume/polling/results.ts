import type { Transaction } from '../../../server/index.ts';
import { LockMode } from '../../../server/public/database.ts';
import { type CardAspect, type CardChanges, publishCardChanges } from '../card-changes.ts';
import { Card, SwitchRequest } from '../entities.ts';
import type { Cause } from '../history/cause.ts';
import { noteStatuses } from '../reasons/findings.ts';
import type { Context } from '../settings.ts';
import type { CardReading, Usage } from '../usage/usage.ts';
import type { CheckResult } from './ask.ts';
import { CHECKS } from './checks.ts';

/** Where the results of checks go. */
export interface Outlets {
  changes: CardChanges;
  usage: Usage;
  alert: Context['alert'];
  settings: Context['settings'];
}

function isNews(card: Card, { check, askedAt, card: asked }: CheckResult): boolean {
  const { property } = CHECKS[check];
  const times = [card[`${property}PolledAt`], card[`${property}CheckedAt`]];
  const isOvertaken = times.some((at) => at != null && at > askedAt);
  return !isOvertaken && !card.retiredAt && card.carrierId === asked.carrierId;
}

function readingOf(card: Card, result: CheckResult): CardReading[] {
  const usedBytes = 'fact' in result ? result.fact.usedBytes : null;
  if (usedBytes == null || !isNews(card, result)) return [];
  return [{ cardId: card.id, usedBytes, measuredAt: result.askedAt, isPolled: true }];
}

/** Changes the card as far as the result is still news, and tells what changed. */
function apply(card: Card, result: CheckResult, isSwitching: boolean): CardAspect[] {
  const { property, aspect } = CHECKS[result.check];
  const { askedAt } = result;
  const polledAt = `${property}PolledAt` as const;
  const checkedAt = `${property}CheckedAt` as const;
  const error = `${property}Error` as const;
  if (!isNews(card, result)) return [];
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
  // The counter is set where it is counted, as a reported reading may be later.
  const { usedBytes: _, ...fact } = result.fact;
  // The carrier's first word for a state that is known already is no news.
  const known = { ...card, carrierState: card.carrierState ?? fact.carrierState };
  const isNew = (Object.keys(fact) as (keyof typeof fact)[]).some(
    (name) => known[name] !== fact[name],
  );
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
  { changes: topic, usage, alert, settings }: Outlets,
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
  const readings = cards.flatMap((card) =>
    (byCard.get(card.id) ?? []).flatMap((result) => readingOf(card, result)),
  );
  const readIds = new Set(readings.map((reading) => reading.cardId));
  const read = cards.filter(({ id }) => readIds.has(id));
  const counted = await usage.count(transaction, read, readings);
  const findings = cards.map((card) => ({
    card,
    before: card.state,
    checkedAt: card.statusCheckedAt,
  }));
  const changes = cards.map((card) => {
    const before = { state: card.state };
    const own = byCard.get(card.id) ?? [];
    const changed = own.flatMap((result) => apply(card, result, switching.has(card.id)));
    if (counted.get(card.id)?.isChanged) changed.unshift('USAGE');
    return { ...card, changed: [...new Set(changed)], cause, before };
  });
  const asked = new Set(cardId);
  await noteStatuses(
    transaction,
    findings.filter(({ card }) => asked.has(card.id)),
    { alert, settings },
  );
  await em.flush();
  await publishCardChanges(topic, transaction, changes);
  await usage.check(transaction, read);
}
