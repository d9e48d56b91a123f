import {
  Detail,
  Empty,
  Facts,
  Group,
  Heading,
  Link,
  Loaded,
  may,
  minutesAgo,
  onOrOff,
  PageOfRows,
  query,
  t,
  timeOf,
  useParams,
  useRead,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { limitOf } from '../figures/pace.tsx';
import { statsColumns } from '../figures/stats-columns.tsx';
import { graphql } from '../generated/gql.ts';
import type { CarrierDetailQuery } from '../generated/graphql.ts';
import { modeOf } from '../groups/detail.tsx';
import { QuotaShortages, quotasCell } from '../quotas/usage.tsx';
import { chartView, groupView } from '../views.ts';
import { CarrierActions } from './actions.tsx';
import { circuitOf, followCircuits, ProbeAction } from './circuit.tsx';
import { strategyName } from './protocol-fields.tsx';
import type { Carrier } from './values.ts';

const DETAIL = graphql(`
  query CarrierDetail($id: ID!, $isAdmin: Boolean!, $from: DateTime!, $to: DateTime!, $after: String) {
    carrier(id: $id) { ...CarrierRow }
    pace: carrier(id: $id) { defaultLimit { maxQps qpsInForce closedUntil } }
    stats: carrierStats(carrierId: $id, from: $from, to: $to) { ...StatsRow }
    groups: limitGroups(filter: { carrierId: $id }, first: 20, after: $after) {
      nodes { ...GroupRow }
      totalCount totalCountIsExact pageInfo { ...More }
    }
  }
`);

export function addressOf({ baseUrl }: Carrier): string {
  return baseUrl ?? t('None: it only gives permits', '无，仅发放调用许可');
}

function Body({ carrier, pace, stats, groups }: CarrierDetailQuery): ReactNode {
  if (!carrier) {
    return (
      <Empty>{t('This carrier does not exist, or was deleted.', '此运营商不存在或已删除。')}</Empty>
    );
  }
  const isAdmin = may('ADMIN');
  const tab = (name: string, label: string): ReactNode => (
    <Link to={{ page: 'gateway', tab: name, carrier: carrier.id }}>{label}</Link>
  );
  return (
    <>
      <Facts
        facts={[
          [t('Code', '编码'), carrier.code],
          [t('State', '状态'), onOrOff(carrier.enabled)],
          [t('Circuit', '熔断状态'), circuitOf(carrier)],
          [t('Base URL', '接口地址'), isAdmin && addressOf(carrier)],
          [t('Protocol', '协议'), isAdmin && strategyName(carrier.protocol?.strategy)],
          [t('Ready-made protocol', '预置协议'), carrier.protocol?.preset],
          [t('Stored secrets', '已保存的密钥'), carrier.protocol?.secretNames.join(', ')],
          [t('May be sent twice', '可重复发送的操作'), carrier.safeOperations.join(', ')],
          [t('Default limit (QPS)', '默认限额（QPS）'), pace && limitOf(pace.defaultLimit)],
          [t('Time zone', '时区'), carrier.timeZone],
          [t('Billing day', '账单日'), carrier.billingDay],
          [t('Added', '添加时间'), timeOf(carrier.createdAt)],
        ]}
      />
      <Group gap="sm" fz="sm">
        <CarrierActions carrier={carrier} />
        <ProbeAction carrier={carrier} />
        {may('OPERATOR') && tab('try', t('Try its protocol', '试调协议'))}
        {tab('live', t('Live', '实时'))}
        {tab('trends', t('Trends', '趋势'))}
        {tab('groups', t('Limit groups', '限流分组'))}
      </Group>
      <QuotaShortages carrierId={carrier.id} />
      <Heading>{t('The last 15 minutes', '最近 15 分钟')}</Heading>
      <Facts facts={statsColumns().map(([name, cell]) => [name, cell(stats)])} />
      <Heading>{t('Its limit groups', '限流分组')}</Heading>
      <PageOfRows
        name={t('Its limit groups', '该运营商的限流分组')}
        page={groups}
        cursor="afterGroup"
        empty={
          <Link to={chartView(carrier.id)}>
            {t('All its operations share the default limit.', '所有操作共用默认限额。')}
          </Link>
        }
        columns={[
          [t('Name', '名称'), (row) => <Link to={groupView(row.id)}>{row.name}</Link>],
          ['QPS', limitOf],
          [t('Quotas', '配额'), quotasCell],
          [t('Operations', '适用操作'), (row) => row.operations.join(', ')],
          [t('Mode', '模式'), modeOf],
          [t('State', '状态'), (row) => onOrOff(row.enabled)],
        ]}
      />
    </>
  );
}

export function CarrierDetail({ id }: { id: string }): ReactNode {
  const variables = { id, isAdmin: may('ADMIN'), after: useParams().afterGroup };
  const load = useRead(
    variables,
    () => query(DETAIL, { ...variables, from: minutesAgo(15), to: minutesAgo(0) }),
    followCircuits(),
  );
  return (
    <Detail
      title={load.data?.carrier?.name ?? t('Carrier', '运营商')}
      params={['open', 'afterGroup']}
    >
      <Loaded load={load}>{(data) => <Body {...data} />}</Loaded>
    </Detail>
  );
}
