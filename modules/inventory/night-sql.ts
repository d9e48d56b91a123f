// Pieces of SQL about nights and their entries. restrictions.ts has the same sums in TypeScript.

/** The order in which everything locks nights. */
export const NIGHT_ORDER = 'hotel_id, room_type_id, date';

const RESTRICTIONS = `
  case when closed or out_of_order > 0 or overbooking > 0 or min_nights > 1
         or closed_to_arrival or closed_to_departure or reason is not null
  then json_build_object(
    'closed', closed, 'outOfOrder', out_of_order, 'overbooking', overbooking, 'minNights', min_nights,
    'closedToArrival', closed_to_arrival, 'closedToDeparture', closed_to_departure, 'reason', reason
  ) end`;

export const AS_COUNTS = `total, used, held, ${RESTRICTIONS} as restrictions`;

export const AS_NIGHT = `hotel_id as "hotelId", room_type_id as "roomTypeId", date, ${AS_COUNTS}`;

function capacitySql(prefix: string): string {
  return `greatest(${prefix}total + ${prefix}overbooking - ${prefix}out_of_order, 0)`;
}

/** How many rooms may be used while the night is open. */
export const CAPACITY: string = capacitySql('');

/** What may still be sold. */
export const REMAIN = `case when closed then 0 else greatest(${CAPACITY} - used, 0) end`;

/** Only a change of its limits makes a night oversold, so the first part can use an index. */
export const IS_OVERSOLD = `used_at_change > ${CAPACITY} and used > ${CAPACITY}`;

/** SQL for whether the stored night `night` may be given this total. */
export function mayHaveTotalSql(night: string, total: string): string {
  return `(${total} >= ${night}.total or ${total} + ${night}.overbooking >= ${night}.used)`;
}

/**
 * SQL for the `used_at_change` of the stored night `night` once it has this `used`: rooms freed above
 * its limit may not be sold again. On other nights it stays, as changing it writes to the indexes.
 */
export function usedAtChangeSql(night: string, used: string): string {
  const mark = `${night}.used_at_change`;
  return `case when ${night}.closed or ${mark} > ${capacitySql(`${night}.`)}
          then least(${mark}, ${used}) else ${mark} end`;
}

/** SQL for what an entry adds to its night. */
export const MOVED = `case kind when 'DEDUCT' then changed else -changed end`;
