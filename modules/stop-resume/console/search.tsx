import { type Found, figure, labelOf, query, Tag, t, tagOf } from 'ballast/console';
import { graphql } from './generated/gql.ts';
import type { CardSearchQuery } from './generated/graphql.ts';
import { ACTIONS, CARD_STATES, REQUEST_STATES } from './labels.ts';

// Fewer than four would find a large part of any fleet.
const LAST_DIGITS = /^(?=.*\d)[0-9a-z]{4,22}$/i;
const PHONE_NUMBER = /^\+?[\d()-]{3,30}$/;

graphql(`
  fragment FoundCards on CardConnection {
    nodes { iccid state phoneNumber carrier { name } } pageInfo { hasNextPage }
  }
  fragment FoundSwitch on SwitchRequest { id action state card { iccid } }
  fragment FoundBulk on BulkSwitch { id action cardCount scene }
`);
const SEARCH = graphql(`
  query CardSearch($id: ID!, $key: String!, $ends: String!, $isDigits: Boolean!, $isNumber: Boolean!) {
    byNumber: cards(filter: { phoneNumber: $ends }, first: 10) @include(if: $isNumber) { ...FoundCards }
    inUse: cards(filter: { iccidSuffix: $ends }, first: 10) @include(if: $isDigits) { ...FoundCards }
    retired: cards(filter: { iccidSuffix: $ends, retired: true }, first: 10) @include(if: $isDigits) {
      ...FoundCards
    }
    switchRequest(id: $id) { ...FoundSwitch }
    switchRequests(filter: { requestId: $key }, first: 1) { nodes { ...FoundSwitch } }
    bulkSwitch(id: $id) { ...FoundBulk }
    bulkSwitches(filter: { requestId: $key }, first: 1) { nodes { ...FoundBulk } }
  }
`);

function cardsOf(
  page: CardSearchQuery['inUse'],
  all: Omit<Found, 'kind'>,
  retired?: 'yes',
): Found[] {
  const kind = t('Card', '卡');
  const mark = retired && <Tag>{t('Retired', '已退网')}</Tag>;
  const found = (page?.nodes ?? []).map(({ iccid, state, phoneNumber, carrier }) => ({
    kind,
    title: iccid,
    detail: (
      <>
        {tagOf(CARD_STATES, state)} {mark} {carrier?.name} {phoneNumber}
      </>
    ),
    to: { page: 'cards', card: iccid },
  }));
  if (!page?.pageInfo.hasNextPage) return found;
  return [...found, { kind, title: all.title, detail: mark, to: { ...all.to, retired } }];
}

export async function search(text: string): Promise<Found[]> {
  const ends = text.normalize('NFKC').replaceAll(/[\s'"]|^[.*]+/g, '');
  const data = await query(SEARCH, {
    id: text,
    key: text,
    ends,
    isDigits: LAST_DIGITS.test(ends),
    isNumber: PHONE_NUMBER.test(ends),
  });
  const switches = [data.switchRequest ?? [], data.switchRequests.nodes].flat();
  const bulks = [data.bulkSwitch ?? [], data.bulkSwitches.nodes].flat();
  const ending = {
    title: t(`All cards that end with ${ends}`, `所有尾号为 ${ends} 的卡`),
    to: { page: 'cards', ends },
  };
  const numbered = {
    title: t(`All cards with the number ${ends}`, `所有号码为 ${ends} 的卡`),
    to: { page: 'cards', phone: ends },
  };
  return [
    ...cardsOf(data.byNumber, numbered),
    ...cardsOf(data.inUse, ending),
    ...cardsOf(data.retired, ending, 'yes'),
    ...switches.map(({ id, action, state, card }) => ({
      kind: t('Switch', '停复机请求'),
      title: `${labelOf(ACTIONS, action)} ${card.iccid}`,
      detail: tagOf(REQUEST_STATES, state),
      to: { page: 'cards', tab: 'switches', switch: id },
    })),
    ...bulks.map(({ id, action, cardCount, scene }) => ({
      kind: t('Bulk switch', '批量停复机'),
      title: `${labelOf(ACTIONS, action)} × ${figure(cardCount)}`,
      detail: scene,
      to: { page: 'cards', tab: 'bulks', bulk: id },
    })),
  ];
}
