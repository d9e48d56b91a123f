// Applies the table `changing` of a calendar's import.
import { auditAll, type ImportRun, together } from '../../../server/index.ts';
import { isUniqueViolation } from '../../../server/public/database.ts';
import { type Night, type NightName, nightKey } from '../book.ts';
import { publishChanges, type StockChanges } from '../changes.ts';
import { MAX_TOTAL } from '../inputs.ts';
import { AS_NIGHT, mayHaveTotalSql, NIGHT_ORDER } from '../night-sql.ts';
import { auditOfTotals } from '../totals.ts';
import { type ImportMode, outcome, refuseMisfits } from './calendar-totals.ts';
import { writeRestrictions } from './restriction-import.ts';

interface Writing {
  run: ImportRun;
  mode: ImportMode;
  setsRestrictions: boolean;
  changes: StockChanges;
}

function report({ run, changes }: Writing, before: Night[], after: Night[]): Promise<void> {
  return together(
    publishChanges(changes, run.transaction, after),
    auditAll(run.transaction, run.caller, auditOfTotals('stockImport', before, after)),
  );
}

type NewRoom = Omit<NightName, 'date'> & { dates: string; totals: string };

function nightsOf({ hotelId, roomTypeId, dates, totals }: NewRoom): Night[] {
  const given = totals.split(' ');
  return dates.split(' ').map((date, at) => {
    return { hotelId, roomTypeId, date, total: Number(given[at]), used: 0, held: 0 };
  });
}

/** Copies a chunk in if all its nights were new at the check, and says whether it did. */
async function create(writing: Writing, chunk: string, size: number): Promise<boolean> {
  const { run } = writing;
  // As lists, which cost this instance far less to read than a row for each night.
  const rooms = await run.transaction.query<NewRoom>(
    `select hotel_id as "hotelId", room_type_id as "roomTypeId",
            string_agg(date::text, ' ') as dates, string_agg(given::text, ' ') as totals
     from ${chunk} where is_new group by 1, 2 order by 1, 2`,
  );
  const nights = rooms.flatMap(nightsOf);
  if (nights.length < size) return false;
  await run.copy(
    `inventory_stock (${NIGHT_ORDER}, total, used, held)`,
    nights.map(({ hotelId, roomTypeId, date, total }) => [hotelId, roomTypeId, date, total, 0, 0]),
    () => report(writing, [], nights),
  );
  return true;
}

async function upsert(writing: Writing, chunk: string, size: number): Promise<void> {
  const { run, mode } = writing;
  const total = outcome(mode, 'stored.total', 'excluded.total');
  const before = await run.transaction.query<Night>(
    `select locked.* from ${chunk} cross join lateral (
       select ${AS_NIGHT} from inventory_stock
       where (${NIGHT_ORDER}) = (chunk.hotel_id, chunk.room_type_id, chunk.date) for no key update
     ) as locked`,
  );
  const after = await run.transaction.query<Night>(
    `insert into inventory_stock as stored (${NIGHT_ORDER}, total, used, held)
     select ${NIGHT_ORDER}, given, 0, 0 from ${chunk}
     on conflict (${NIGHT_ORDER}) do update set total = ${total}, used_at_change = stored.used
       where ${mayHaveTotalSql('stored', total)} and ${total} <= ${MAX_TOTAL}
     returning ${AS_NIGHT}`,
  );
  await (after.length < size
    ? refuseOvertaken(writing, chunk, after)
    : report(writing, before, after));
}

/** Names the nights of a chunk that fitted at the check, and were changed by others since. */
async function refuseOvertaken(
  { run, mode }: Writing,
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

function writeChunks(writing: Writing, mayCopy: boolean): Promise<void> {
  const { run, setsRestrictions, changes } = writing;
  return run.inChunks('changing', async (chunk, size) => {
    if (setsRestrictions && (await writeRestrictions(run, chunk, changes))) return;
    if (mayCopy && (await create(writing, chunk, size))) return;
    await upsert(writing, chunk, size);
  });
}

/** COPY takes half as long as an upsert, but fails on a night that another has made since the check. */
export async function writeCalendar(writing: Writing): Promise<void> {
  try {
    // One for all chunks: more than 64 in a transaction slow down every other session's reads.
    await writing.run.transaction.savepoint(() => writeChunks(writing, true));
  } catch (error) {
    if (!isUniqueViolation(error)) throw error;
    await writeChunks(writing, false);
  }
}
