import { Filters, figure, Link, List, POLLED, t, useLoad, useParams } from 'ballast/console';
import type { ReactNode } from 'react';
import { today } from '../days.ts';
import { HotelFilter, NightFilters, RoomFilter, useNights } from '../filters.tsx';
import { graphql } from '../generated/gql.ts';
import type { OversoldNightFilter } from '../generated/graphql.ts';
import { restrictionsText } from './words.ts';

const OVERSOLD = graphql(`
  query OversoldNights($filter: OversoldNightFilter, $after: String) {
    page: oversoldNights(filter: $filter, first: 50, after: $after) {
      nodes {
        hotelId roomTypeId date total used oversold
        closed outOfOrder overbooking minNights closedToArrival closedToDeparture reason
      }
      totalCount totalCountIsExact pageInfo { ...More }
    }
  }
`);

function Nights({ filter }: { filter: OversoldNightFilter }): ReactNode {
  const { after } = useParams();
  return (
    <List
      name={t('Oversold nights', '超卖的房晚')}
      load={useLoad(OVERSOLD, { filter, after }, POLLED)}
      empty={t('None of these nights is oversold.', '这些日期没有超卖。')}
      columns={[
        [
          t('Night', '日期'),
          ({ hotelId: hotel, roomTypeId: openRoom, date }) => (
            <Link to={{ page: 'inventory', hotel, from: date, openRoom, openNight: date }}>
              {date}
            </Link>
          ),
        ],
        [t('Hotel', '酒店'), ({ hotelId }) => hotelId],
        [t('Room type', '房型'), ({ roomTypeId }) => roomTypeId],
        [t('Oversold by', '超卖间数'), ({ oversold }) => <b>{figure(oversold)}</b>],
        [t('Used', '已用'), ({ used }) => figure(used)],
        [t('Total', '总房量'), ({ total }) => figure(total)],
        [t('Restrictions', '销售限制'), (night) => restrictionsText(night) || '–'],
      ]}
    />
  );
}

export function Oversold(): ReactNode {
  const { hotel: hotelId, room: roomTypeId } = useParams();
  const nights = useNights();
  const isPast = nights?.to !== undefined && nights.to < today();
  const firstDate = nights?.from ?? (isPast ? undefined : today());
  return (
    <>
      <Filters>
        <HotelFilter />
        <RoomFilter />
        <NightFilters presets={{ from: firstDate }} />
      </Filters>
      {nights && <Nights filter={{ hotelId, roomTypeId, firstDate, lastDate: nights.to }} />}
    </>
  );
}
