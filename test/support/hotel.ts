import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import { graphql } from '../generated/gql.ts';
import type {
  HoldMoveInput,
  HoldPlaceInput,
  LedgerEntryFilter,
  StockBatchOpInput,
  StockOpInput,
  StockRangeInput,
  StockRestrictionInput,
} from '../generated/graphql.ts';
import type { Client } from './client.ts';

graphql(`
  fragment OpResult on StockOpResult {
    __typename
    ... on StockChange { changed remain duplicated }
    ... on InsufficientStockError { date remain duplicated }
    ... on ConflictError { message }
    ... on ValidationError { issues { path } }
  }
  fragment HoldFields on Hold { id holdId key round state roomTypeId checkIn checkOut qty expiresAt }
  fragment Change on HoldChange { duplicated hold { ...HoldFields } }
`);

const STOCK_SET = graphql(`
  mutation StockSet($ranges: [StockRangeInput!]!) {
    stockSet(input: { ranges: $ranges }) {
      __typename
      ... on StockUpdated { nights }
      ... on UserError { message }
    }
  }
`);
const RESTRICT = graphql(`
  mutation StockRestrict($ranges: [StockRestrictionInput!]!) {
    stockRestrict(input: { ranges: $ranges }) {
      __typename
      ... on StockRestricted { nights changed oversoldCount oversold { roomTypeId date oversold } }
      ... on UserError { message }
      ... on ValidationError { issues { path } }
    }
  }
`);
export const DEDUCT = graphql(`
  mutation Deduct($input: StockOpInput!) { stockDeduct(input: $input) { ...OpResult } }
`);
const RELEASE = graphql(`
  mutation Release($input: StockOpInput!) { stockRelease(input: $input) { ...OpResult } }
`);
const APPLY = graphql(`
  mutation Apply($ops: [StockBatchOpInput!]!) { stockApply(input: { ops: $ops }) { ...OpResult } }
`);
const PLACE = graphql(`
  mutation Place($input: HoldPlaceInput!) {
    holdPlace(input: $input) {
      __typename
      ...Change
      ... on InsufficientStockError { date remain duplicated }
      ... on ValidationError { issues { path } }
    }
  }
`);
const MOVE = graphql(`
  mutation Move($input: HoldMoveInput!) {
    holdMove(input: $input) {
      __typename
      ...Change
      ... on InsufficientStockError { date remain duplicated }
      ... on UserError { message }
    }
  }
`);
const HOLD_RELEASE = graphql(`
  mutation HoldRelease($input: HoldReleaseInput!) {
    holdRelease(input: $input) { __typename ...Change ... on UserError { message } }
  }
`);
const CONFIRM = graphql(`
  mutation Confirm($input: HoldConfirmInput!) { holdConfirm(input: $input) { __typename ...Change } }
`);
const HOLD = graphql(`
  query Hold($hotelId: ID!, $key: String!, $round: Int) {
    hold(hotelId: $hotelId, key: $key, round: $round) { ...HoldFields }
  }
`);
const CALENDAR = graphql(`
  query Calendar($hotelId: ID!, $roomTypeId: ID!, $from: Date!, $to: Date!) {
    stockCalendar(hotelId: $hotelId, roomTypeId: $roomTypeId, from: $from, to: $to) {
      date total used held remain
    }
  }
`);
const ENTRIES = graphql(`
  query Entries($filter: LedgerEntryFilter) {
    ledgerEntries(filter: $filter, first: 100) {
      nodes { opId kind outcome roomTypeId date qty changed remain holdId createdAt }
    }
  }
`);
const CHECK = graphql(`
  query Check($hotelId: ID) {
    ledgerCheck(hotelId: $hotelId) {
      nightsChecked
      mismatchCount
      mismatches { roomTypeId date used held expectedUsed expectedHeld }
    }
  }
`);

/** A night of May 2031. */
export function may(day: number) {
  return `2031-05-${String(day).padStart(2, '0')}`;
}

/** One hotel's API. What a test leaves out is one double room on the 1st of May. */
export class Hotel {
  readonly client: Client;
  readonly id: string;

