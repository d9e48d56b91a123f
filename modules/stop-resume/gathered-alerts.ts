// One alert for things that happen together. Each leaves a row and a delayed job, and the job of the
// latest one tells of all the rows, and deletes them.
import type { Transaction } from '../../server/index.ts';

// Things that never stop coming are told of this often.
const LONGEST_GATHERING_SECONDS = 900;

/** Whether the job of this row is the one to tell, and why. It holds the table's turn until the commit. */
export async function turnToTell(
  transaction: Transaction,
  table: 'stop_resume_failure' | 'stop_resume_crossing',
  id: string,
): Promise<'LAST' | 'OVERDUE' | null> {
  await transaction.query('select pg_advisory_xact_lock(hashtext($1), 0)', [table]);
  const [row] = await transaction.query<Record<'isUntold' | 'hasLater' | 'isOverdue', boolean>>(
    `select exists (select from ${table} where id = $1) as "isUntold",
       exists (select from ${table} where id > $1) as "hasLater",
       (select created_at < now() - make_interval(secs => $2) from ${table} order by id limit 1)
         as "isOverdue"`,
    [id, LONGEST_GATHERING_SECONDS],
  );
  if (!row?.isUntold) return null;
  if (row.isOverdue) return 'OVERDUE';
  return row.hasLater ? null : 'LAST';
}
