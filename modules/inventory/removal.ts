import {
  audit,
  type Caller,
  ConflictError,
  calendarDate,
  Fault,
  oneLine,
  parse,
  type Transaction,
  z,
} from '../../server/index.ts';
import { withShortLocks } from '../../server/public/database.ts';
import type { Night, NightName } from './book.ts';
import { publishChanges, type StockChanges } from './changes.ts';
import { ifPartsAreValid, MAX_NIGHTS_SET } from './inputs.ts';
import { AS_NIGHT, NIGHT_ORDER } from './night-sql.ts';
import { restrictionsAsRanges } from './restrict-audit.ts';
import { asRanges } from './totals.ts';

const removal = z
  .object({
    hotelId: oneLine(),
    roomTypeId: oneLine().nullish(),
    from: calendarDate.nullish(),
    to: calendarDate.nullish(),
  })
  .refine(({ from, to }) => !from || !to || from <= to, {
    ...ifPartsAreValid,
    path: ['to'],
    message: 'must not be before from',
  });
type Removal = z.output<typeof removal>;

const NIGHTS = `json_to_recordset($2::text::json) as night("roomTypeId" text, date date)`;

async function findNights(
  transaction: Transaction,
  { hotelId, roomTypeId, from, to }: Removal,
  locking: '' | 'for update',
): Promise<Night[]> {
  const nights = await transaction.query<Night>(
    `select ${AS_NIGHT} from inventory_stock
     where hotel_id = $1 ${roomTypeId ? 'and room_type_id = $4' : ''}
       and date between $2::text::date and $3::text::date
     order by ${NIGHT_ORDER} limit ${MAX_NIGHTS_SET + 1} ${locking}`,
    [hotelId, from ?? '-infinity', to ?? 'infinity', ...(roomTypeId ? [roomTypeId] : [])],
  );
  if (nights.length <= MAX_NIGHTS_SET) return nights;
  throw new Fault(
    'LIMIT_EXCEEDED',
    `At most ${MAX_NIGHTS_SET} nights can be removed at a time: name a room type, or a shorter range.`,
  );
}

function refuseSold(hotelId: string, night: Omit<NightName, 'hotelId'> | undefined): void {
  if (!night) return;
  throw new ConflictError(
    `Room type ${night.roomTypeId} of hotel ${hotelId} has ledger entries on ${night.date}, so it ` +
      'cannot be removed: close it, or choose other nights. No night was removed.',
  );
}

/** An entry that moved no rooms does not count: a night with no stock has those too. */
async function refuseEntries(
  transaction: Transaction,
  hotelId: string,
  nights: string,
): Promise<void> {
  const [entry] = await transaction.query<NightName>(
    `select entry.* from (
       select date, array_agg("roomTypeId") as room_types from ${NIGHTS} group by date order by date
     ) as wanted cross join lateral (
       select room_type_id as "roomTypeId", date from inventory_entry
       where hotel_id = $1 and date = wanted.date and room_type_id = any(room_types) and changed > 0 limit 1
     ) as entry limit 1`,
    [hotelId, nights],
  );
  refuseSold(hotelId, entry);
}

/** They get their entries only when the cut-over is complete. */
async function refuseLoadedHolds(
  transaction: Transaction,
  hotelId: string,
  nights: string,
): Promise<void> {
  const [held] = await transaction.query<NightName>(
    `select room_type_id as "roomTypeId", check_in + index as date
     from inventory_hold_round, generate_series(0, check_out - check_in - 1) as index
     where hotel_id = $1 and uncounted and (room_type_id, check_in + index) in (select * from ${NIGHTS})
     limit 1`,
    [hotelId, nights],
  );
  if (!held) return;
  throw new ConflictError(
    `The cut-over of hotel ${hotelId} has loaded a hold of room type ${held.roomTypeId} on ` +
      `${held.date}: restart or cancel it first. No night was removed.`,
  );
}

async function deleteNights(transaction: Transaction, terms: Removal): Promise<Night[]> {
  const { hotelId } = terms;
  // A load writes entries and holds without locking their nights, but it does lock this row.
  const [cutover] = await transaction.query<{ state: string }>(
    'select state from inventory_cutover where hotel_id = $1 for share',
    [hotelId],
  );
  // A sale keeps its night locked until its entry is committed, so the checks below see it.
  const nights = await findNights(transaction, terms, 'for update');
  const json = JSON.stringify(nights, ['roomTypeId', 'date']);
  await refuseEntries(transaction, hotelId, json);
  if (cutover?.state === 'LOADING') await refuseLoadedHolds(transaction, hotelId, json);
  await transaction.query(
    `delete from inventory_stock where hotel_id = $1 and (room_type_id, date) in (select * from ${NIGHTS})`,
    [hotelId, json],
  );
  return nights;
}

/** Removes nights on which no room was ever taken, all or none, and returns their number. */
export async function removeStock(
  transaction: Transaction,
  caller: Caller,
  changes: StockChanges,
  input: Removal,
): Promise<number> {
  const terms = parse(removal, input);
  const { hotelId } = terms;
  // Without locks, so that a slip of the hand holds up no sale of a busy hotel.
  refuseSold(
    hotelId,
    (await findNights(transaction, terms, '')).find(({ used }) => used > 0),
  );
  const nights = await withShortLocks(transaction, () => deleteNights(transaction, terms));
  if (nights.length === 0) return 0;
  const emptied = nights.map(
    (night): Night => ({ ...night, total: 0, held: 0, restrictions: null }),
  );
  await publishChanges(changes, transaction, emptied);
  await audit(transaction, caller, {
    action: 'stockRemove',
    target: hotelId,
    tenantId: hotelId,
    before: { ranges: asRanges(nights), restrictions: restrictionsAsRanges(nights) },
    after: null,
  });
  return nights.length;
}
