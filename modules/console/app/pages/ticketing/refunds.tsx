import type { ReactNode } from 'react';
import { POLLED, useLoad } from '../../api/use-load.ts';
import { graphql } from '../../generated/gql.ts';
import { oneOf, useParams } from '../../ui/address.ts';
import { ChoiceFilter, Filters, TimeFilters } from '../../ui/filters.tsx';
import { t } from '../../ui/language.ts';
import { List } from '../../ui/rows.tsx';
import { instantOf, money, optionsOf, tagOf, timeOf } from '../../ui/values.tsx';
import { REFUND_STATES } from './labels.ts';

const REFUNDS = graphql(`
  query Refunds($filter: PaymentRefundFilter, $after: String) {
    page: paymentRefunds(filter: $filter, first: 50, after: $after) {
      nodes { id createdAt state amount attemptCount problem payment { subject } }
      pageInfo { ...More }
    }
  }
`);

export function Refunds(): ReactNode {
  const { state, from, to, after } = useParams();
  const chosen = oneOf(REFUND_STATES, state);
  const filter = { states: chosen && [chosen], from: instantOf(from), to: instantOf(to) };
  return (
    <>
      <Filters>
        <ChoiceFilter name="state" label={t('State', '状态')} options={optionsOf(REFUND_STATES)} />
        <TimeFilters />
      </Filters>
      <List
        name={t('Refunds', '退款')}
        load={useLoad(REFUNDS, { filter, after }, POLLED)}
        empty={t(
          'No refund matches. Clear the filters, or refund a paid order with ticketOrderRefund.',
          '没有符合条件的退款。请清除筛选，或用 ticketOrderRefund 退票。',
        )}
        columns={[
          [t('Asked', '申请时间'), (row) => timeOf(row.createdAt)],
          [t('For', '内容'), (row) => row.payment.subject],
          [t('State', '状态'), (row) => tagOf(REFUND_STATES, row.state)],
          [t('Amount', '金额'), (row) => money(row.amount)],
          [t('Attempts', '尝试次数'), (row) => row.attemptCount],
          [t('Problem', '问题'), (row) => row.problem],
        ]}
      />
    </>
  );
}
