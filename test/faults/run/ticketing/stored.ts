import { ms } from '../time.ts';

const CLOSES = `
  select id, step from ticketing_order, jsonb_array_elements(history) as step
  where step ->> 'state' = 'CLOSED'`;

export const EFFECTS = {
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

export const LISTS = {
  tickets: `
    select order_id as "orderId", run_id as "runId", seat_class || ' ' || seat as seat, ticket.price,
           array(select generate_series(from_stop, to_stop - 1)) as legs,
           ${ms(`coalesce(refunded_at, (step ->> 'at')::timestamptz)`)} as "freedAt"
    from ticketing_ticket as ticket join ticketing_order as sale on sale.id = order_id
    left join (${CLOSES}) as closes on closes.id = order_id`,
  soldLegs: `select run_id as "runId", seat_class || ' ' || seat as seat, leg from ticketing_seat_leg`,
  payments: 'select id, reference as "orderId", state, amount from payments_payment',
  refunds: `
    select id, payment_id as "paymentId", state, amount, key = '_unwanted' as "isUnwanted"
    from payments_refund`,
};
