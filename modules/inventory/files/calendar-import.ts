import {
  auditAll,
  type Caller,
  type DateOrder,
  type Importer,
  type ImportRun,
} from '../../../server/index.ts';
import { type Night, nightKey } from '../book.ts';
import { publishChanges, type StockChanges } from '../changes.ts';
import { MAX_TOTAL } from '../inputs.ts';
import { AS_NIGHT, mayHaveTotalSql, NIGHT_ORDER } from '../night-sql.ts';
import { auditOfTotals } from '../totals.ts';
import { CalendarRows } from './calendar-rows.ts';
import {
  COUNT_NAMES,
  NIGHT_COLUMNS,
  NIGHT_IN_WORDS,
  ROOM_COLUMNS,
  roomReader,
  STAGED_ROOM,
  TOTAL_NAMES,
} from './columns.ts';
import { limitNights } from './nights.ts';
import { previewNights } from './preview.ts';
import { RESTRICTION_COLUMNS, RULE_COLUMNS } from './restriction-cells.ts';
import {
  GIVEN_RESTRICTIONS,
  PREVIEWED_RESTRICTIONS,
  planRestrictions,
  refuseLifting,
  writeRestrictions,
} from './restriction-import.ts';
import { admitRooms } from './rooms.ts';

export const IMPORT_MODES = ['SET', 'ADD'] as const;
export type ImportMode = (typeof IMPORT_MODES)[number];

export interface CalendarTerms {
  mode: ImportMode;
  dateOrder?: DateOrder | null;
  allowSimilarIds: boolean;
  maxNights: number;
}

const COLUMNS = {
  ...ROOM_COLUMNS,
  ...NIGHT_COLUMNS,
  total: [...TOTAL_NAMES, ...COUNT_NAMES],
  ...RESTRICTION_COLUMNS,
};

/** SQL for the total that a night ends with, from the stored one and the file's. */
function outcome(mode: ImportMode, stored: string, given: string): string {
  return mode === 'SET' ? given : `coalesce(${stored}, 0) + ${given}`;
}

function refuseMisfits(run: ImportRun, mode: ImportMode, nights: string): Promise<void> {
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

async function planTotals(run: ImportRun, mode: ImportMode): Promise<void> {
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

async function check(
  run: ImportRun,
  { mode, allowSimilarIds, maxNights }: CalendarTerms,
  rows: CalendarRows,
): Promise<Record<string, number>> {
  run.warnings.push(...rows.warnings);
  await limitNights(run, maxNights);
  await admitRooms(run, allowSimilarIds);
  // Two files that each lock only what they change could otherwise leave a mix of both.
  await run.takeTurnsBy('hotel_id');
  await run.derive(
    'night',
    `select ${NIGHT_ORDER}, ${mode === 'SET' ? 'min' : 'sum'}(total)::bigint as given,
            min(line) as line, max(line) as last_line, min(total) <> max(total) as differs
            ${rows.hasRestrictions ? `, ${GIVEN_RESTRICTIONS}` : ''}
     from ${rows.nights} group by ${NIGHT_ORDER}`,
    NIGHT_ORDER,
  );
  if (mode === 'SET') {
    await run.refuse(
      'invalid',
      `select distinct on (last_line) last_line as line, format(
         '%s has more than one total in this file, from line %s on: keep one', ${NIGHT_IN_WORDS}, line
       ) as cause from night where differs order by last_line, date`,
    );
  } else {
    const repeated = await run.count('night where line < last_line');
    if (repeated > 0) run.warnings.push(`Nights on several lines get their sum: ${repeated}.`);
  }
  if (rows.hasRestrictions && mode === 'ADD') await refuseLifting(run);
  await (rows.setsRestrictions ? planRestrictions(run) : planTotals(run, mode));
  return {
    nights: await run.count('night'),
    created: await run.count('changing where is_new'),
    changed: await run.count('changing where not is_new'),
  };
}

function write(
  run: ImportRun,
  mode: ImportMode,
  rows: CalendarRows,
  changes: StockChanges,
): Promise<void> {
  const { transaction, caller } = run;
  const total = outcome(mode, 'stored.total', 'excluded.total');
  return run.inChunks('changing', async (chunk, size) => {
    if (rows.setsRestrictions && (await writeRestrictions(run, chunk, changes))) return;
    const before = await transaction.query<Night>(
      `select locked.* from ${chunk} cross join lateral (
         select ${AS_NIGHT} from inventory_stock
         where (${NIGHT_ORDER}) = (chunk.hotel_id, chunk.room_type_id, chunk.date) for no key update
       ) as locked`,
    );
    const after = await transaction.query<Night>(
      `insert into inventory_stock as stored (${NIGHT_ORDER}, total, used, held)
       select ${NIGHT_ORDER}, given, 0, 0 from ${chunk}
       on conflict (${NIGHT_ORDER}) do update set total = ${total}, used_at_change = stored.used
         where ${mayHaveTotalSql('stored', total)} and ${total} <= ${MAX_TOTAL}
       returning ${AS_NIGHT}`,
    );
    if (after.length < size) return refuseOvertaken(run, mode, chunk, after);
    await publishChanges(changes, transaction, after);
    await auditAll(transaction, caller, auditOfTotals('stockImport', before, after));
  });
}

/** Names the nights of a chunk that fitted at the check, and were changed by others since. */
async function refuseOvertaken(
  run: ImportRun,
  mode: ImportMode,
  chunk: string,
  written: Night[],
): Promise<void> {
  await run.transaction.query(
    `delete from changing where concat_ws(e'\\n', ${NIGHT_ORDER})
       in (select json_array_elements_text($1::text::json))`,
    [JSON.stringify(written.map(nightKey))],
  );
  await refuseMisfits(run, mode, chunk);
}

export function calendarImporter(
  terms: CalendarTerms,
  caller: Caller,
  changes: StockChanges,
): Importer<keyof typeof COLUMNS> {
  const readRoom = roomReader(caller);
  const rows = new CalendarRows(terms.mode === 'ADD');
  return {
    variant: terms.mode,
    layout: {
      columns: COLUMNS,
      wide: { date: 'date', value: 'total' },
      needs: [
        ['hotel_id', 'room_type_id', 'total', 'date'],
        ['hotel_id', 'room_type_id', 'total', 'from', 'to'],
      ],
      standIns: { total: RULE_COLUMNS },
    },
    get stagedColumns() {
      return `${STAGED_ROOM}, ${rows.stagedColumns}`;
    },
    onHeader: (columns) => rows.onHeader(columns),
    read: (row) => ({ ...readRoom(row), ...rows.read(row, terms.dateOrder ?? undefined) }),
    check: (run) => check(run, terms, rows),
    preview: (run) =>
      previewNights(
        run,
        rows.setsRestrictions
          ? PREVIEWED_RESTRICTIONS
          : {
              oldTotal: 'old_total',
              total: `(${outcome(terms.mode, 'old_total', 'given')})::int`,
            },
      ),
    write: (run) => write(run, terms.mode, rows, changes),
  };
}
