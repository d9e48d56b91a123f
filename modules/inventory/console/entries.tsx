import {
  type Column,
  figure,
  Link,
  List,
  labelOf,
  POLLED,
  t,
  tagOf,
  timeOf,
  useLoad,
  useParams,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { graphql } from './generated/gql.ts';
import type { EntriesQuery, LedgerEntryFilter } from './generated/graphql.ts';
import { CAUSES, KINDS, OUTCOMES } from './labels.ts';

const ENTRIES = graphql(`
  query Entries($filter: LedgerEntryFilter, $after: String) {
    page: ledgerEntries(filter: $filter, first: 50, after: $after) {
      nodes { id createdAt opId kind outcome hotelId roomTypeId date qty changed remain cause caller holdId holdKey }
      totalCount totalCountIsExact pageInfo { ...More }
    }
  }
`);

type Entry = EntriesQuery['page']['nodes'][number];

function nightOf({ hotelId: hotel, roomTypeId, date }: Entry, namesHotel: boolean): ReactNode {
  return (
    <Link to={{ page: 'inventory', hotel, from: date, openRoom: roomTypeId, openNight: date }}>
      {namesHotel && `${hotel} · `}
      {roomTypeId} · <time dateTime={date}>{date}</time>
    </Link>
  );
}

function holdOf({ holdId, holdKey }: Entry): ReactNode {
  return holdId && <Link opens={{ openHold: holdId }}>{holdKey ?? holdId}</Link>;
}

function outcomeOf({ outcome, cause }: Entry): ReactNode {
  return (
    <>
      {tagOf(OUTCOMES, outcome)} {cause && cause !== 'TOO_FEW_ROOMS' && labelOf(CAUSES, cause)}
    </>
  );
}

/** A key is named with its id, which would crowd the row. */
function callerOf({ caller }: Entry): ReactNode {
  return caller && <span title={caller}>{caller.replace(/ \([\da-f-]{36}\)$/, '')}</span>;
}

/** `of` is what a detail shows them for. It has less room, and leaves out what its title says. */
export function Entries(props: {
  filter: LedgerEntryFilter;
  cursor: string;
  of?: 'night' | 'hold';
  empty?: string;
}): ReactNode {
  const { filter, cursor, of } = props;
  // A refusal changes no count, so the feed of counts would miss it.
  const load = useLoad(ENTRIES, { filter, after: useParams()[cursor] }, POLLED);
  const columns: (Column<Entry> | false)[] = [
    [t('When', '时间'), (row) => timeOf(row.createdAt)],
    !of && ['opId', (row) => row.opId],
    !of && [t('Hold', '占用'), holdOf],
    of === 'night' && [t('Hold or opId', '占用或 opId'), (row) => holdOf(row) ?? row.opId],
    of !== 'night' && [t('Night', '房晚'), (row) => nightOf(row, !of)],
    [t('Asked', '请求'), (row) => `${labelOf(KINDS, row.kind)}\u00a0${figure(row.qty)}`],
    [t('Outcome', '结果'), outcomeOf],
    [t('Changed', '变动'), (row) => figure(row.changed)],
    [t('Left', '剩余'), (row) => figure(row.remain)],
    [t('Caller', '调用方'), callerOf],
  ];
  return (
    <List
      name={t('Ledger', '流水')}
      load={load}
      cursor={cursor}
      empty={props.empty ?? t('It has no entry in the ledger.', '没有相关的流水。')}
      columns={columns.filter((column) => column !== false)}
    />
  );
}
