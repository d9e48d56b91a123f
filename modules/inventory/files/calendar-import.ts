import type { Caller, DateOrder, Importer, ImportRun } from '../../../server/index.ts';
import type { StockChanges } from '../changes.ts';
import { NIGHT_ORDER } from '../night-sql.ts';
import { CalendarRows } from './calendar-rows.ts';
import { type ImportMode, outcome, planTotals } from './calendar-totals.ts';
import { writeCalendar } from './calendar-writes.ts';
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
} from './restriction-import.ts';
import { admitRooms } from './rooms.ts';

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
  // Grouping sorted rows takes half the time of the hash table that the planner would choose.
  await run.transaction.query(
    `create temporary table night as
     select ${NIGHT_ORDER}, ${mode === 'SET' ? 'min' : 'sum'}(total)::bigint as given,
            min(line) as line, max(line) as last_line, min(total) <> max(total) as differs
            ${rows.hasRestrictions ? `, ${GIVEN_RESTRICTIONS}` : ''}
     from (select * from ${rows.nights} order by ${NIGHT_ORDER}) as sorted group by ${NIGHT_ORDER}`,
  );
  await run.transaction.query('analyze night');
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
  const [counts] = await run.transaction.query<Record<string, number>>(
    `select (select count(*) from night)::int as nights, count(*) filter (where is_new)::int as created,
            count(*) filter (where not is_new)::int as changed from changing`,
  );
  return { ...counts };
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
    write: (run) =>
      writeCalendar({ run, mode: terms.mode, setsRestrictions: rows.setsRestrictions, changes }),
  };
}
