import type { Transaction } from '../../../server/index.ts';
import { exhaust, type Month, ROWS_AT_A_TIME, startOf } from '../records/partitions.ts';

/** A repeat of one of these is refused as too old, so its id is no longer needed. */
export function expireReports(
  { em }: Transaction,
  oldestKept: Month,
  signal: AbortSignal,
): Promise<void> {
  const sql = `
    with gone as (
      delete from stop_resume_report where report_id = any(array(
        select report_id from stop_resume_report
        where ended_at < '${startOf(oldestKept)}' limit ${ROWS_AT_A_TIME}))
      returning 1)
    select count(*)::int as count from gone`;
  return exhaust(em, sql, signal);
}