  constructor(client: Client, id: string = randomUUID()) {
    this.client = client;
    this.id = id;
  }

  /** A new hotel with these totals, from the 1st of May. */
  static async stocked(client: Client, ...totals: number[]) {
    const hotel = new Hotel(client);
    const result = await hotel.set(
      ...totals.map((total, index) => ({ from: may(index + 1), total })),
    );
    expect(result).toMatchObject({ nights: totals.length });
    return hotel;
  }

  /** The same hotel through another instance or key. */
  via(client: Client) {
    return new Hotel(client, this.id);
  }

  op(input?: Partial<StockOpInput>): StockOpInput {
    return {
      hotelId: this.id,
      roomTypeId: 'double',
      date: may(1),
      qty: 1,
      opId: randomUUID(),
      ...input,
    };
  }

  async set(...parts: (Partial<StockRangeInput> & { total: number })[]) {
    const ranges = parts.map(({ from = may(1), to = from, ...rest }) => {
      return { hotelId: this.id, roomTypeId: 'double', from, to, ...rest };
    });
    return (await this.client.data(STOCK_SET, { ranges })).stockSet;
  }

  async restrict(...parts: Partial<StockRestrictionInput>[]) {
    const ranges = parts.map(({ from = may(1), to = from, ...rest }) => {
      return { hotelId: this.id, roomTypeId: 'double', from, to, ...rest };
    });
    return (await this.client.data(RESTRICT, { ranges })).stockRestrict;
  }

  async deduct(input?: Partial<StockOpInput>) {
    return (await this.client.data(DEDUCT, { input: this.op(input) })).stockDeduct;
  }

  async release(input?: Partial<StockOpInput>) {
    return (await this.client.data(RELEASE, { input: this.op(input) })).stockRelease;
  }

  async apply(parts: Partial<StockBatchOpInput>[]) {
    const ops = parts.map(({ kind = 'DEDUCT', ...rest }) => ({ kind, ...this.op(rest) }));
    return (await this.client.data(APPLY, { ops })).stockApply;
  }

  async place(key: string, rest?: Partial<HoldPlaceInput>) {
    const stay = { roomTypeId: 'double', checkIn: may(1), checkOut: may(2), qty: 1 };
    const input = { hotelId: this.id, key, round: 0, ...stay, ...rest };
    return (await this.client.data(PLACE, { input })).holdPlace;
  }

  async move(key: string, changes: Partial<HoldMoveInput>) {
    const input = { hotelId: this.id, key, round: 0, ...changes };
    return (await this.client.data(MOVE, { input })).holdMove;
  }

  async releaseHold(key: string, round = 0) {
    return (await this.client.data(HOLD_RELEASE, { input: { hotelId: this.id, key, round } }))
      .holdRelease;
  }

  async confirm(key: string, round = 0) {
    return (await this.client.data(CONFIRM, { input: { hotelId: this.id, key, round } }))
      .holdConfirm;
  }

  async hold(key: string, round?: number) {
    return (await this.client.data(HOLD, { hotelId: this.id, key, round })).hold;
  }

  async stateOf(key: string) {
    return (await this.hold(key))?.state;
  }

  async calendar(from = may(1), to = may(31)) {
    return (await this.client.data(CALENDAR, { hotelId: this.id, roomTypeId: 'double', from, to }))
      .stockCalendar;
  }

  async used() {
    return (await this.calendar()).map((night) => night.used);
  }

  /** Oldest first. */
  async entries(filter?: LedgerEntryFilter) {
    const data = await this.client.data(ENTRIES, { filter: { hotelId: this.id, ...filter } });
    return data.ledgerEntries.nodes.toReversed();
  }

  async check() {
    return (await this.client.data(CHECK, { hotelId: this.id })).ledgerCheck;
  }
}

export function countTypes(results: { __typename: string }[]) {
  const groups = Map.groupBy(results, (result) => result.__typename);
  return Object.fromEntries([...groups].map(([type, members]) => [type, members.length]));
}
