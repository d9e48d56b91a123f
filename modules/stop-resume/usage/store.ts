// Days and cycle totals. Whoever writes them holds the card's lock.
import { type EntityManager, query } from '../../../server/index.ts';
import type { Cycle } from './cycles.ts';

export interface CardCycle extends Cycle {
  cardId: string;
}

/** Bytes that a card used on a day of a cycle. */
export interface Used extends CardCycle {
  day: string;
  tenantId: string;
  carrierId: string;
  bytes: number;
}

const GIVEN = `json_to_recordset($1::json) as given (
  "cardId" uuid, "firstDay" date, "lastDay" date, "startsAt" timestamptz, "endsAt" timestamptz,
  day date, "tenantId" text, "carrierId" uuid, bytes float8)`;

function sumOfDays(from: string, to: string): string {
  return `(select coalesce(sum(used.bytes), 0) from stop_resume_usage_day as used
    where used.card_id = "cardId" and used.day between ${from} and ${to})`;
}

// A cycle that was cut short, or had another billing day, still takes the late readings of its days.
const ADD = `
  with given as (select * from ${GIVEN}), days as (
    insert into stop_resume_usage_day as stored (card_id, day, tenant_id, carrier_id, bytes)
    select "cardId", day, "tenantId", "carrierId", sum(bytes) from given group by 1, 2, 3, 4
    on conflict (card_id, day, tenant_id, carrier_id)
    do update set bytes = stored.bytes + excluded.bytes)
  insert into stop_resume_usage_cycle as stored
    (card_id, first_day, last_day, starts_at, ends_at, tenant_id, bytes)
  select "cardId", coalesce(known.first_day, "firstDay"), max("lastDay"), min("startsAt"),
    max("endsAt"), min("tenantId"), sum(bytes)
  from given left join lateral (
    select first_day from stop_resume_usage_cycle
    where card_id = "cardId" and first_day <= day and last_day >= day
    order by first_day desc limit 1) as known on true
  group by 1, 2
  on conflict (card_id, first_day) do update set bytes = stored.bytes + excluded.bytes,
    tenant_id = case when stored.ends_at > now() then excluded.tenant_id else stored.tenant_id end`;

// The card may have had another tenant on that day.
const TAKE_BACK = `
  with taken as (
    update stop_resume_usage_day set bytes = bytes - $3
    where (card_id, day, tenant_id, carrier_id) = (
      select card_id, day, tenant_id, carrier_id from stop_resume_usage_day
      where card_id = $1::uuid and day = $2::date and bytes >= $3::float8 limit 1)
    returning 1)
  update stop_resume_usage_cycle set bytes = greatest(0, bytes - $3)
  where card_id = $1::uuid and $2::date between first_day and last_day and exists (select from taken)
  returning 1`;

const CUT_SHORT = `
  update stop_resume_usage_cycle
  set bytes = greatest(0, stop_resume_usage_cycle.bytes - ${sumOfDays('"firstDay"', 'last_day')}),
    last_day = "firstDay" - 1, ends_at = "startsAt"
  from ${GIVEN} where card_id = "cardId" and first_day < "firstDay" and last_day >= "firstDay"`;

const DROP_REPLACED = `
  delete from stop_resume_usage_cycle using ${GIVEN}
  where card_id = "cardId" and (first_day >= "firstDay" or stop_resume_usage_cycle.bytes = 0)`;

const OPEN = `
  insert into stop_resume_usage_cycle
    (card_id, first_day, last_day, starts_at, ends_at, tenant_id, bytes)
  select "cardId", "firstDay", "lastDay", "startsAt", "endsAt", "tenantId", bytes from ${GIVEN}`;

export async function addUsed(em: EntityManager, used: Used[]): Promise<void> {
  if (used.length > 0) await query(em, ADD, [JSON.stringify(used)]);
}

/** False if the day does not have that much, as after a change of the time zone. */
export async function takeBack(em: EntityManager, { cardId, day, bytes }: Used): Promise<boolean> {
  const taken = await query(em, TAKE_BACK, [cardId, day, bytes]);
  for (const table of ['stop_resume_usage_day', 'stop_resume_usage_cycle'])
    await query(em, `delete from ${table} where card_id = $1::uuid and bytes = 0`, [cardId]);
  return taken.length > 0;
}

/** By card id. */
export async function totalsOfDays(
  em: EntityManager,
  cycles: CardCycle[],
): Promise<Map<string, number>> {
  if (cycles.length === 0) return new Map();
  const rows = await query<{ cardId: string; bytes: number }>(
    em,
    `select "cardId", ${sumOfDays('"firstDay"', '"lastDay"')} as bytes from ${GIVEN}`,
    [JSON.stringify(cycles)],
  );
  return new Map(rows.map(({ cardId, bytes }) => [cardId, bytes]));
}

/**
 * Makes these the cards' present cycles, and gives their totals by card id. After a change of the
 * billing day they take over days of earlier cycles, so that each day is in one total.
 */
export async function openCycles(
  em: EntityManager,
  cycles: (CardCycle & { tenantId: string })[],
): Promise<Map<string, number>> {
  const totals = await totalsOfDays(em, cycles);
  const opened = cycles
    .map((cycle) => ({ ...cycle, bytes: totals.get(cycle.cardId) ?? 0 }))
    .filter(({ bytes }) => bytes > 0);
  if (cycles.length === 0) return totals;
  for (const sql of [CUT_SHORT, DROP_REPLACED]) await query(em, sql, [JSON.stringify(cycles)]);
  if (opened.length > 0) await query(em, OPEN, [JSON.stringify(opened)]);
  return totals;
}
