import {
  ExportButton,
  Filters,
  Link,
  List,
  labelOf,
  t,
  tagOf,
  timeOf,
  useLoad,
  useParams,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { AcknowledgeAll } from './acknowledge.tsx';
import { BulkActions } from './bulk.tsx';
import { acknowledgementOf, channelOf, stateOf } from './cells.tsx';
import { live } from './feed.ts';
import { graphql } from './generated/gql.ts';
import { tenantNameOf } from './kinds.ts';
import { ORIGINS, REASONS, SEVERITIES } from './labels.ts';
import { FilterFields, filterOf, LinkedFilters, StateCounts } from './outbox-filters.tsx';
import { Summary } from './summary.tsx';
import { opening } from './views.ts';

const OUTBOX = graphql(`
  query Outbox($filter: NotificationFilter, $after: String) {
    page: notifications(filter: $filter, first: 50, after: $after) {
      nodes {
        id tenantId tenantName subject severity origin state channel reason attemptCount createdAt
        acknowledgedBy escalatedAfterSeconds summary { id } silence { id reason isPartial }
      }
      totalCount totalCountIsExact pageInfo { ...More }
    }
  }
`);

export function Outbox(): ReactNode {
  const params = useParams();
  const filter = filterOf(params);
  const { states, severities, acknowledged, ...others } = filter;
  const load = useLoad(OUTBOX, { filter, after: params.after }, live(params.tenant));
  const actions = (
    <>
      <ExportButton
        name="notifications"
        needs="VIEWER"
        options={{
          ...others,
          state: states?.join(),
          severity: severities?.join(),
          acknowledged: acknowledged?.toString(),
        }}
      />
      <AcknowledgeAll filter={filter} />
      <BulkActions filter={filter} />
    </>
  );
  return (
    <>
      {params.summary && <Summary id={params.summary} />}
      <StateCounts filter={filter} />
      <Filters end={actions}>
        <FilterFields />
      </Filters>
      <LinkedFilters />
      <List
        name={t('Outbox', '发件箱')}
        load={load}
        empty={t(
          'No notification matches. Clear the filters, or add a channel and send it a test.',
          '没有符合条件的通知。请清除筛选，或添加渠道并发送测试。',
        )}
        columns={[
          [
            t('Subject', '主题'),
            (row) => <Link opens={opening(row)}>{row.subject || row.id}</Link>,
          ],
          [t('Severity', '级别'), (row) => tagOf(SEVERITIES, row.severity)],
          [t('State', '状态'), stateOf],
          [t('Acknowledged', '确认人'), acknowledgementOf],
          [t('Tenant', '租户'), tenantNameOf],
          [t('Channel', '渠道'), channelOf],
          [
            t('Reason or origin', '原因或来源'),
            (row) => (row.reason ? labelOf(REASONS, row.reason) : labelOf(ORIGINS, row.origin)),
          ],
          [t('Attempts', '尝试次数'), (row) => row.attemptCount],
          [t('Reported', '上报时间'), (row) => timeOf(row.createdAt)],
        ]}
      />
    </>
  );
}
