import type { EffectKind, Stored } from './history.ts';

const ms = (time: string) => `(extract(epoch from ${time}) * 1000)::float8`;
const NIGHT = `hotel_id || ' ' || date`;
const NOTIFICATION_KEY = `case when origin = 'FAILURE' then record_id else id::text end`;

const rounds = (condition: string) => `
  select own.key || '/' || own.round as key, own.hold_id as id, own.check_in::text as "checkIn",
         own.check_out::text as "checkOut", own.qty, own.state = 'REFUSED' as "isRefused"
  from inventory_hold_round as own left join inventory_hold_round as last
    on (last.hotel_id, last.key, last.round + 1) = (own.hotel_id, own.key, own.round)
  where ${condition}`;

const CLOSES = `
  select id, step from ticketing_order, jsonb_array_elements(history) as step
  where step ->> 'state' = 'CLOSED'`;

/** Each gives a `key`, perhaps `isOwn`, and the facts that clients can be told. */
export const EFFECTS: Record<Exclude<EffectKind, 'call'>, string> = {
  entry: `
    select op_id as key, kind, outcome, hotel_id as "hotelId", room_type_id as "roomTypeId",
           date::text, qty, changed, remain
    from inventory_entry where hold_id is null`,
  place: rounds('last.moved is not true'),
  move: rounds('last.moved'),
  confirm: rounds('own.confirmed and (last.moved and last.confirmed) is not true'),
  release: rounds(`own.release_answer is not null and own.state = 'DONE'`),
  notification: `
    select record_id as key, id, channel, content from notifications_notification
    where origin = 'FAILURE'`,
  rule: `
    select keyword as key, id::text, category
    from error_classification_rule where keyword like 'keyword %'`,
  switch: `
    select coalesce(request.request_id, bulk.request_id || '/' || iccid) as key, request.id,
           bulk_id as "bulkId", iccid, request.action
    from stop_resume_request as request left join stop_resume_bulk as bulk on bulk.id = bulk_id
    where request.scene is distinct from 'recheck'`,
  switchReport: `
    select report_id as key, id, action, outcome from stop_resume_record where report_id is not null`,
  passenger: 'select username as key, id from passengers_passenger',
  run: 'select number as key, id from ticketing_run',
  order: `
    select request_id as key, id, price, (
      select json_agg(json_build_object('id', id, 'passengerId', passenger_id, 'carriage', carriage,
        'row', "row", 'letter', letter, 'price', price) order by position)
      from ticketing_ticket where order_id = sale.id) as tickets
    from ticketing_order as sale`,
  payment: 'select reference as key, id, amount from payments_payment',
  close: `select id as key, step ->> 'cause' = 'TIMED_OUT' as "isOwn" from (${CLOSES}) as closes`,
  refund: `
    select reference as key, refund.amount
    from payments_refund as refund join payments_payment as payment on payment.id = payment_id
    where refund.key <> '_unwanted'`,
};

export const LISTS: Record<Exclude<keyof Stored, 'effects' | 'feeds'>, string> = {
  nights: `select ${NIGHT} as night, total, used, held from inventory_stock`,
  entries: `
    select ${NIGHT} as night, case when kind = 'DEDUCT' then changed else -changed end as rooms,
           hold_id is not null as "isOfHold"
    from inventory_entry`,
  heldNights: `
    select hotel_id || ' ' || (check_in + days) as night, qty as rooms
    from inventory_hold_round, generate_series(0, check_out - check_in - 1) as days
    where state in ('HELD', 'RELEASE_PENDING')`,
  notifications: `select ${NOTIFICATION_KEY} as key, state from notifications_notification`,
  cards: 'select iccid, state from stop_resume_card',
  switchRequests: `
    select id, iccid, action, state, scene is not distinct from 'recheck' as "isRecheck",
           attempt_count as "attemptCount", resend_count as "resendCount",
           ${ms('created_at')} as "createdAt", coalesce(outcomes, '{}') as outcomes
    from stop_resume_request left join (
      select switch_request_id as id, array_agg(outcome order by attempt) as outcomes
      from stop_resume_record group by 1) as records using (id)
    order by rank`,
  tickets: `
    select order_id as "orderId", run_id as "runId", seat_class || ' ' || seat as seat, ticket.price,
           array(select generate_series(from_stop, to_stop - 1)) as legs,
           ${ms(`coalesce(refunded_at, (step ->> 'at')::timestamptz)`)} as "freedAt"
    from ticketing_ticket as ticket join ticketing_order as sale on sale.id = order_id
    left join (${CLOSES}) as closes on closes.id = order_id`,
  soldLegs: `select run_id as "runId", seat_class || ' ' || seat as seat, leg from ticketing_seat_leg`,
  payments: 'select id, reference as "orderId", state, amount from payments_payment',
  refunds: 'select id, payment_id as "paymentId", state, amount from payments_refund',
};

/** By topic: the things that its events are about. */
export const STATES = {
  'notifications.state': 'select id, state from notifications_notification',
  'stop-resume.request': 'select id, state from stop_resume_request',
  'stop-resume.card': 'select iccid as id, state from stop_resume_card',
  'ticketing.order': 'select id, state from ticketing_order',
  'inventory.stock': `select ${NIGHT} as id, used || ' ' || held as state from inventory_stock`,
};

export const POSITIONS = `
  select position::float8 from platform_event where topic = $1 and position > $2 order by position`;

/** The work that Ballast has still to do by itself. */
export const UNFINISHED = `
  select what, count(*)::int from (
    select 'holds to free' as what from inventory_hold_round where pending_from is not null
    union all select 'notifications to send' from notifications_notification
      where state in ('READY', 'CLAIMED', 'SENDING', 'RETRY_WAIT')
    union all select 'switches to finish' from stop_resume_request
      where state in ('QUEUED', 'RUNNING', 'UNCONFIRMED')
    union all select 'cards to check again' from stop_resume_card where recheck_at is not null
    union all select 'orders to close' from ticketing_order where state = 'PENDING_PAYMENT'
    union all select 'payments to settle' from payments_payment
      where state in ('OPEN', 'ABANDONED') or (state = 'PAID' and verdict is null)
    union all select 'refunds to make' from payments_refund where state in ('OWED', 'DOUBTFUL')
    union all select 'events to number' from platform_pending_event
  ) as unfinished group by what`;
