import {
  explain,
  figure,
  Heading,
  Link,
  POLLED,
  Rows,
  Tag,
  Text,
  t,
  timeOf,
  useLoad,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { ProbeAction } from '../carriers/circuit.tsx';
import { graphql } from '../generated/gql.ts';
import type { QuotaRowFragment as Quota } from '../generated/graphql.ts';
import { carrierView, groupView } from '../views.ts';
import { sizeOf } from './labels.ts';

graphql(`
  fragment QuotaRow on Quota {
    period maxCalls reservedCalls usedCalls remainingCalls remainingNormalCalls isLow resetsAt timeZone
  }
`);
const SHORT = graphql(`
  query QuotaShortages {
    lowQuotas { ...QuotaRow group { id name carrier { id name } } }
    quotaRefusals { carrier { id name enabled } group { id name } message waitsUntil }
  }
`);

function leftOf({ remainingCalls, remainingNormalCalls, isLow }: Quota): ReactNode {
  const left = figure(remainingCalls);
  if (remainingCalls === 0) return <Tag tone="bad">{t('Used up', '已用尽')}</Tag>;
  if (remainingNormalCalls === 0)
    return <Tag tone="bad">{t(`Only ${left} reserved left`, `仅剩预留 ${left} 次`)}</Tag>;
  return <Tag tone={isLow ? 'warn' : 'good'}>{t(`${left} left`, `剩余 ${left} 次`)}</Tag>;
}

/** For a cell of a list of groups. */
export function quotasCell({ quotas }: { quotas: Quota[] }): ReactNode {
  return quotas.map((quota) => (
    <div key={quota.period}>
      {leftOf(quota)}{' '}
      <Text span size="xs" c="dimmed">
        {sizeOf(quota)}
      </Text>
    </div>
  ));
}

function columns(): [string, (quota: Quota) => ReactNode][] {
  return [
    [t('Quota', '配额'), sizeOf],
    [t('Used', '已用'), ({ usedCalls }) => figure(usedCalls)],
    [t('Left', '剩余'), leftOf],
    [t('Reset', '重置时间'), ({ resetsAt }) => timeOf(resetsAt)],
    [t('Time zone', '时区'), ({ timeZone }) => timeZone],
  ];
}

export function GroupQuotas({ quotas }: { quotas: Quota[] }): ReactNode {
  return (
    <>
      <Heading>{t('Quotas', '配额')}</Heading>
      <Rows
        name={t('Its quotas', '该分组的配额')}
        rows={quotas}
        keyOf={({ period }) => period}
        empty={t('It has no quota.', '未设置配额。')}
        columns={columns()}
      />
    </>
  );
}

/** Shows nothing while no quota is short. */
export function QuotaShortages({ carrierId }: { carrierId?: string }): ReactNode {
  const { data } = useLoad(SHORT, {}, POLLED);
  const concerns = (carrier?: { id: string } | null): boolean =>
    !carrierId || !carrier || carrier.id === carrierId;
  const low = data?.lowQuotas.filter(({ group }) => concerns(group?.carrier)) ?? [];
  const refusals = data?.quotaRefusals.filter(({ carrier }) => concerns(carrier)) ?? [];
  const carrierLink = (carrier?: { id: string; name: string } | null): ReactNode =>
    carrier ? (
      <Link to={carrierView(carrier.id)}>{carrier.name}</Link>
    ) : (
      t('All carriers', '全部运营商')
    );
  const groupLink = (group: { id: string; name: string } | null): ReactNode =>
    group ? <Link to={groupView(group.id)}>{group.name}</Link> : t('Default limit', '默认限额');
  return (
    <>
      {refusals.length > 0 && (
        <Rows
          name={t('Quotas that carriers call used up', '运营商称已用尽的配额')}
          rows={refusals}
          keyOf={({ carrier, group }) => (group ?? carrier)?.id ?? ''}
          empty={null}
          columns={[
            [t('Carrier', '运营商'), (row) => carrierLink(row.carrier)],
            [t('Group', '分组'), (row) => groupLink(row.group)],
            [
              t('It says that its quota is used up', '运营商称配额已用尽'),
              (row) => explain(row.message),
            ],
            [t('Work waits until', '任务等待至'), (row) => timeOf(row.waitsUntil)],
            ['', ({ carrier }) => carrier && <ProbeAction carrier={carrier} />],
          ]}
        />
      )}
      {low.length > 0 && (
        <Rows
          name={t('Quotas that are running out', '即将用尽的配额')}
          rows={low}
          keyOf={({ group, period }) => `${group?.id} ${period}`}
          empty={null}
          columns={[
            [t('Carrier', '运营商'), (row) => carrierLink(row.group?.carrier)],
            [t('Group', '分组'), (row) => groupLink(row.group)],
            ...columns(),
          ]}
        />
      )}
    </>
  );
}
