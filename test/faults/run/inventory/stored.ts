export const NIGHT = `hotel_id || ' ' || date`;

const rounds = (condition: string) => `
  select own.key || '/' || own.round as key, own.hold_id as id, own.check_in::text as "checkIn",
         own.check_out::text as "checkOut", own.qty, own.state = 'REFUSED' as "isRefused"
  from inventory_hold_round as own left join inventory_hold_round as last
    on (last.hotel_id, last.key, last.round + 1) = (own.hotel_id, own.key, own.round)
  where ${condition}`;

export const EFFECTS = {
  entry: `
    select op_id as key, kind, outcome, hotel_id as "hotelId", room_type_id as "roomTypeId",
           date::text, qty, changed, remain
    from inventory_entry where hold_id is null`,
  place: rounds('last.moved is not true'),
  move: rounds('last.moved'),
  confirm: rounds('own.confirmed and (last.moved and last.confirmed) is not true'),
  release: rounds(`own.release_answer is not null and own.state = 'DONE'`),
};

export const LISTS = {
  nights: `select ${NIGHT} as night, total, used, held from inventory_stock`,
  entries: `
    select ${NIGHT} as night, case when kind = 'DEDUCT' then changed else -changed end as rooms,
           hold_id is not null as "isOfHold"
    from inventory_entry`,
  heldNights: `
    select hotel_id || ' ' || (check_in + days) as night, qty as rooms
    from inventory_hold_round, generate_series(0, check_out - check_in - 1) as days
    where state in ('HELD', 'RELEASE_PENDING')`,
};
