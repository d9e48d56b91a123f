// The totals that a calendar's import gives its nights.
import type { ImportRun } from '../../../server/index.ts';
import { MAX_TOTAL } from '../inputs.ts';
import { mayHaveTotalSql, NIGHT_ORDER } from '../night-sql.ts';
import { NIGHT_IN_WORDS } from './columns.ts';

export const IMPORT_MODES = ['SET', 'ADD'] as const;
export type ImportMode = (typeof IMPORT_MODES)[number];

/** SQL for the total that a night ends with, from the stored one and the file's. */
export function outcome(mode: ImportMode, stored: string, given: string): string {
  return mode === 'SET' ? given : `coalesce(${stored}, 0) + ${given}`;
}

export function refuseMisfits(run: ImportRun, mode: ImportMode, nights: string): Promise<void> {
  const isTooLow = `not ${mayHaveTotalSql('stock', 'wanted')}`;
  return run.refuse(
    'conflict',
    `select distinct on (line) line, case when ${isTooLow}
       then format('%s has %s used, so its total cannot be %s', ${NIGHT_IN_WORDS}, used, wanted)
       else format('%s would have a total of %s, and may have ${MAX_TOTAL}', ${NIGHT_IN_WORDS}, wanted)
     end as cause
     from ${nights} left join inventory_stock as stock using (${NIGHT_ORDER}),
       lateral (select ${outcome(mode, 'total', 'given')}) as outcome(wanted)
     where ${isTooLow} or wanted > ${MAX_TOTAL} order by line, date`,
  );
}

export async function planTotals(run: ImportRun, mode: ImportMode): Promise<void> {
  // What stays as it is takes no lock, so a calendar that is sent every hour holds up no sale.
  await run.derive(
    'changing',
    `select line, ${NIGHT_ORDER}, given, total as old_total, total is null as is_new
     from night left join inventory_stock using (${NIGHT_ORDER})
     where total is distinct from ${outcome(mode, 'total', 'given')}`,
    NIGHT_ORDER,
  );
  await refuseMisfits(run, mode, 'changing');
}
