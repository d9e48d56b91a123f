import {
  ChoiceFilter,
  ExportButton,
  Filters,
  figure,
  Link,
  List,
  Mention,
  oneOf,
  optionsOf,
  POLLED,
  TextFilter,
  t,
  tagOf,
  timeOf,
  useLoad,
  useParams,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { HotelFilter, NightFilters, RoomFilter, useNights } from './filters.tsx';
import { graphql } from './generated/gql.ts';
import type { HoldFilter, HoldRowFragment } from './generated/graphql.ts';
import { HOLD_STATES } from './labels.ts';
import { ReleaseHold } from './release.tsx';

export const HOLDS = graphql(`
  query Holds($filter: HoldFilter, $after: String) {
    page: holds(filter: $filter, first: 50, after: $after) {
      nodes { ...HoldRow } totalCount totalCountIsExact pageInfo { ...More }
    }
  }
  fragment HoldRow on Hold { id holdId groupId hotelId key round state roomTypeId checkIn checkOut qty expiresAt createdAt }
`);

type Part = [string, (hold: HoldRowFragment) => ReactNode];

export function keyOfHold(): Part {
  return [t('Key', '业务键'), (row) => <Link opens={{ openHold: row.holdId }}>{row.key}</Link>];
}

export function partsOfStay(): Part[] {
  return [
    [t('State', '状态'), ({ state }) => tagOf(HOLD_STATES, state)],
    [t('Rooms', '房间'), ({ qty, roomTypeId }) => qty && `${figure(qty)} × ${roomTypeId}`],
    [t('Stay', '入离日期'), ({ checkIn, checkOut }) => checkIn && `${checkIn} → ${checkOut}`],
  ];
}

/** A hold's columns in the list, which are also the facts of its detail. */
export function partsOfHold(): Part[] {
  return [
    [
      t('Hotel', '酒店'),
      ({ hotelId }) => (
        <Mention kind="hotel" id={hotelId}>
          {hotelId}
        </Mention>
      ),
    ],
    ...partsOfStay(),
    [t('Round', '轮次'), ({ round }) => round],
    [t('Expires', '过期时间'), ({ expiresAt }) => timeOf(expiresAt)],
  ];
}

function HoldList({ filter }: { filter: HoldFilter }): ReactNode {
  return (
    <List
      name={t('Holds', '占用')}
      load={useLoad(HOLDS, { filter, after: useParams().after }, POLLED)}
      empty={t(
        'No hold matches these filters. A key must be given whole.',
        '没有符合条件的占用。业务键需完整填写。',
      )}
      columns={[keyOfHold(), ...partsOfHold(), ['', (row) => <ReleaseHold hold={row} />]]}
    />
  );
}

export function Holds(): ReactNode {
  const { hotel, room, key, state } = useParams();
  const nights = useNights();
  const overdue = { value: 'overdue', label: t('Release pending too long', '待释放过久') };
  const filter = {
    hotelId: hotel,
    roomTypeId: room,
    firstDate: nights?.from,
    lastDate: nights?.to,
    key,
    state: oneOf(HOLD_STATES, state),
    onlyOverdue: state === overdue.value,
  };
  return (
    <>
      <Filters end={nights && <ExportButton name="holds" needs="VIEWER" options={filter} />}>
        <HotelFilter />
        <RoomFilter />
        <NightFilters />
        <TextFilter name="key" label={t('Key', '业务键')} width={200} />
        <ChoiceFilter
          name="state"
          label={t('State', '状态')}
          options={[...optionsOf(HOLD_STATES), overdue]}
        />
      </Filters>
      {nights && <HoldList filter={filter} />}
    </>
  );
}
