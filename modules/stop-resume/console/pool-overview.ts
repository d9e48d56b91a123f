// What allowances and pools bring to the rest of the console.
import { countOf, type Kind, query, readAll, type Tile, t } from 'ballast/console';
import { graphql } from './generated/gql.ts';

const NAMES = graphql(`
  query PoolNames($carrierId: ID, $after: String) {
    page: cardPools(filter: { carrierId: $carrierId }, first: 100, after: $after) {
      nodes { id name } pageInfo { ...More }
    }
  }
`);
const USED_UP_POOLS = graphql(`
  query UsedUpPools {
    page: cardPools(filter: { usedUp: true }, first: 3) { nodes { name } totalCount totalCountIsExact }
  }
`);
const USED_UP_CARDS = graphql(`
  query UsedUpCards {
    page: cards(filter: { minAllowancePercent: 100 }, first: 3) {
      nodes { iccid } totalCount totalCountIsExact
    }
  }
`);

export const poolKind: Kind = {
  async options(carrierId) {
    const pools = await readAll((after) => query(NAMES, { carrierId, after }));
    return pools.map(({ id, name }) => ({ value: id, label: name }));
  },
  to: (openPool) => ({ page: 'cards', tab: 'pools', openPool }),
};

export const poolTile = (): Tile => ({
  title: t('Pools that are used up', '已用尽的流量池'),
  advice: t(
    'Their cards are stopped until the next cycle, or a higher allowance.',
    '池内的卡已停机，直到下一周期或额度提高。',
  ),
  allClear: t('No pool is used up.', '没有用尽的流量池。'),
  tone: 'bad',
  to: { page: 'cards', tab: 'pools', usedUp: 'yes' },
  read: async () => countOf(await query(USED_UP_POOLS, {}), ({ name }) => name),
});

export const allowanceTile = (): Tile => ({
  title: t('Cards that have used up their allowance', '额度已用尽的卡'),
  advice: t(
    'They are stopped until the next cycle, or a higher allowance.',
    '这些卡已停机，直到下一周期或额度提高。',
  ),
  allClear: t('No card has used up its own.', '没有额度用尽的卡。'),
  tone: 'warn',
  to: { page: 'cards', tab: 'fleet', allowance: '100' },
  read: async () => countOf(await query(USED_UP_CARDS, {}), ({ iccid }) => iccid),
});
