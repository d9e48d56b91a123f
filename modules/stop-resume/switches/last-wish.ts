import type { Transaction } from '../../../server/index.ts';

/**
 * An SQL condition: the request named `request` falls with its cancelled bulk. A customer has no say
 * over a card that has changed tenant.
 */
const IS_CALLED_OFF = `exists (
  select from stop_resume_bulk as bulk where bulk.id = request.bulk_id and bulk.cancelled_at is not null
    and (not bulk.is_cancelled_by_customer
      or request.tenant_id = (select tenant_id from stop_resume_card where id = request.card_id)))`;

/** Those of the locked cards for which the bulk's request is cancelled. */
export async function calledOffCards(
  transaction: Transaction,
  bulkId: string,
  cardIds: string[],
): Promise<string[]> {
  const cards = await transaction.query<{ id: string }>(
    `select card_id as id from stop_resume_request as request
     where bulk_id = $1 and card_id = any($2::uuid[]) and ${IS_CALLED_OFF}`,
    [bulkId, cardIds],
  );
  return cards.map(({ id }) => id);
}

/**
 * An SQL condition: the request named `request` still says what is wanted of its card. A later
 * request counts even if it was cancelled, as it would be a guess that the older one is wanted again.
 */
export const IS_LAST_WISH = `(
  not exists (
    select from stop_resume_request as later
    where later.card_id = request.card_id and later.rank > request.rank and later.state <> 'WITHHELD')
  and not exists (
    select from stop_resume_record as record
    where record.card_id = request.card_id and record.created_at > request.created_at
      and record.report_id is not null and record.action <> request.action)
  and not ${IS_CALLED_OFF}
  and exists (
    select from stop_resume_card as card
    where card.id = request.card_id and card.carrier_id = request.carrier_id and card.retired_at is null))`;

/** The answer holds for as long as the request's card is locked. */
export async function isLastWish(transaction: Transaction, id: string): Promise<boolean> {
  const wished = await transaction.query(
    `select from stop_resume_request as request where id = $1 and ${IS_LAST_WISH}`,
    [id],
  );
  return wished.length > 0;
}
