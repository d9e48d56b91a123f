import {
  type Caller,
  type DateOrder,
  type Importer,
  type ImportRun,
  readDate,
  readWholeNumber,
} from '../../../server/index.ts';
import type { Night } from '../book.ts';
import { publishChanges, type StockChanges } from '../changes.ts';
import {
  NIGHT_COLUMNS,
  NIGHT_IN_WORDS,
  ROOM_COLUMNS,
  roomReader,
  STAGED_ROOM,
  TOTAL_NAMES,
} from '../files/columns.ts';
import { previewNights } from '../files/preview.ts';
import { admitRooms } from '../files/rooms.ts';
import { MAX_TOTAL } from '../inputs.ts';
import { AS_NIGHT, MOVED, NIGHT_ORDER, REMAIN } from '../night-sql.ts';
import { findHotels, recount, refuseAfterCompletion } from './load.ts';
import { openingByNight } from './loaded-sql.ts';

const COLUMNS = {
  ...ROOM_COLUMNS,
  date: NIGHT_COLUMNS.date,
  used: [
    'used_rooms',
    'used_stock',
    'sold',
    '已用',
    '已用数量',
    '已用库存',
    '已售',
    '已售数量',
    '占用',
    '占用数量',
    '已售房数',
    '已售间数',
    '已订',
    '已订数量',
    'rooms_sold',
  ],
  total: TOTAL_NAMES,
};

async function findChanges(run: ImportRun): Promise<void> {
  // No operation runs during a load, but a total may be set.
  if (!run.dryRun) {
    await run.count(
      `(select from inventory_stock
        where hotel_id in (select hotel_id from hotel where state = 'LOADING')
          and (${NIGHT_ORDER}) in (select ${NIGHT_ORDER} from staged)
        order by ${NIGHT_ORDER} for no key update) as locked`,
    );
  }
  await run.derive(
    'opening',
    openingByNight('inventory_entry', 'hotel_id in (select hotel_id from hotel)'),
    NIGHT_ORDER,
  );
  // Totals move on after a completed cut-over, and a repeat of its file must leave them be.
  await run.derive(
    'changing',
    `select night.line, ${NIGHT_ORDER}, delta, stock.total as old_total, stock.used as old_used,
            coalesce(night.total, stock.total) as total, coalesce(stock.used, 0) + delta as used,
            coalesce(stock.held, 0) as held, coalesce(stock.overbooking, 0) as overbooking,
            stock.used > coalesce(opened, 0) as has_own
     from (select ${NIGHT_ORDER}, min(line) as line, min(used) as used, min(total) as total
           from staged group by ${NIGHT_ORDER}) as night
     join hotel using (hotel_id)
     left join opening using (${NIGHT_ORDER})
     left join inventory_stock as stock using (${NIGHT_ORDER}),
       lateral (select night.used - coalesce(opened, 0)) as change(delta)
     where delta <> 0 or (state is distinct from 'COMPLETE' and night.total <> coalesce(stock.total, -1))`,
    NIGHT_ORDER,
  );
}

async function check(run: ImportRun, allowSimilarIds: boolean): Promise<Record<string, number>> {
  await admitRooms(run, allowSimilarIds);
  await findHotels(run);
  await run.refuse(
    'invalid',
    `select max(line) as line, format('%s has other counts in this file, from line %s on: keep one',
       ${NIGHT_IN_WORDS}, min(line)) as cause
     from staged group by ${NIGHT_ORDER} having min(used) <> max(used) or min(total) <> max(total)`,
  );
  await findChanges(run);
  await refuseAfterCompletion(run);
  await run.refuse(
    'conflict',
    `select changing.line, ${NIGHT_IN_WORDS} || case
       when total is null then ' has no total: import the calendar first, or add a column total'
       when used < held then format(' would have %s used, and its holds have %s', used, held)
       else format(' would have %s used, and has a total of %s', used, total) end as cause
     from changing join hotel using (hotel_id)
     where state is distinct from 'COMPLETE' and (total is null or used not between held and total + overbooking)`,
  );
  const sold = await run.count('changing where has_own');
  if (sold > 0) {
    run.warnings.push(`Nights that Ballast has sold already, whose counts come on top: ${sold}.`);
  }
  const left = await run.count(
    `opening left join staged using (${NIGHT_ORDER}) where opened > 0 and line is null`,
  );
  if (left > 0) {
    run.warnings.push(`Nights that keep their count from an earlier file: ${left}.`);
  }
  return { changed: await run.count('changing') };
}

/** Each count is an entry of the ledger, and a later file posts its difference. */
async function write(run: ImportRun, changes: StockChanges): Promise<void> {
  const { transaction } = run;
  await run.inChunks('changing', async (chunk) => {
    const nights = await transaction.query<Night>(
      `with written as (
         insert into inventory_stock (${NIGHT_ORDER}, total, used, held, used_at_change)
         select ${NIGHT_ORDER}, total, used, held, used from ${chunk}
         on conflict (${NIGHT_ORDER}) do update
           set total = excluded.total, used = excluded.used, used_at_change = excluded.used
         returning *
       ), entries as (
         insert into inventory_entry
           (op_id, op_scope, kind, outcome, ${NIGHT_ORDER}, qty, changed, remain, caller)
         select 'opening-' || gen_random_uuid(), hotel_id,
                case when delta > 0 then 'DEDUCT' else 'RELEASE' end, 'OPENING', ${NIGHT_ORDER},
                abs(delta), abs(delta), ${REMAIN}, $1
         from written join (select ${NIGHT_ORDER}, delta from ${chunk}) as change using (${NIGHT_ORDER})
         where delta <> 0
       )
       select ${AS_NIGHT} from written`,
      [run.caller.actor],
    );
    await publishChanges(changes, transaction, nights);
  });
  const rooms = `select coalesce(sum(${MOVED}), 0) from inventory_entry where outcome = 'OPENING'`;
  await recount(run, 'cutoverCounts', 'opening_rooms', rooms);
}

export function countsImporter(
  caller: Caller,
  { dateOrder, allowSimilarIds }: { dateOrder?: DateOrder; allowSimilarIds: boolean },
  changes: StockChanges,
): Importer<keyof typeof COLUMNS> {
  const readRoom = roomReader(caller);
  return {
    layout: {
      columns: COLUMNS,
      needs: [['hotel_id', 'room_type_id', 'date', 'used']],
      wide: { date: 'date', value: 'used' },
    },
    stagedColumns: `${STAGED_ROOM}, date date, used int, total int`,
    read: (row) => ({
      ...readRoom(row),
      date: readDate(row, 'date', dateOrder),
      used: readWholeNumber(row, 'used', 0, MAX_TOTAL),
      total: row.cells.total === '' ? null : readWholeNumber(row, 'total', 0, MAX_TOTAL),
    }),
    check: (run) => check(run, allowSimilarIds),
    preview: (run) =>
      previewNights(run, {
        oldTotal: 'old_total',
        total: 'total',
        oldUsed: 'old_used',
        used: 'used',
      }),
    write: (run) => write(run, changes),
  };
}
