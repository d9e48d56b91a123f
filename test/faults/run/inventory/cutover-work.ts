import { graphql } from '../../../generated/gql.ts';
import type { Actor } from '../actor.ts';
import { readJson } from '../routes.ts';
import { load, look, lookAtExport, upload } from './files.ts';
import type { Reading } from './history.ts';
import { nameOf, release } from './hold-work.ts';
import { dateOf, ROOM_TYPE } from './hotels.ts';
import { byRoute, claimOf, newOp } from './stock-work.ts';

const STEPS = {
  cutoverBegin: graphql(`
    mutation FaultCutoverBegin($input: CutoverInput!) {
      result: cutoverBegin(input: $input) { __typename }
    }
  `),
  cutoverComplete: graphql(`
    mutation FaultCutoverComplete($input: CutoverInput!) {
      result: cutoverComplete(input: $input) { __typename }
    }
  `),
};
// Before any hold, whatever the database's clock does.
const LIST_MADE_AT = '2020-01-01T00:00:00Z';

/** Moves a hotel in with a deduct of two rooms and a hold of one, and then uses both. */
export async function moveHotelIn(actor: Actor): Promise<Reading[]> {
  const hotelId = `new-${actor.newKey()}`;
  const [date, checkOut] = [dateOf(1), dateOf(2)];
  const room = { hotel_id: hotelId, room_type_id: ROOM_TYPE };
  const stay = { ...room, check_in: date, check_out: checkOut, qty: 1 };
  const op = newOp(actor, { kind: 'DEDUCT', hotelId, date, qty: 2 });
  const oldAnswer = { changed: 2, remain: 8 };
  const hold = { hotelId, key: actor.newKey(), round: 0 };
  const advance = (kind: keyof typeof STEPS) =>
    actor.perform({
      kind,
      key: hotelId,
      document: STEPS[kind],
      variables: { input: { hotelIds: [hotelId] } },
      claims: () => [],
    });

  await advance('cutoverBegin');
  await load(actor, 'cutover-counts', [{ ...room, date, used: 3, total: 10 }]);
  await load(
    actor,
    'cutover-operations',
    [{ ...room, op_id: op.opId, kind: op.kind, date, qty: op.qty, ...oldAnswer }],
    [claimOf(op, { __typename: 'StockChange', ...oldAnswer, duplicated: false })],
  );
  await load(
    actor,
    'cutover-holds',
    [{ ...stay, key: hold.key, round: hold.round }],
    [{ kind: 'place', key: nameOf(hold), facts: { checkIn: date, checkOut, qty: 1 } }],
  );
  await advance('cutoverComplete');
  await byRoute(actor, op);

  const exported = (name: string, columns: string[], expected: string[], filter = {}) =>
    lookAtExport(actor, name, { hotelId, ...filter }, columns, expected);
  const comparison = upload(
    `/comparisons/bookings?asOf=${LIST_MADE_AT}`,
    [hold.key, 'unplaced'].map((key) => ({ ...stay, key })),
    readJson(({ lists }) => ({
      lines: Object.values<{ key: string; reason: string }[]>(lists)
        .flat()
        .map(({ key, reason }) => `${key} ${reason}`),
    })),
  );
  const readings = [
    await exported('holds', ['key', 'state'], [`${hold.key} HELD`]),
    await exported('ledger', ['changed', 'remain'], ['2 8'], { opId: op.opId }),
    await exported('occupancy', ['total', 'sold', 'held'], ['10 3 1'], { from: date, to: date }),
    await look(actor, 'comparison of bookings', comparison, ['unplaced NEVER_PLACED']),
  ];
  await release(actor, hold);
  return [...readings, await exported('stock', ['total', 'used', 'held'], ['10 2 0'])];
}
