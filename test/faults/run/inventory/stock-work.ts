import assert from 'node:assert/strict';
import { graphql } from '../../../generated/gql.ts';
import type { FaultStockResultFragment, StockBatchOpInput } from '../../../generated/graphql.ts';
import { mutate } from '../../../support/carrier.ts';
import type { Actor, Work } from '../actor.ts';
import type { Claim } from '../history.ts';
import type { Site } from '../site.ts';

export const HOTELS = ['h1', 'h2', 'h3'];
export const NIGHTS = 12;
// Few, so that nights sell out again and again.
const ROOMS = 24;
const HOT_SHARE = 0.25;
const LARGEST_BATCH = 30;

graphql(`
  fragment FaultStockResult on StockOpResult {
    __typename
    ... on StockChange { changed remain duplicated }
    ... on InsufficientStockError { remain duplicated }
  }
`);
const SINGLE = {
  stockDeduct: graphql(`
    mutation FaultDeduct($input: StockOpInput!) {
      result: stockDeduct(input: $input) { ...FaultStockResult }
    }
  `),
  stockRelease: graphql(`
    mutation FaultRelease($input: StockOpInput!) {
      result: stockRelease(input: $input) { ...FaultStockResult }
    }
  `),
};
const APPLY = graphql(`
  mutation FaultApply($ops: [StockBatchOpInput!]!) {
    result: stockApply(input: { ops: $ops }) { ...FaultStockResult }
  }
`);

/** From 1. */
export const dateOf = (night: number) => `2031-05-${String(night).padStart(2, '0')}`;

function newOp(actor: Actor): StockBatchOpInput {
  const { random } = actor;
  const isHot = random.chance(HOT_SHARE);
  return {
    kind: random.chance(0.52) ? 'DEDUCT' : 'RELEASE',
    hotelId: isHot ? HOTELS[0]! : random.pick(HOTELS),
    roomTypeId: 'double',
    date: dateOf(isHot ? 1 : random.between(1, NIGHTS)),
    qty: random.between(1, 3),
    opId: actor.newKey(),
  };
}

function claimOf({ opId, ...op }: StockBatchOpInput, result: FaultStockResultFragment): Claim {
  if (!('remain' in result)) return { kind: 'entry', key: opId, facts: 'absent' };
  const change =
    'changed' in result
      ? { outcome: 'APPLIED', changed: result.changed }
      : { outcome: 'REFUSED', changed: 0 };
  return { kind: 'entry', key: opId, facts: { ...op, ...change, remain: result.remain } };
}

function single(actor: Actor) {
  const op = newOp(actor);
  const { kind: opKind, ...input } = op;
  const kind = opKind === 'DEDUCT' ? 'stockDeduct' : 'stockRelease';
  return actor.perform({
    kind,
    key: op.opId,
    document: SINGLE[kind],
    variables: { input },
    header: actor.random.chance(0.1),
    refusals: ['InsufficientStockError'],
    claims: (result) => [claimOf(op, result)],
  });
}

function batch(actor: Actor) {
  const ops = Array.from({ length: actor.random.between(2, LARGEST_BATCH) }, () => newOp(actor));
  return actor.perform({
    kind: 'stockApply',
    key: ops[0]!.opId,
    document: APPLY,
    variables: { ops },
    refusals: ['InsufficientStockError'],
    claims: (results) => ops.map((op, index) => claimOf(op, results[index]!)),
  });
}

export async function stockWork({ admin }: Site): Promise<Work> {
  const nights = { roomTypeId: 'double', from: dateOf(1), to: dateOf(NIGHTS), total: ROOMS };
  const ranges = HOTELS.map((hotelId) => ({ hotelId, ...nights }));
  assert.equal((await mutate(admin, 'stockSet', { ranges })).__typename, 'StockUpdated');
  return async (actor) => [
    [45, () => single(actor)],
    [10, () => batch(actor)],
  ];
}
