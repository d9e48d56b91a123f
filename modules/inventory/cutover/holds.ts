import {
  type Caller,
  cellError,
  type DateOrder,
  type Importer,
  type ImportRun,
  keyword,
  type Row,
  readDate,
  readId,
  readTime,
  readWholeNumber,
  type Topic,
} from '../../../server/index.ts';
import { ROOM_COLUMNS, roomReader, STAGED_ROOM, STAY_COLUMNS } from '../files/columns.ts';
import { previewRows } from '../files/preview.ts';
import { listRooms } from '../files/rooms.ts';
import type { HoldEvent } from '../hold-events.ts';
import { isStayLength, MAX_TOTAL, STAY_LENGTH } from '../inputs.ts';
import { findHotels, recount, refuseAfterCompletion } from './load.ts';
import { writeHolds } from './loaded-sql.ts';

const MAX_ROUND = 1_000_000;

const COLUMNS = {
  ...ROOM_COLUMNS,
  ...STAY_COLUMNS,
  round: ['轮次'],
  expires_at: ['expires', 'expiry', '过期时间', '到期时间'],
  // Two columns, as a file may have both.
  state: [],
  status: ['状态'],
};
type Column = keyof typeof COLUMNS;

// Only Ballast's own words: in another system's file, such a column may mean anything.
const NOT_HELD = new Set(['REFUSED', 'RELEASE_PENDING', 'DONE'].map(keyword));

const STAY = 'room_type_id, check_in, check_out, qty';

const PREVIEWED = `key, round, check_in as "checkIn", check_out as "checkOut", qty,
  (select json_build_object('roomTypeId', room_type_id, 'round', round, 'checkIn', check_in,
                            'checkOut', check_out, 'qty', qty)
   from inventory_hold_round where (hotel_id, key) = (changing.hotel_id, changing.key)
   order by round desc limit 1) as old`;

const REST_WARNING =
  'If your callers go on using the REST routes, load no holds: a plain release spares what holds ' +
  'have taken, so only holdRelease would free these rooms.';

function isNotHeld({ cells }: Row<Column>): boolean {
  return [cells.state, cells.status].some((word) => NOT_HELD.has(keyword(word)));
}

/** Such rows are staged without a hotel. */
async function passOverNotHeld(run: ImportRun): Promise<void> {
  const rows = 'staged where hotel_id is null';
  const count = await run.count(rows);
  if (count === 0) return;
  await run.transaction.query(`delete from ${rows}`);
  run.warnings.push(`Rows passed over, as they are REFUSED, RELEASE_PENDING or DONE: ${count}.`);
}

async function check(run: ImportRun, allowSimilarIds: boolean): Promise<Record<string, number>> {
  run.warnings.push(REST_WARNING);
  await passOverNotHeld(run);
  await listRooms(run, { allowSimilarIds });
  await findHotels(run);
  await run.derive(
    'live',
    `select hotel_id, key, round, ${STAY}, expires_at, min(line) as line from staged
     group by hotel_id, key, round, ${STAY}, expires_at`,
    'line',
  );
  await run.refuse(
    'invalid',
    `select max(line) as line,
       format('this hold is also on line %s: keep only its live round', min(line)) as cause
     from live group by hotel_id, key having count(*) > 1`,
  );
  const ofHold =
    'select from inventory_hold_round where (hotel_id, key) = (live.hotel_id, live.key)';
  await run.derive(
    'changing',
    `select hotel_id, key, round, ${STAY}, expires_at, line from live where not exists (
       ${ofHold} and (round, ${STAY}) = (live.round, ${STAY.replaceAll(/\w+/g, 'live.$&')})
         and expires_at is not distinct from live.expires_at)`,
    'hotel_id, key',
  );
  await refuseAfterCompletion(run);
  await run.refuse(
    'conflict',
    `select live.line, 'Ballast has a hold of its own under this key' as cause
     from changing as live join hotel using (hotel_id)
     where state is distinct from 'COMPLETE' and exists (${ofHold} and not uncounted)`,
  );
  const left = await run.count(
    `inventory_hold_round left join live using (hotel_id, key)
     where uncounted and hotel_id in (select hotel_id from hotel) and line is null`,
  );
  if (left > 0) {
    run.warnings.push(
      `Holds that stay from an earlier file: ${left}. If they have ended, run "ballast cutover restart" and load afresh.`,
    );
  }
  return { changed: await run.count('changing') };
}

/** A later file replaces a hold, which may have gone on to another round meanwhile. */
async function write(run: ImportRun, holdEvents: Topic<HoldEvent>): Promise<void> {
  const target = { transaction: run.transaction, holdEvents };
  await run.inChunks('changing', async (chunk) => {
    await writeHolds(
      target,
      'REMOVED',
      `delete from inventory_hold_round where (hotel_id, key) in (select hotel_id, key from ${chunk})`,
    );
    await writeHolds(
      target,
      'IMPORTED',
      `insert into inventory_hold_round (hotel_id, key, round, ${STAY}, expires_at, pending_from,
         hold_id, version, state, took_rooms, confirmed, uncounted, created_at)
       select hotel_id, key, round, ${STAY}, expires_at, expires_at,
         gen_random_uuid(), 1, 'HELD', true, false, true, now() from ${chunk}`,
    );
  });
  const loaded = 'select count(*) from inventory_hold_round where uncounted';
  await recount(run, 'cutoverHolds', 'holds', loaded);
}

function readStay(row: Row<Column>, dateOrder: DateOrder | undefined): object {
  const checkIn = readDate(row, 'check_in', dateOrder);
  const checkOut = readDate(row, 'check_out', dateOrder);
  if (!isStayLength({ checkIn, checkOut })) {
    throw cellError(row.line, 'check_out', row.cells.check_out, `${STAY_LENGTH} check_in`);
  }
  return { check_in: checkIn, check_out: checkOut, qty: readWholeNumber(row, 'qty', 1, MAX_TOTAL) };
}

export function holdsImporter(
  holdEvents: Topic<HoldEvent>,
  caller: Caller,
  { dateOrder, allowSimilarIds }: { dateOrder?: DateOrder; allowSimilarIds: boolean },
): Importer<Column> {
  const readRoom = roomReader(caller);
  return {
    layout: {
      columns: COLUMNS,
      needs: [['hotel_id', 'key', 'round', 'room_type_id', 'check_in', 'check_out', 'qty']],
    },
    stagedColumns: `${STAGED_ROOM}, key text collate "C", round int, check_in date, check_out date,
      qty int, expires_at timestamptz`,
    read: (row) =>
      isNotHeld(row)
        ? { hotel_id: null }
        : {
            ...readRoom(row),
            key: readId(row, 'key'),
            round: readWholeNumber(row, 'round', 0, MAX_ROUND),
            ...readStay(row, dateOrder),
            expires_at: row.cells.expires_at === '' ? null : readTime(row, 'expires_at'),
          },
    check: (run) => check(run, allowSimilarIds),
    preview: (run) => previewRows(run, PREVIEWED, 'check_in'),
    write: (run) => write(run, holdEvents),
  };
}
