import type { Answer, Api } from './api.ts';
import type { Span, Stay } from './plan.ts';
import { ReplayError } from './replay-error.ts';

const REFUSAL = '... on UserError { message }';
const HOLD_CHANGE = `... on HoldChange { duplicated hold { id state } } ${REFUSAL}`;

const SET = `mutation ($input: StockSetInput!) { result: stockSet(input: $input) { ${REFUSAL} } }`;
const PLACE = `mutation ($input: HoldPlaceInput!) {
  result: holdPlace(input: $input) { ${HOLD_CHANGE} }
}`;
const RELEASE = `mutation ($input: HoldReleaseInput!) {
  result: holdRelease(input: $input) { ${HOLD_CHANGE} }
}`;
const PENDING = `query ($hotelId: ID!) {
  result: holds(filter: { hotelId: $hotelId, state: RELEASE_PENDING }, first: 1) { nodes { key } }
}`;
const CALENDAR = `query ($hotelId: ID!, $roomTypeId: ID!, $from: Date!, $to: Date!) {
  result: stockCalendar(hotelId: $hotelId, roomTypeId: $roomTypeId, from: $from, to: $to) {
    date used held
  }
}`;
const CHECK = `query ($hotelId: ID!) {
  result: ledgerCheck(hotelId: $hotelId) { nightsChecked mismatchCount }
}`;

export interface HoldChange {
  duplicated: boolean;
  hold: { id: string; state: string };
}
export type HoldAnswer = Answer<HoldChange | { message: string }>;

export interface Night {
  date: string;
  used: number;
  held: number;
}

export interface LedgerCheck {
  nightsChecked: number;
  mismatchCount: number;
}

/** What the replay asks of the public API about one hotel. */
export interface HotelOperations {
  setTotal(span: Span): Promise<void>;
  place(stay: Stay): Promise<HoldAnswer>;
  release(stay: Stay): Promise<HoldAnswer>;
  hasPendingRelease(): Promise<boolean>;
  calendar(span: Span): Promise<Night[]>;
  ledgerCheck(): Promise<LedgerCheck>;
}

export function hotelOperations(api: Api, hotelId: string): HotelOperations {
  const rangeOf = ({ roomType, from, to }: Span) => ({ hotelId, roomTypeId: roomType, from, to });
  return {
    async setTotal(span) {
      // The reader of bookings has already decided which room types are one.
      const input = { ranges: [{ ...rangeOf(span), total: span.total }], allowSimilarIds: true };
      const { message } = (await api.send<{ message?: string }>(SET, { input })).result;
      if (message) throw new ReplayError(`Cannot stock room type ${span.roomType}: ${message}`);
    },
    place: ({ id, roomType, checkIn, checkOut }) =>
      api.send(PLACE, {
        input: { hotelId, key: id, roomTypeId: roomType, checkIn, checkOut, qty: 1 },
      }),
    release: ({ id }) => api.send(RELEASE, { input: { hotelId, key: id } }),
    hasPendingRelease: async () =>
      (await api.send<{ nodes: unknown[] }>(PENDING, { hotelId })).result.nodes.length > 0,
    calendar: async (span) => (await api.send<Night[]>(CALENDAR, rangeOf(span))).result,
    ledgerCheck: async () => (await api.send<LedgerCheck>(CHECK, { hotelId })).result,
  };
}
