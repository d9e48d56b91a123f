import {
  Detail,
  Empty,
  Facts,
  Heading,
  Loaded,
  money,
  Rows,
  t,
  tagOf,
  timelineFact,
  timeOf,
  useLoad,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { LIVE, ownerOf, progressOf, stateOf } from './cells.tsx';
import { graphql } from './generated/gql.ts';
import type { PaymentDetailQuery } from './generated/graphql.ts';
import { providerName } from './names.ts';
import { REFUND_STATES } from './shared.ts';
import { SettleRefund } from './shared.tsx';

const PAYMENT = graphql(`
  query PaymentDetail($id: ID!) {
    payment(id: $id) { ...PaymentRow tradeId paidAt expiresAt refunds { ...RefundRow } }
  }
`);

function contentOf(payment: NonNullable<PaymentDetailQuery['payment']>): ReactNode {
  return (
    <>
      <Facts
        facts={[
          [t('For', '内容'), payment.subject],
          [t('Reference', '业务单号'), ownerOf(payment)],
          [t('State', '状态'), stateOf(payment)],
          [t('Amount', '金额'), money(payment.amount)],
          [t('Provider', '支付渠道'), providerName(payment.provider)],
          [t("Provider's id", '渠道交易号'), payment.tradeId],
          [t('Opened', '发起时间'), timeOf(payment.createdAt)],
          [t('Paid', '支付时间'), timeOf(payment.paidAt)],
          [t('Payable until', '支付截止时间'), !payment.paidAt && timeOf(payment.expiresAt)],
          ['ID', payment.id],
          timelineFact(payment.id),
        ]}
      />
      <Heading>{t('Refunds', '退款')}</Heading>
      <Rows
        name={t("This payment's refunds", '此支付的退款')}
        rows={payment.refunds}
        empty={t('None of it has been refunded.', '此支付没有退款。')}
        columns={[
          [t('Asked', '申请时间'), (row) => timeOf(row.createdAt)],
          [t('State', '状态'), (row) => tagOf(REFUND_STATES, row.state)],
          [t('Amount', '金额'), (row) => money(row.amount)],
          [t('Result', '结果'), progressOf],
          ['', (row) => <SettleRefund refund={row} />],
        ]}
      />
    </>
  );
}

export function PaymentDetail({ id }: { id: string }): ReactNode {
  return (
    <Detail title={t('Payment', '支付详情')} params={['payment']}>
      <Loaded load={useLoad(PAYMENT, { id }, LIVE)}>
        {({ payment }) =>
          payment ? (
            contentOf(payment)
          ) : (
            <Empty>{t('There is no payment with this id.', '没有此 ID 的支付。')}</Empty>
          )
        }
      </Loaded>
    </Detail>
  );
}
