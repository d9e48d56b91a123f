// Reads that keep a customer to its own cards.
import {
  type Caller,
  type EntityManager,
  query,
  type RequestContext,
} from '../../../server/index.ts';
import { raw } from '../../../server/public/database.ts';
import { cardsById } from '../card-lookups.ts';
import { noSuchCard } from '../cards.ts';
import type { Card } from '../entities.ts';
import { isCustomer, visibleTo } from './scope.ts';

const FEW_CARDS = 1000;

/**
 * Conditions on rows with a `cardId` and the `tenantId` of their time. The card must have been the
 * caller's then, and be so now.
 */
export function ofOwnCards({ tenantIds }: Caller): { tenantId?: string[] }[] {
  if (!tenantIds) return [];
  const then = { tenantId: [...tenantIds] };
  if (tenantIds.length === 0) return [then];
  const now = 'card_id in (select id from stop_resume_card where tenant_id in (?))';
  return [then, { [raw(now, [then.tenantId])]: [] }];
}

/**
 * The ids of a small customer's cards, and null for any other caller. The planner takes an unknown
 * tenant for an average one, and without them would search every record of a range for its few.
 */
export async function fewCardsOf(
  em: EntityManager,
  { tenantIds }: Caller,
): Promise<string[] | null> {
  if (!tenantIds) return null;
  const cards = await query<{ id: string }>(
    em,
    `select card.id from unnest($1::text[]) as tenant (id), lateral (
       select id from stop_resume_card where tenant_id = tenant.id order by iccid limit $2) as card
     limit $2`,
    [tenantIds, FEW_CARDS + 1],
  );
  return cards.length > FEW_CARDS ? null : cards.map(({ id }) => id);
}

/** The condition on requests whose ids the caller may ask by, and which it may cancel or retry. */
export function madeBy(caller: Caller): { origin?: 'CUSTOMER' } {
  return isCustomer(caller) ? { origin: 'CUSTOMER' } : {};
}

/** For an event's `card`, which may have changed hands since the event was let through. */
export async function loadOwnCard(request: RequestContext, id: string): Promise<Card> {
  const card = visibleTo(request.caller, await request.load(cardsById, id));
  if (!card) throw noSuchCard();
  return card;
}

/** An event has its card's tenant of that time, so a cursor could replay those of a card that has left. */
export function whileOwn<Event>(
  caller: Caller,
  events: AsyncIterable<Event>,
  isOwn: (event: Event) => Promise<boolean>,
): AsyncIterable<Event> {
  if (!isCustomer(caller)) return events;
  return (async function* (): AsyncGenerator<Event> {
    for await (const event of events) if (await isOwn(event)) yield event;
  })();
}

export async function isOwnCard(em: EntityManager, caller: Caller, id: string): Promise<boolean> {
  const [card = null] = await query<Pick<Card, 'tenantId'>>(
    em,
    'select tenant_id as "tenantId" from stop_resume_card where id = $1',
    [id],
  );
  return visibleTo(caller, card) !== null;
}

export async function carrierIdsOf(
  em: EntityManager,
  tenantIds: readonly string[],
): Promise<Set<string>> {
  const rows = await query<{ id: string }>(
    em,
    'select distinct carrier_id as id from stop_resume_card where tenant_id = any($1::text[])',
    [tenantIds],
  );
  return new Set(rows.map(({ id }) => id));
}
