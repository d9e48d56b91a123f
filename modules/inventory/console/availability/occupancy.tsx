import {
  Chart,
  ChoiceFilter,
  type Column,
  Empty,
  ExportButton,
  Filters,
  figure,
  Heading,
  Link,
  Loaded,
  oneOf,
  Paper,
  Rows,
  SimpleGrid,
  STILL,
  t,
  useLoad,
  useParams,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { addDays, today } from '../days.ts';
import { HotelFilter, NightFilters, RoomFilter, useNights } from '../filters.tsx';
import { graphql } from '../generated/gql.ts';
import type { OccupancyQuery, OccupancyQueryVariables } from '../generated/graphql.ts';

/** The nights that are shown where an end is not chosen. */
const USUAL_NIGHTS = { DAY: 28, WEEK: 91, MONTH: 365 };

const OCCUPANCY = graphql(`
  query Occupancy($from: Date!, $to: Date!, $period: OccupancyPeriod, $groupBy: OccupancyGroup, $hotelIds: [ID!], $roomTypeId: ID) {
    occupancy(from: $from, to: $to, period: $period, groupBy: $groupBy, hotelIds: $hotelIds, roomTypeId: $roomTypeId) {
      hotelId roomTypeId periodStart from to total outOfOrder sold held rate
    }
  }
`);

type Row = OccupancyQuery['occupancy'][number];

function sumColumns(): Column<Row>[] {
  return [
    [t('Occupancy', '出租率'), ({ rate }) => (rate == null ? '–' : `${figure(100 * rate, 1)}%`)],
    [t('Room-nights', '总间夜'), ({ total }) => figure(total)],
    [t('Out of order', '维修房'), ({ outOfOrder }) => figure(outOfOrder)],
    [t('Sold', '已售'), ({ sold }) => figure(sold)],
    [t('Of those, by holds', '其中占用'), ({ held }) => figure(held)],
  ];
}

function Charts({ rows }: { rows: Row[] }): ReactNode {
  const times = rows.map(({ periodStart }) => periodStart);
  const rates = rows.map(({ rate }) => (rate == null ? null : 100 * rate));
  const [rate, rooms] = [t('Occupancy (%)', '出租率（%）'), t('Room-nights', '间夜数')];
  return (
    <SimpleGrid cols={{ base: 1, md: 2 }}>
      <Paper withBorder p="sm">
        <Heading>{rate}</Heading>
        <Chart
          name={rate}
          times={times}
          isByDay
          lines={[
            { label: rate, tone: 'busy', isBars: true, values: rates },
            { label: t('Full', '满房'), tone: 'idle', isDashed: true, values: rows.map(() => 100) },
          ]}
        />
      </Paper>
      <Paper withBorder p="sm">
        <Heading>{rooms}</Heading>
        <Chart
          name={rooms}
          times={times}
          isByDay
          lines={[
            {
              label: t('Sold', '已售'),
              tone: 'busy',
              isBars: true,
              values: rows.map(({ sold }) => sold),
            },
            {
              label: t('Of those, by holds', '其中占用'),
              tone: 'warn',
              isBars: true,
              values: rows.map(({ held }) => held),
            },
            {
              label: t('In service', '可用房'),
              tone: 'good',
              isDashed: true,
              values: rows.map(({ total, outOfOrder }) => total - outOfOrder),
            },
          ]}
        />
      </Paper>
    </SimpleGrid>
  );
}

/** The whole range by hotel or, within a hotel, by room type. */
function Breakdown({ asked }: { asked: OccupancyQueryVariables }): ReactNode {
  const params = useParams();
  const groupBy = params.hotel ? 'ROOM_TYPE' : 'HOTEL';
  const name = params.hotel ? t('By room type', '按房型') : t('By hotel', '按酒店');
  const linkOf = ({ hotelId, roomTypeId }: Row): ReactNode => (
    <Link to={{ ...params, hotel: hotelId ?? '', room: roomTypeId ?? '' }}>
      {roomTypeId ?? hotelId}
    </Link>
  );
  return (
    <>
      <Heading>{name}</Heading>
      <Loaded load={useLoad(OCCUPANCY, { ...asked, period: 'RANGE', groupBy }, STILL)}>
        {({ occupancy }) => (
          <Rows
            name={name}
            rows={occupancy}
            empty={null}
            columns={[
              [params.hotel ? t('Room type', '房型') : t('Hotel', '酒店'), linkOf],
              ...sumColumns(),
            ]}
          />
        )}
      </Loaded>
    </>
  );
}

function Report({ asked }: { asked: OccupancyQueryVariables }): ReactNode {
  const name = t('By period', '按周期');
  const nightsOf = ({ from, to }: Row): string => (from === to ? from : `${from} – ${to}`);
  return (
    <Loaded load={useLoad(OCCUPANCY, { ...asked, groupBy: 'ALL' }, STILL)}>
      {({ occupancy: rows }) =>
        rows.length === 0 ? (
          <Empty>
            {t(
              'These nights have no stock: choose other dates.',
              '这些日期没有库存。请选择其他日期。',
            )}
          </Empty>
        ) : (
          <>
            <Charts rows={rows} />
            {!asked.roomTypeId && <Breakdown asked={asked} />}
            <Heading>{name}</Heading>
            <Rows
              name={name}
              rows={rows}
              empty={null}
              columns={[[t('Nights', '日期'), nightsOf], ...sumColumns()]}
            />
          </>
        )
      }
    </Loaded>
  );
}

export function Occupancy(): ReactNode {
  const { hotel: hotelId, room: roomTypeId, ...params } = useParams();
  const period = oneOf(USUAL_NIGHTS, params.period) ?? 'DAY';
  const chosen = useNights();
  const from =
    chosen?.from ?? (chosen?.to ? addDays(chosen.to, 1 - USUAL_NIGHTS[period]) : today());
  const to = chosen?.to ?? addDays(from, USUAL_NIGHTS[period] - 1);
  const asked = { from, to, period, roomTypeId };
  const options = { ...asked, hotelId, groupBy: hotelId ? 'ROOM_TYPE' : 'HOTEL' };
  const periods = [
    { value: 'DAY', label: t('Day', '日') },
    { value: 'WEEK', label: t('Week', '周') },
    { value: 'MONTH', label: t('Month', '月') },
  ];
  return (
    <>
      <Filters end={chosen && <ExportButton name="occupancy" needs="VIEWER" options={options} />}>
        <HotelFilter />
        <RoomFilter />
        <NightFilters presets={{ from, to }} />
        <ChoiceFilter
          name="period"
          label={t('Period', '统计周期')}
          options={periods}
          value={period}
        />
      </Filters>
      {chosen && <Report asked={{ ...asked, hotelIds: hotelId ? [hotelId] : null }} />}
    </>
  );
}
