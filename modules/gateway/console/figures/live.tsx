import {
  ChoiceFilter,
  Empty,
  Filters,
  figure,
  type Labels,
  Link,
  Loaded,
  oneOf,
  optionsOf,
  SimpleGrid,
  Text,
  t,
  useLoad,
  useParams,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { OpenCircuits } from '../carriers/circuit.tsx';
import { graphql } from '../generated/gql.ts';
import { QuotaShortages } from '../quotas/usage.tsx';
import { LimitCard, limitsOf } from './limit-card.tsx';
import { useSamples } from './use-samples.ts';

const MAX_CHARTS = 12;
const SPANS: Labels<'60' | '300'> = { 60: ['Minute', '1 分钟'], 300: ['5 minutes', '5 分钟'] };

const BUSIEST = graphql(`
  query BusiestLimits($carrierId: ID, $count: Int!) {
    busiestLimits(carrierId: $carrierId, count: $count) { limitIds totalCount }
  }
`);

function Charts({ limitIds, seconds }: { limitIds: string[]; seconds: number }): ReactNode {
  return (
    <Loaded load={useSamples(limitIds)}>
      {(samples) => {
        const limits = limitsOf(samples);
        const times = samples.slice(-seconds).map(({ at }) => at);
        if (limits.length === 0) {
          return <Empty>{t('This limit is off, or was deleted.', '此限额已停用或已删除。')}</Empty>;
        }
        return (
          <SimpleGrid cols={{ base: 1, md: Math.min(limits.length, 2) }}>
            {limits.map((limit) => (
              <LimitCard key={limit.key} limit={limit} times={times} />
            ))}
          </SimpleGrid>
        );
      }}
    </Loaded>
  );
}

function Busiest({ carrierId, seconds }: { carrierId?: string; seconds: number }): ReactNode {
  return (
    <Loaded load={useLoad(BUSIEST, { carrierId, count: MAX_CHARTS })}>
      {({ busiestLimits: { limitIds, totalCount } }) =>
        totalCount === 0 ? (
          <Empty>
            <Link to={{ page: 'gateway', tab: 'carriers' }}>
              {t('Add a carrier to see its calls here.', '请先添加运营商，即可在此查看调用。')}
            </Link>
          </Empty>
        ) : (
          <>
            {totalCount > MAX_CHARTS && (
              <Text size="sm" c="dimmed">
                {t(
                  `The ${MAX_CHARTS} busiest of ${figure(totalCount)} limits. For another, choose its carrier, or open its group.`,
                  `共 ${figure(totalCount)} 个限额，此处显示最繁忙的 ${MAX_CHARTS} 个。查看其他限额，请选择运营商或打开其分组。`,
                )}
              </Text>
            )}
            <Charts limitIds={limitIds} seconds={seconds} />
          </>
        )
      }
    </Loaded>
  );
}

export function Live(): ReactNode {
  const { carrier, limit, span } = useParams();
  const seconds = oneOf(SPANS, span) ?? '60';
  const all = (
    <Text size="sm">
      <Link opens={{ limit: '' }}>{t('Show the busiest limits', '显示最繁忙的限额')}</Link>
    </Text>
  );
  return (
    <>
      <Filters end={limit && all}>
        <ChoiceFilter
          name="carrier"
          label={t('Carrier', '运营商')}
          options={{ kind: 'carrier' }}
          resets={{ limit: '' }}
        />
        <ChoiceFilter
          name="span"
          label={t('The last', '最近')}
          options={optionsOf(SPANS)}
          value={seconds}
        />
      </Filters>
      <OpenCircuits />
      <QuotaShortages />
      {limit ? (
        <Charts key={limit} limitIds={[limit]} seconds={Number(seconds)} />
      ) : (
        <Busiest carrierId={carrier} seconds={Number(seconds)} />
      )}
    </>
  );
}
