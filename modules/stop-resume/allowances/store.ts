import type { Transaction } from '../../../server/index.ts';
import { databaseNow } from '../../../server/public/database.ts';
import { IS_JOINING } from '../entities.ts';
import type { Metered } from './rules.ts';

/** What a card remembers of earlier checks. */
export type Marks = Pick<Metered, 'id' | 'allowanceWarning' | 'poolShare'>;

const isoOf = (time: string | null): string | null => time && new Date(time).toISOString();

export async function readMetered(
  transaction: Transaction,
  ids: string[],
): Promise<{ cards: Metered[]; now: Date }> {
  await transaction.em.flush();
  const now = await databaseNow(transaction.em);
  const rows = await transaction.query<Metered>(
    `select id, iccid, stop_reasons as "stopReasons", cycle_bytes as "cycleBytes",
       allowance_bytes as "allowanceBytes", allowance_warning as "allowanceWarning",
       pool_id as "poolId", pool_share as "poolShare",
       cycle_starts_at as "startsAt", cycle_ends_at as "endsAt",
       (cycle_ends_at > $2) is true as "isCurrent", (kept_on_until > $2) is true as "isKeptOn",
       retired_at is null as "isInService"
     from stop_resume_card where id = any($1::uuid[]) order by iccid`,
    [ids, now.toISOString()],
  );
  const cards = rows.map((row) => ({
    ...row,
    startsAt: isoOf(row.startsAt),
    endsAt: isoOf(row.endsAt),
  }));
  return { cards, now };
}

export async function saveMarks(transaction: Transaction, marks: Marks[]): Promise<void> {
  if (marks.length === 0) return;
  await transaction.query(
    `update stop_resume_card as card set allowance_warning = "allowanceWarning", pool_share = "poolShare"
     from json_to_recordset($1::text::json) as saved(id uuid, "allowanceWarning" jsonb, "poolShare" jsonb)
     where card.id = saved.id`,
    [JSON.stringify(marks)],
  );
}

/**
 * Of these cards, those whose pool still waits for other cards to bring their usage. They are
 * reviewed again shortly.
 */
export async function postponeWhilePoolFills(
  transaction: Transaction,
  ids: string[],
): Promise<Set<string>> {
  if (ids.length === 0) return new Set();
  const postponed = await transaction.query<{ id: string }>(
    `update stop_resume_card as card set review_at = now() + interval '2 seconds'
     where id = any($1::uuid[]) and exists (
       select from stop_resume_card
       where pool_id = card.pool_id and ${IS_JOINING} and review_at <= now())
     returning id`,
    [ids],
  );
  return new Set(postponed.map(({ id }) => id));
}
