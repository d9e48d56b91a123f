import { ms } from '../time.ts';

export const NIGHT = `hotel_id || ' ' || date`;

const NAME = `own.key || '/' || own.round`;
const STAY = `own.check_in::text as "checkIn", own.check_out::text as "checkOut", own.qty`;
const ROUNDS = `inventory_hold_round as own left join inventory_hold_round as last
  on (last.hotel_id, last.key, last.round + 1) = (own.hotel_id, own.key, own.round)`;
const ROUND_CAUSE = `coalesce(own.refused_cause, 'TOO_FEW_ROOMS')`;
const ENTRY_CAUSE = `case when outcome = 'REFUSED' then coalesce(cause, 'TOO_FEW_ROOMS') end`;
const MOVED_ROOMS = `case when kind = 'DEDUCT' then changed else -changed end`;

const rounds = (condition: string) => `
  select ${NAME} as key, own.hold_id as id, own.group_id as "groupId", ${STAY},
         own.state = 'REFUSED' as "isRefused", ${ROUND_CAUSE} as cause, own.refused_date::text as date
  from ${ROUNDS} where ${condition}`;

export const EFFECTS = {
  entry: `
    select op_id as key, kind, outcome, hotel_id as "hotelId", room_type_id as "roomTypeId",
           date::text, qty, changed, remain, ${ENTRY_CAUSE} as cause
    from inventory_entry where hold_id is null and outcome <> 'OPENING'`,
  place: rounds('last.moved is not true'),
  move: rounds('last.moved'),
  confirm: rounds('own.confirmed and (last.moved and last.confirmed) is not true'),
  release: rounds(`own.release_answer is not null and own.state = 'DONE'`),
};

export const LISTS = {
  nights: `
    select ${NIGHT} as night, total, used, held, closed, out_of_order as "outOfOrder", overbooking,
           min_nights as "minNights", closed_to_arrival as "closedToArrival",
           closed_to_departure as "closedToDeparture"
    from inventory_stock`,
  // An opening count has the rooms of what a cut-over loaded.
  entries: `
    select ${NIGHT} as night, op_id as key, hold_id is not null as "isOfHold", kind, qty, remain,
           case when loaded and outcome <> 'OPENING' then 0 else ${MOVED_ROOMS} end as rooms,
           case when hold_id is null then 0 else ${MOVED_ROOMS} end as "heldRooms",
           ${ENTRY_CAUSE} as cause
    from inventory_entry order by id`,
  heldNights: `
    select hotel_id || ' ' || (check_in + days) as night, qty as rooms
    from inventory_hold_round, generate_series(0, check_out - check_in - 1) as days
    where state in ('HELD', 'RELEASE_PENDING') and not uncounted`,
  rounds: `
    select ${NAME} as name, own.hotel_id as "hotelId", ${STAY}, own.state,
           own.confirmed as "isConfirmed", own.moved as "wasMoved", own.group_id as "groupId",
           own.group_size as "groupSize",
           case when last.moved then json_build_object(
             'checkIn', last.check_in, 'checkOut', last.check_out, 'qty', last.qty) end as "movedFrom",
           case when own.state = 'REFUSED' then json_build_object(
             'name', coalesce(own.refused_key, own.key) || '/' || own.round,
             'cause', ${ROUND_CAUSE}, 'date', own.refused_date) end as refusal
    from ${ROUNDS}`,
  holdEventRows: `
    select ${ms('created_at')} as at, data from platform_event
    where topic = 'inventory.holds' order by position`,
};
