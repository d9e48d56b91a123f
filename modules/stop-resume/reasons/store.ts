import { type EntityManager, query, type Transaction } from '../../../server/index.ts';
import type { CardFacts } from '../card-changes.ts';
import type { Card } from '../entities.ts';
import type { StopReason } from './reason.ts';
import { reasonsOf, type Standing } from './rules.ts';
import type { PastRequest } from './undoing.ts';

/** A card with all that its reasons depend on. */
export type StandingCard = CardFacts &
  Standing &
  Pick<Card, 'keptOnUntil' | 'isLetGo' | 'retiredAt'>;

type Row = Omit<StandingCard, 'keptOnUntil' | 'retiredAt'> &
  Record<'keptOnUntil' | 'retiredAt', string | null>;

const dateOf = (text: string | null): Date | null => (text ? new Date(text) : null);

/** Reads many cards without the cost of entities. To act on them, lock them in an earlier statement. */
export async function readStandings(em: EntityManager, ids: string[]): Promise<StandingCard[]> {
  await em.flush();
  const rows = await query<Row & { wasInDoubt: boolean }>(
    em,
    `select id, iccid, carrier_id as "carrierId", tenant_id as "tenantId", state,
       used_bytes as "usedBytes", real_name_verified as "realNameVerified",
       carrier_state as "carrierState", stopped_from as "stoppedFrom", stop_reasons as "stopReasons",
       kept_on_until as "keptOnUntil", is_let_go as "isLetGo", retired_at as "retiredAt",
       (stop_doubt_at >= last_switch_at) is true as "wasInDoubt",
       (select json_build_object('action', action, 'state', state) from stop_resume_request
        where card_id = card.id and state in ('QUEUED', 'RUNNING', 'UNCONFIRMED')
        order by rank desc limit 1) as live
     from stop_resume_card as card where id = any($1::uuid[]) order by id`,
    [ids],
  );
  return rows.map(({ wasInDoubt, ...row }) => ({
    ...row,
    stopReasons: reasonsOf(row),
    // A doubtful stop has set it, and did not land.
    stoppedFrom: wasInDoubt && row.state === 'ACTIVE' && !row.live ? null : row.stoppedFrom,
    keptOnUntil: dateOf(row.keptOnUntil),
    retiredAt: dateOf(row.retiredAt),
  }));
}

/**
 * Gives the earlier reasons by card id. It goes past the ORM, so a card's entity has those until it
 * is read again.
 */
export async function saveReasons(
  transaction: Transaction,
  cards: StandingCard[],
): Promise<Map<string, StopReason[]>> {
  if (cards.length === 0) return new Map();
  const rows = cards.map(({ id, stopReasons, keptOnUntil, stoppedFrom, isLetGo }) => ({
    id,
    stopReasons,
    keptOnUntil,
    stoppedFrom,
    isLetGo,
  }));
  const earlier = await transaction.query<{ id: string; reasons: StopReason[] }>(
    `update stop_resume_card as card
     set stop_reasons = "stopReasons", kept_on_until = "keptOnUntil", stopped_from = "stoppedFrom",
       is_let_go = "isLetGo"
     from json_to_recordset($1::text::json)
       as saved(id uuid, "stopReasons" jsonb, "keptOnUntil" timestamptz, "stoppedFrom" text, "isLetGo" boolean)
     where card.id = saved.id
     returning card.id, (select stop_reasons from stop_resume_card where id = saved.id) as reasons`,
    [JSON.stringify(rows)],
  );
  return new Map(earlier.map(({ id, reasons }) => [id, reasons]));
}

/** By card: a cancelled request, and then those before it, back to the last that may have left. */
export async function readCancelled(
  transaction: Transaction,
  ids: string[],
): Promise<Map<string, PastRequest[]>> {
  const rows = await transaction.query<PastRequest & { cardId: string }>(
    `select past.id, past.card_id as "cardId", past.action, past.source, past.origin, past.state,
       past.scene, past.actor, past.removed_reasons as "removedReasons",
       (select cancelled_at from stop_resume_bulk where id = past.bulk_id) is not null as "isOfCancelledBulk"
     from stop_resume_request as cancelled, lateral (
       select * from stop_resume_request
       where card_id = cancelled.card_id and state <> 'WITHHELD' and rank between coalesce((
         select rank from stop_resume_request
         where card_id = cancelled.card_id and rank < cancelled.rank
           and state not in ('SUPERSEDED', 'WITHHELD', 'CANCELLED')
         order by rank desc limit 1), 0) and cancelled.rank) as past
     where cancelled.id = any($1::uuid[]) order by past.rank desc`,
    [ids],
  );
  return Map.groupBy(rows, ({ cardId }) => cardId);
}
