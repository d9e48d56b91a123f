import { countOf, query, type Tile, t } from 'ballast/console';
import { today } from '../days.ts';
import { graphql } from '../generated/gql.ts';

const OVERSOLD = graphql(`
  query OversoldAhead($firstDate: Date!) {
    page: oversoldNights(filter: { firstDate: $firstDate }, first: 3) {
      nodes { hotelId roomTypeId date } totalCount totalCountIsExact
    }
  }
`);

export function oversoldTile(): Tile {
  return {
    title: t('Oversold nights', '超卖的房晚'),
    advice: t(
      'More rooms are sold than can be used. Move those guests, or bring rooms back into use.',
      '已售房间多于可用房间。请为客人另行安排，或恢复维修房。',
    ),
    allClear: t('No night from today on is oversold.', '今天起没有超卖的房晚。'),
    tone: 'warn',
    to: { page: 'inventory', tab: 'oversold' },
    read: async () =>
      countOf(
        await query(OVERSOLD, { firstDate: today() }),
        ({ hotelId, roomTypeId, date }) => `${hotelId} · ${roomTypeId} · ${date}`,
      ),
  };
}
