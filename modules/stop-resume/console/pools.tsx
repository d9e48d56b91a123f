import {
  ChoiceFilter,
  Detail,
  Empty,
  Facts,
  Filters,
  figure,
  Group,
  Link,
  List,
  Loaded,
  POLLED,
  Tag,
  Text,
  t,
  timeOf,
  useLoad,
  useParams,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { UsageBar } from './allowance-fields.tsx';
import { graphql } from './generated/gql.ts';
import type { PoolFragment } from './generated/graphql.ts';
import { carrierLink } from './mentions.tsx';
import { AddPool, DeletePool, EditPool } from './pool-editing.tsx';

graphql(`
  fragment Pool on CardPool {
    id name carrier { ...CardsCarrier } allowanceBytes usedBytes usedUp cardCount
    cycleStartDay cycleTimeZone cycleStartsAt cycleEndsAt
  }
`);
const POOLS = graphql(`
  query Pools($filter: CardPoolFilter, $after: String) {
    page: cardPools(filter: $filter, first: 50, after: $after) {
      nodes { ...Pool } totalCount totalCountIsExact pageInfo { ...More }
    }
  }
`);
const ONE = graphql(`query OnePool($id: ID!) { cardPool(id: $id) { ...Pool } }`);

function cardsLink({ id, cardCount }: PoolFragment): ReactNode {
  return <Link to={{ page: 'cards', tab: 'fleet', pool: id }}>{figure(cardCount)}</Link>;
}

function stateOf({ usedUp }: PoolFragment): ReactNode {
  return usedUp && <Tag tone="bad">{t('Used up', '已用尽')}</Tag>;
}

export function Pools(): ReactNode {
  const { carrier, usedUp, after } = useParams();
  const filter = { carrierId: carrier, usedUp: usedUp === 'yes' || undefined };
  const load = useLoad(POOLS, { filter, after }, POLLED);
  const states = [{ value: 'yes', label: t('Used up', '已用尽') }];
  return (
    <>
      <Filters end={<AddPool carrierId={carrier} />}>
        <ChoiceFilter name="carrier" label={t('Carrier', '运营商')} options={{ kind: 'carrier' }} />
        <ChoiceFilter name="usedUp" label={t('State', '状态')} options={states} />
      </Filters>
      <List
        name={t('Pools', '流量池')}
        load={load}
        empty={t(
          'No pool matches. The cards of a pool share one allowance.',
          '没有符合条件的流量池。池内的卡共享一份流量额度。',
        )}
        columns={[
          [t('Name', '名称'), (row) => <Link opens={{ openPool: row.id }}>{row.name}</Link>],
          [t('Carrier', '运营商'), (row) => carrierLink(row.carrier)],
          [t('Cards', '卡数'), cardsLink],
          [t('Usage', '用量'), (row) => <UsageBar {...row} />],
          [t('State', '状态'), stateOf],
          [t('Cycle ends', '周期结束'), (row) => timeOf(row.cycleEndsAt)],
        ]}
      />
    </>
  );
}

function Body({ pool }: { pool: PoolFragment }): ReactNode {
  return (
    <>
      <Facts
        facts={[
          [t('Name', '名称'), pool.name],
          [t('Carrier', '运营商'), carrierLink(pool.carrier)],
          [t('Cards', '卡数'), cardsLink(pool)],
          [t('Usage', '用量'), <UsageBar {...pool} />],
          [t('State', '状态'), stateOf(pool)],
          [t('Cycle began', '周期开始'), timeOf(pool.cycleStartsAt)],
          [t('Cycle ends', '周期结束'), timeOf(pool.cycleEndsAt)],
        ]}
      />
      <Text size="sm">
        {t(
          'To add cards, find them under Fleet, and choose "Set allowances".',
          '如需加入卡，请在“卡列表”中筛选后选择“批量设置额度”。',
        )}
      </Text>
      <Group gap="xs">
        <EditPool pool={pool} />
        <DeletePool pool={pool} />
      </Group>
    </>
  );
}

export function PoolDetail({ id }: { id: string }): ReactNode {
  return (
    <Detail title={t('Pool', '流量池')} params={['openPool']}>
      <Loaded load={useLoad(ONE, { id }, POLLED)}>
        {({ cardPool }) =>
          cardPool ? (
            <Body pool={cardPool} />
          ) : (
            <Empty>{t('There is no such pool.', '流量池不存在。')}</Empty>
          )
        }
      </Loaded>
    </Detail>
  );
}
