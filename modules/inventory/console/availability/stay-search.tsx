import {
  Filters,
  figure,
  Link,
  List,
  Mention,
  POLLED,
  TextFilter,
  t,
  useLoad,
  useParams,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { addDays, dayOf, nightsIn, today } from '../days.ts';
import { HotelFilter } from '../filters.tsx';
import { graphql } from '../generated/gql.ts';

const MAX_NIGHTS = 365;

const SEARCH = graphql(`
  query StockSearch($checkIn: Date!, $checkOut: Date!, $qty: Int!, $hotelIds: [ID!], $after: String) {
    page: stockSearch(checkIn: $checkIn, checkOut: $checkOut, qty: $qty, hotelIds: $hotelIds, first: 50, after: $after) {
      nodes { hotelId roomTypeId remain } totalCount totalCountIsExact pageInfo { ...More }
    }
  }
`);

/** As it was typed. */
interface Stay {
  checkIn: string;
  checkOut: string;
  qty: string;
}

function problemsOf({ checkIn, checkOut, qty }: Stay): Partial<Stay> {
  const unknown = t('Enter a date before the year 9000.', '请输入 9000 年之前的日期。');
  if (!dayOf(checkIn)) return { checkIn: unknown };
  if (!dayOf(checkOut)) return { checkOut: unknown };
  const nights = nightsIn(checkIn, checkOut) - 1;
  if (nights < 1 || nights > MAX_NIGHTS) {
    return {
      checkOut: t(
        `Choose 1 to ${MAX_NIGHTS} days after the check-in.`,
        `须比入住日期晚 1 到 ${MAX_NIGHTS} 天。`,
      ),
    };
  }
  if (/^[1-9]\d{0,6}$/.test(qty)) return {};
  return { qty: t('Enter a whole number from 1.', '请输入不小于 1 的整数。') };
}

function Offers({ checkIn, checkOut, qty }: Stay): ReactNode {
  const { hotel, after } = useParams();
  const search = { checkIn, checkOut, qty: Number(qty), hotelIds: hotel ? [hotel] : null, after };
  const nights = { from: checkIn, to: checkOut };
  return (
    <List
      name={t('Room types that can take the stay', '可预订的房型')}
      load={useLoad(SEARCH, search, POLLED)}
      keyOf={({ hotelId, roomTypeId }) => `${hotelId}\n${roomTypeId}`}
      empty={t(
        'No room type can take this stay. Try other dates, or fewer rooms.',
        '没有可预订的房型。请尝试其他日期或减少房间数。',
      )}
      columns={[
        [
          t('Hotel', '酒店'),
          ({ hotelId }) => (
            <Mention kind="hotel" id={hotelId}>
              {hotelId}
            </Mention>
          ),
        ],
        [
          t('Room type', '房型'),
          ({ hotelId, roomTypeId }) => (
            <Link to={{ page: 'inventory', hotel: hotelId, room: roomTypeId, ...nights }}>
              {roomTypeId}
            </Link>
          ),
        ],
        [t('Left on every night', '每晚均可售'), ({ remain }) => figure(remain)],
      ]}
    />
  );
}

export function StaySearch(): ReactNode {
  const params = useParams();
  const { checkIn = dayOf(params.from) ?? today(), qty = '1' } = params;
  const { checkOut = addDays(dayOf(checkIn) ?? today(), 1) } = params;
  const stay = { checkIn, checkOut, qty };
  const problems = problemsOf(stay);
  const filterOf = (name: keyof Stay) => ({ name, preset: stay[name], error: problems[name] });
  return (
    <>
      <Filters>
        <HotelFilter />
        <TextFilter type="date" label={t('Check-in', '入住日期')} {...filterOf('checkIn')} />
        <TextFilter type="date" label={t('Check-out', '离店日期')} {...filterOf('checkOut')} />
        <TextFilter label={t('Rooms', '房间数')} width={100} {...filterOf('qty')} />
      </Filters>
      {Object.keys(problems).length === 0 && <Offers {...stay} />}
    </>
  );
}
