import {
  changes,
  Detail,
  Empty,
  explain,
  Facts,
  Heading,
  Loaded,
  labelOf,
  Mention,
  money,
  POLLED,
  Rows,
  Text,
  t,
  tagOf,
  timelineFact,
  timeOf,
  useLoad,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { PAYMENT_STATES, REFUND_STATES } from '../../payments/console/shared.ts';
import { providerName, SettleRefund } from '../../payments/console/shared.tsx';
import { graphql } from './generated/gql.ts';
import type { WholeOrderFragment } from './generated/graphql.ts';
import { CAUSES, CLASSES, ORDER_STATES } from './labels.ts';
import { ORDER_CHANGED } from './lookups.ts';
import { journeyName, runMarks, seatOf } from './names.tsx';
import { OrderActions } from './order-actions.tsx';
import { buyerOf } from './orders.tsx';
import { refundOf } from './refunds.ts';

const ONE = graphql(`
  query OneOrder($id: ID!) { ticketOrder(id: $id) { ...WholeOrder } }
  fragment WholeOrder on TicketOrder {
    id requestId state price buyerReference expiresAt
    run { ...RunName } from { station departsAt departed } to { station }
    tickets { id carriage row letter seatClass price refundedAt passenger { id name } }
    history { at state cause }
    payments { id provider state amount createdAt refunds { id key amount state problem } }
  }
`);

type Props = { order: WholeOrderFragment };

function Tickets({ order }: Props): ReactNode {
  return (
    <Rows
      name={t('Tickets', '车票')}
      rows={order.tickets}
      empty={null}
      columns={[
        [
          t('Passenger', '乘车人'),
          ({ passenger }) =>
            passenger ? (
              <Mention kind="passenger" id={passenger.id}>
                {passenger.name}
              </Mention>
            ) : (
              t('Erased', '已删除')
            ),
        ],
        [t('Seat', '座位'), (row) => seatOf(row, order)],
        [t('Class', '席别'), (row) => labelOf(CLASSES, row.seatClass)],
        [t('Price', '金额'), (row) => money(row.price)],
        [
          t('Its money', '退款状态'),
          (row) => tagOf(REFUND_STATES, refundOf(order, row.id)?.state ?? null),
        ],
      ]}
    />
  );
}

function Payments({ order }: Props): ReactNode {
  return (
    <Rows
      name={t('Its payments', '支付记录')}
      rows={order.payments}
      empty={t('The buyer has not begun to pay.', '购买人尚未发起支付。')}
      columns={[
        [
          t('Opened', '发起时间'),
          (row) => (
            <Mention kind="payment" id={row.id}>
              {timeOf(row.createdAt)}
            </Mention>
          ),
        ],
        [t('Provider', '支付渠道'), (row) => providerName(row.provider)],
        [t('State', '状态'), (row) => tagOf(PAYMENT_STATES, row.state)],
        [t('Amount', '金额'), (row) => money(row.amount)],
        [
          t('Refunds', '退款'),
          (row) =>
            row.refunds.map(({ id, amount, state, problem }) => (
              <div key={id}>
                {money(amount)} {tagOf(REFUND_STATES, state)}
                <Text size="xs" c="dimmed" className="verbatim">
                  {explain(problem)}
                </Text>
                <SettleRefund refund={{ id, amount, state }} />
              </div>
            )),
        ],
      ]}
    />
  );
}

function Body({ order }: Props): ReactNode {
  const { run } = order;
  return (
    <>
      <Facts
        facts={[
          ['ID', order.id],
          [t('Request id', '请求 ID'), order.requestId],
          timelineFact(order.id),
          [t('State', '状态'), tagOf(ORDER_STATES, order.state)],
          [t('Buyer', '购买人'), buyerOf(order)],
          [
            t('Run', '车次'),
            <>
              <Mention kind="run" id={run.id}>
                {run.number}
              </Mention>
              {runMarks(run)}
            </>,
          ],
          [t('Journey', '行程'), journeyName(order.from, order.to)],
          [t('Departs', '发车时间'), timeOf(order.from.departsAt)],
          [t('Price', '金额'), money(order.price)],
          [t('Pay by', '支付截止'), order.state === 'PENDING_PAYMENT' && timeOf(order.expiresAt)],
        ]}
      />
      <OrderActions order={order} />
      <Heading>{t('Tickets', '车票')}</Heading>
      <Tickets order={order} />
      <Heading>{t('Its payments', '支付记录')}</Heading>
      <Payments order={order} />
      <Heading>{t('History', '历史记录')}</Heading>
      <Rows
        name={t('History', '历史记录')}
        rows={order.history}
        empty={null}
        columns={[
          [t('When', '时间'), (row) => timeOf(row.at)],
          [t('What happened', '事件'), (row) => labelOf(CAUSES, row.cause)],
          [t('State', '状态'), (row) => tagOf(ORDER_STATES, row.state)],
        ]}
      />
    </>
  );
}

export function OrderDetail({ id }: { id: string }): ReactNode {
  const load = useLoad(ONE, { id }, { on: [changes(ORDER_CHANGED, { id })], ...POLLED });
  return (
    <Detail title={t('Order', '订单')} params={['order']}>
      <Loaded load={load}>
        {({ ticketOrder: order }) =>
          order ? (
            <Body order={order} />
          ) : (
            <Empty>
              {t('There is no such order: check the link.', '订单不存在，请检查链接。')}
            </Empty>
          )
        }
      </Loaded>
    </Detail>
  );
}
