import {
  Button,
  changes,
  Empty,
  ExportButton,
  Filters,
  filterBy,
  Loaded,
  Text,
  t,
  useLoad,
  useOptions,
  useParams,
} from 'ballast/console';
import { type ReactNode, useEffect } from 'react';
import { addDays, nightsIn, today } from './days.ts';
import { HotelFilter, NightFilters, type Nights, RoomFilter, useNights } from './filters.tsx';
import { graphql } from './generated/gql.ts';
import { HeatMap } from './heat-map.tsx';
import { NightDetail } from './night-detail.tsx';
import { RemoveStock } from './remove-stock.tsx';
import { type Range, SetTotals } from './set-totals.tsx';

const USUAL_NIGHTS = 28;
const MAX_NIGHTS = 92;

const CALENDAR = graphql(`
  query HotelCalendar($hotelId: ID!, $from: Date!, $to: Date!) {
    hotelCalendar(hotelId: $hotelId, from: $from, to: $to) {
      roomTypeId
      nights {
        date total used held remain oversold
        closed outOfOrder overbooking minNights closedToArrival closedToDeparture reason
      }
    }
    stockRoomTypes(hotelId: $hotelId, first: 100) { nodes { roomTypeId firstDate } }
  }
`);
const STOCK_CHANGED = graphql(`
  subscription StockChanged($after: String!, $hotelId: ID) {
    stockChanged(after: $after, hotelId: $hotelId) { cursor }
  }
`);

/** Four weeks, where an end is not chosen. */
function withBothEnds(nights: Nights): Required<Nights> {
  const from = nights.from ?? (nights.to ? addDays(nights.to, 1 - USUAL_NIGHTS) : today());
  return { from, to: nights.to ?? addDays(from, USUAL_NIGHTS - 1) };
}

function daysShown({ from, to }: Required<Nights>): string[] {
  const length = Math.min(nightsIn(from, to), MAX_NIGHTS);
  return Array.from({ length }, (_, index) => addDays(from, index));
}

function Weeks(props: { hotelId: string; room?: string; days: string[] }): ReactNode {
  const { hotelId, room, days } = props;
  const range = { from: days[0] ?? '', to: days.at(-1) ?? '' };
  const on = [changes(STOCK_CHANGED, { hotelId })];
  const isChosen = ({ roomTypeId }: { roomTypeId: string }): boolean =>
    !room || roomTypeId === room;
  return (
    <Loaded load={useLoad(CALENDAR, { hotelId, ...range }, { on })}>
      {({ hotelCalendar, stockRoomTypes }) => {
        const rooms = hotelCalendar.filter(isChosen);
        if (rooms.length > 0)
          return <HeatMap key={hotelId} hotelId={hotelId} rooms={rooms} days={days} />;
        const first = stockRoomTypes.nodes.find(isChosen)?.firstDate;
        return (
          <Empty>
            {t(
              'These nights have no stock: set totals, or choose other dates.',
              '这些日期没有库存。请设置房量或选择其他日期。',
            )}{' '}
            {first && (
              <Button variant="default" onClick={() => filterBy({ from: first, to: '' })}>
                {t(`Go to ${first}`, `跳转到 ${first}`)}
              </Button>
            )}
          </Empty>
        );
      }}
    </Loaded>
  );
}

/** Without a chosen hotel it takes the first, and so that is the one that the other tabs get. */
function FirstHotel(): ReactNode {
  const hotels = useOptions('hotel');
  const first = hotels.data?.[0]?.value;
  useEffect(() => {
    if (first) filterBy({ hotel: first });
  }, [first]);
  const none = t(
    'No hotel has stock yet: set totals, or import a file.',
    '还没有库存。请设置房量或导入文件。',
  );
  return <Loaded load={hotels}>{() => !first && <Empty>{none}</Empty>}</Loaded>;
}

export function Calendar(): ReactNode {
  const { hotel: hotelId, room } = useParams();
  const chosen = useNights();
  const { from, to } = withBothEnds(chosen ?? {});
  const days = daysShown({ from, to });

  function shift(nights: number): void {
    filterBy({ from: addDays(from, nights), to: chosen?.to && addDays(to, nights) });
  }

  function show(saved: Range): void {
    const isInView = chosen && days.includes(saved.from) && days.includes(saved.to);
    const isLong = nightsIn(saved.from, saved.to) > USUAL_NIGHTS;
    filterBy({
      hotel: saved.hotelId,
      room: room === saved.roomTypeId ? room : '',
      ...(!isInView && { from: saved.from, to: isLong ? saved.to : '' }),
    });
  }

  const initial = { hotelId: hotelId ?? '', roomTypeId: room ?? '', from, to: chosen?.to ?? from };
  const options = { hotelId, roomTypeId: room, from, to };
  return (
    <>
      <Filters
        end={
          <>
            {hotelId && chosen && <ExportButton name="stock" needs="VIEWER" options={options} />}
            {hotelId && <RemoveStock hotelId={hotelId} room={room} />}
            <SetTotals initial={initial} onSaved={show} />
          </>
        }
      >
        <HotelFilter value={hotelId ?? ''} />
        <RoomFilter />
        <NightFilters presets={{ from, to }} />
        <Button variant="default" disabled={!chosen} onClick={() => shift(-days.length)}>
          {t('Earlier', '往前')}
        </Button>
        <Button variant="default" disabled={!chosen} onClick={() => shift(days.length)}>
          {t('Later', '往后')}
        </Button>
      </Filters>
      {!hotelId && <FirstHotel />}
      {hotelId && chosen && <Weeks hotelId={hotelId} room={room} days={days} />}
      {nightsIn(from, to) > MAX_NIGHTS && (
        <Text size="sm" c="dimmed">
          {t(
            `The first ${MAX_NIGHTS} nights are shown. The download has them all.`,
            `此处显示前 ${MAX_NIGHTS} 晚，下载的文件包含全部日期。`,
          )}
        </Text>
      )}
      <NightDetail />
    </>
  );
}
