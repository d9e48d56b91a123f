import { type Column, countTagOf, duration, figure, Group, t } from 'ballast/console';
import { CATEGORIES } from '../../../error-classification/console/shared.ts';
import { graphql } from '../generated/gql.ts';
import type { StatsRowFragment } from '../generated/graphql.ts';

graphql(`
  fragment StatsRow on CarrierStats {
    calls actualQps successRate p95Ms limited wouldWait wouldRefuse failures { category count }
  }
`);

export function statsColumns(): Column<StatsRowFragment>[] {
  return [
    [t('Calls', '调用'), (row) => figure(row.calls)],
    ['QPS', (row) => figure(row.actualQps, 2)],
    [
      t('Succeeded', '成功率'),
      ({ successRate: rate }) => rate !== null && `${figure(100 * rate, 1)}%`,
    ],
    ['p95', ({ p95Ms }) => p95Ms !== null && duration(p95Ms / 1000)],
    [t('Refused', '被拒绝'), (row) => figure(row.limited)],
    [t('Would be refused', '将被拒绝'), (row) => figure(row.wouldRefuse)],
    [t('Would wait', '将等待'), (row) => figure(row.wouldWait)],
    [
      t('Failures', '失败'),
      ({ failures }) =>
        failures.length > 0 && (
          <Group gap={4}>
            {failures.map(({ category, count }) => countTagOf(CATEGORIES, category, count))}
          </Group>
        ),
    ],
  ];
}
