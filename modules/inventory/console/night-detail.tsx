import {
  Detail,
  Facts,
  figure,
  Group,
  Link,
  Loaded,
  POLLED,
  t,
  useLoad,
  useParams,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { dayOf } from './days.ts';
import { Entries } from './entries.tsx';
import { graphql } from './generated/gql.ts';
import { Restrict } from './restrictions/restrict.tsx';
import { restrictionsText } from './restrictions/words.ts';
import { SetTotals } from './set-totals.tsx';

const NIGHT = graphql(`
  query Night($hotelId: ID!, $roomTypeId: ID!, $date: Date!) {
    stockCalendar(hotelId: $hotelId, roomTypeId: $roomTypeId, from: $date, to: $date) {
      total used held remain oversold
      closed outOfOrder overbooking minNights closedToArrival closedToDeparture reason
    }
  }
`);

function Counts(night: { hotelId: string; roomTypeId: string; date: string }): ReactNode {
  return (
    <Loaded load={useLoad(NIGHT, night, POLLED)}>
      {({ stockCalendar: [counts] }) =>
        counts && (
          <Facts
            facts={[
              [t('Total', '总房量'), figure(counts.total)],
              [t('Used', '已用'), figure(counts.used)],
              [t('Of those, in holds', '其中占用'), figure(counts.held)],
              [t('Left', '剩余'), figure(counts.remain)],
              [t('Oversold by', '超卖间数'), counts.oversold > 0 && figure(counts.oversold)],
              [t('Restrictions', '销售限制'), restrictionsText(counts)],
            ]}
          />
        )
      }
    </Loaded>
  );
}

/** It opens over the calendar, whose dates stay as they are. */
export function NightDetail(): ReactNode {
  const { hotel, openRoom: room, openNight, openHold } = useParams();
  const date = dayOf(openNight);
  if (!hotel || !room || !date || openHold) return null;
  const night = { hotelId: hotel, roomTypeId: room, date };
  const view = { page: 'inventory', hotel, room, from: date, to: date };
  return (
    <Detail
      title={`${hotel} · ${room} · ${date}`}
      params={['openRoom', 'openNight', 'afterOfNight']}
    >
      <Counts {...night} />
      <Group fz="sm">
        <SetTotals initial={{ hotelId: hotel, roomTypeId: room, from: date, to: date }} />
        <Restrict hotelId={hotel} area={{ roomTypeIds: [room], from: date, to: date }} />
        <Link to={{ ...view, tab: 'holds' }}>{t('Its holds', '查看占用')}</Link>
        <Link to={{ ...view, tab: 'ledger' }}>{t('Show in the ledger', '在流水中查看')}</Link>
      </Group>
      <Entries cursor="afterOfNight" filter={night} of="night" />
    </Detail>
  );
}
