import { type Hotel, may } from './hotel.ts';

const HOLD = '{ key round state groupId expiresAt }';
const REFUSAL =
  '... on InsufficientStockError { cause date remain key roomTypeId index latestRoundOfKey duplicated }';
const ONE = `... on HoldChange { duplicated latestRound hold ${HOLD} }`;
const SEVERAL = `{ duplicated latestRounds holds ${HOLD} }`;
const SELECTIONS = {
  holdPlace: `${ONE} ${REFUSAL}`,
  holdMove: `${ONE} ${REFUSAL}`,
  holdExtend: ONE,
  holdConfirm: ONE,
  holdRelease: ONE,
  holdPlaceAll: `... on HoldsPlaced ${SEVERAL} ${REFUSAL}`,
  holdConfirmAll: `... on HoldsChanged ${SEVERAL}`,
  holdReleaseAll: `... on HoldsChanged ${SEVERAL}`,
};

/** Sends a mutation of holds, and selects all that it can answer. */
export async function ask(hotel: Hotel, name: keyof typeof SELECTIONS, input: object) {
  const type = `H${name.slice(1)}Input`;
  const query = `mutation ($input: ${type}!) {
    result: ${name}(input: $input) { __typename ${SELECTIONS[name]} ... on UserError { message } } }`;
  return (await hotel.client.data(query, { input })).result;
}

export const named = (hotel: Hotel, key: string, round = 0) => ({ hotelId: hotel.id, key, round });
export const stay = (hotel: Hotel, key: string, from: number, to: number, rest?: object) => ({
  ...named(hotel, key),
  roomTypeId: 'double',
  checkIn: may(from),
  checkOut: may(to),
  qty: 1,
  ...rest,
});
