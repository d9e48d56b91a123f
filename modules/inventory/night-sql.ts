// Pieces of SQL about nights and their entries.

/** The order in which everything locks nights. */
export const NIGHT_ORDER = 'hotel_id, room_type_id, date';

export const AS_NIGHT = `hotel_id as "hotelId", room_type_id as "roomTypeId", date, total, used, held`;

/** SQL for what an entry adds to its night. */
export const MOVED = `case kind when 'DEDUCT' then changed else -changed end`;
