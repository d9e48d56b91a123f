import {
  type Caller,
  type Comparer,
  type DateOrder,
  type ImportRun,
  quotedId,
  resolveIds,
  ValidationError,
  visibleTenants,
} from '../../../server/index.ts';
import { databaseNow } from '../../../server/public/database.ts';
import { resolveRooms } from '../files/rooms.ts';
import { hotelsIn } from '../hold-search.ts';
import { bookingReader, type Column, layoutOf, STAGED_BOOKING } from './bookings.ts';
import { compareTables } from './compare-sql.ts';
import { type Finding, type Findings, readFindings, type Scope } from './findings.ts';
import { readHolds } from './holds-sql.ts';
import type { ReconcileOptions } from './kind.ts';
import { warn } from './warnings.ts';

const NO_HOTEL = 'The file has no booking, and so names no hotel: give --hotel-id or --all-hotels.';

/** A mistyped hotel would have neither holds nor rows, and so reconcile clean. */
async function requireKnown(run: ImportRun, hotelId: string): Promise<void> {
  const found = await run.count(
    `((select from inventory_stock where hotel_id = $1 limit 1)
      union all (select from inventory_hold_round where hotel_id = $1 limit 1)) as found`,
    [hotelId],
  );
  if (found === 0) throw ValidationError.at('hotelId', 'must be a hotel that has stock or holds');
}

/** Makes the table `hotel`, and takes the rows of other hotels out of `staged`. Gives their number. */
async function chooseHotels(run: ImportRun, options: ReconcileOptions): Promise<number> {
  const { hotelId, allHotels, allowSimilarIds } = options;
  const { transaction, caller } = run;
  if (hotelId) await requireKnown(run, hotelId);
  const { hotels } = await resolveRooms(run, { allowSimilarIds, refusesSimilar: true });
  const [unknown] = hotels;
  if (unknown) {
    run.warnings.push(
      `Hotels that have no stock: ${hotels.length}, such as ${quotedId(unknown.hotelId)}.`,
    );
  }
  const others = 'staged where hotel_id is distinct from $1';
  const otherRows = hotelId ? await run.count(others, [hotelId]) : 0;
  if (otherRows > 0) await transaction.query(`delete from ${others}`, [hotelId]);
  const all =
    allHotels && (caller.tenantIds ?? (await hotelsIn(transaction.em, 'inventory_hold_round')));
  await transaction.query('create temporary table hotel (hotel_id text collate "C")');
  await transaction.query(
    `insert into hotel select hotel_id from staged
     union select value collate "C" from json_array_elements_text($1::text::json)`,
    [JSON.stringify(hotelId ? [hotelId] : all || [])],
  );
  await transaction.query('analyze hotel');
  return otherRows;
}

/** A damaged key would show a good hold as having no booking, and somebody would release it. */
async function resolveKeys(run: ImportRun, allowSimilarIds: boolean): Promise<void> {
  await run.transaction.query('create index on hold (hotel_id, key)');
  await resolveIds(
    run,
    {
      name: 'key',
      noun: 'key',
      scope: 'hotel_id',
      rowsWith: (key, hotelId) => `hold where hotel_id = ${hotelId} and key = ${key}`,
      stored: (hotelIds) =>
        run.transaction.query(
          `select hotel_id as scope, key as id from hold
           where hotel_id in (select json_array_elements_text($1::text::json))`,
          [JSON.stringify(hotelIds)],
        ),
    },
    { allowSimilarIds },
  );
}

function scopeOf({ asOf, firstDate, lastDate, hotelId, allHotels }: ReconcileOptions): Scope {
  if (hotelId && allHotels) throw ValidationError.at('allHotels', 'must not be given with a hotel');
  // Guests who leave on the day of the list may be in it or not, and hold no further night.
  const first = firstDate ?? asOf.slice(0, 10);
  if (lastDate && lastDate < first) {
    throw ValidationError.at('lastDate', `must not be before the first night, ${first}`);
  }
  return { asOf: new Date(asOf), firstDate: first, lastDate: lastDate ?? null };
}

/** Compares an order system's live bookings with the holds. */
export function reconciler(
  options: ReconcileOptions & { dateOrder?: DateOrder | undefined },
  caller: Caller,
): Comparer<Column, Findings & Scope, Finding> {
  visibleTenants(caller, options.hotelId);
  const scope = scopeOf(options);
  return {
    layout: layoutOf(options),
    stagedColumns: STAGED_BOOKING,
    refusalIfEmpty: options.hotelId || options.allHotels ? null : NO_HOTEL,
    read: bookingReader(options, caller),
    async compare(run) {
      if (scope.asOf > (await databaseNow(run.transaction.em))) {
        throw ValidationError.at('asOf', 'must not be in the future: check its zone');
      }
      const otherHotelRows = await chooseHotels(run, options);
      await readHolds(run, scope);
      await resolveKeys(run, options.allowSimilarIds);
      await compareTables(run, scope);
      const found = await readFindings(run);
      const counts = {
        hotels: await run.count('hotel'),
        matched: await run.count(`pair where kind = 'MATCHED'`),
        ...found.counts,
        passedOver: await run.count(
          `(select distinct hotel_id, key from pair where kind = 'PASSED_OVER') as changed`,
        ),
        outsideWindow: await run.count(`pair where kind = 'OUTSIDE_WINDOW'`),
        cancelledRows: await run.count('staged where not is_live'),
        otherHotelRows,
      };
      await warn(run, otherHotelRows);
      return { ...found, counts, details: { ...scope, ...found.details } };
    },
  };
}
