import { Chart, figure, Heading, Paper, Rows, SimpleGrid, t, tagOf } from 'ballast/console';
import type { ReactNode } from 'react';
import { CATEGORIES } from '../../../error-classification/console/shared.ts';
import type { TrendsQuery } from '../generated/graphql.ts';

export function TrendCharts({ steps }: { steps: TrendsQuery['carrierTrend'] }): ReactNode {
  const times = steps.map(({ from }) => from);
  const total = (counts: { count: number }[]): number =>
    counts.reduce((sum, { count }) => sum + count, 0);
  const byCategory = Map.groupBy(
    steps.flatMap(({ failures }) => failures),
    ({ category }) => category,
  );
  const failures = [...byCategory]
    .map(([category, counts]) => ({ id: category, count: total(counts) }))
    .filter(({ count }) => count > 0)
    .sort((a, b) => b.count - a.count);
  const calls = steps.reduce((sum, step) => sum + step.calls, 0);
  return (
    <>
      <SimpleGrid cols={{ base: 1, md: 2 }}>
        <Paper withBorder p="sm">
          <Heading>{t('Calls in each step', '各时段调用量')}</Heading>
          <Chart
            name={t('Calls over time', '调用量趋势')}
            times={times}
            lines={[
              { label: t('Calls', '调用'), tone: 'busy', values: steps.map((step) => step.calls) },
              {
                label: t('Failed', '失败'),
                tone: 'bad',
                values: steps.map((step) => total(step.failures)),
              },
              {
                label: t('Over a limit', '超出限额'),
                tone: 'warn',
                values: steps.map((step) => step.limited + step.wouldLimit),
              },
            ]}
          />
        </Paper>
        <Paper withBorder p="sm">
          <Heading>{t('Latency', '延迟')}</Heading>
          <Chart
            name={t('p95 over time', 'p95 趋势')}
            times={times}
            lines={[
              {
                label: t('p95 (ms)', 'p95（毫秒）'),
                tone: 'good',
                values: steps.map(({ p95Ms }) => p95Ms),
              },
            ]}
          />
        </Paper>
      </SimpleGrid>
      <Heading>{t('Failures by category', '失败分类')}</Heading>
      <Rows
        name={t('Failures by category', '失败分类')}
        rows={failures}
        empty={t(
          'No call failed. Choose a longer time to look further back.',
          '没有失败的调用。可选择更长的时间范围。',
        )}
        columns={[
          [t('Category', '分类'), (row) => tagOf(CATEGORIES, row.id)],
          [t('Calls', '次数'), (row) => figure(row.count)],
          [
            t('Share of all calls', '占全部调用'),
            (row) => `${figure((100 * row.count) / calls, 1)}%`,
          ],
        ]}
      />
    </>
  );
}
