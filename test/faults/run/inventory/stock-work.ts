import { graphql } from '../../../generated/gql.ts';
import type { FaultStockResultFragment, StockBatchOpInput } from '../../../generated/graphql.ts';
import type { Actor, Work } from '../actor.ts';
import type { Claim } from '../history.ts';
import type { HttpResponse } from '../wire.ts';
import { dateOf, HOTELS, NIGHTS, ROOM_TYPE } from './hotels.ts';

const HOT_SHARE = 0.25;
const LARGEST_BATCH = 30;
const INSUFFICIENT_CODE = 310403;
const REPEATED_BY_GRAPHQL_SHARE = 0.1;

graphql(`
  fragment FaultStockResult on StockOpResult {
    __typename
    ... on StockChange { changed remain duplicated }
    ... on InsufficientStockError { cause remain duplicated }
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

export function newOp(actor: Actor, given?: Partial<StockBatchOpInput>): StockBatchOpInput {
  const { random } = actor;
  const isHot = random.chance(HOT_SHARE);
  return {
    kind: random.chance(0.52) ? 'DEDUCT' : 'RELEASE',
    hotelId: isHot ? HOTELS[0]! : random.pick(HOTELS),
    roomTypeId: ROOM_TYPE,
    date: dateOf(isHot ? 1 : random.between(1, NIGHTS)),
    qty: random.between(1, 3),
    opId: actor.newKey(),
    ...given,
  };
}

/** A route's refusal tells neither its cause nor what remains. */
type Result = FaultStockResultFragment | { __typename: 'InsufficientStockError' };

export function claimOf({ opId, ...op }: StockBatchOpInput, result: Result): Claim {
  const claim = { kind: 'entry', key: opId };
  if (result.__typename === 'StockChange') {
    const { changed, remain } = result;
    return { ...claim, facts: { ...op, outcome: 'APPLIED', changed, remain } };
  }
  if (result.__typename !== 'InsufficientStockError') return { ...claim, facts: 'absent' };
  const told = 'cause' in result && { cause: result.cause, remain: result.remain };
  return { ...claim, facts: { ...op, outcome: 'REFUSED', changed: 0, ...told } };
}

export function single(actor: Actor, op: StockBatchOpInput) {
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

function readRoute({ status, text }: HttpResponse): Result | string {
  const { code, success, data } = JSON.parse(text);
  if (status === 503) return 'status 503';
  if (status === 500) return 'INTERNAL';
  if (success) return { __typename: 'StockChange', ...data };
  return { __typename: code === INSUFFICIENT_CODE ? 'InsufficientStockError' : 'ValidationError' };
}

export function byRoute(actor: Actor, op: StockBatchOpInput) {
  const { kind, hotelId, roomTypeId, ...fields } = op;
  const action = kind.toLowerCase();
  return actor.perform({
    kind: `${action} by route`,
    key: op.opId,
    request: {
      path: `/internal/resource/hotels/${hotelId}/room-types/${roomTypeId}/${action}`,
      body: JSON.stringify(fields),
      read: readRoute,
    },
    refusals: ['InsufficientStockError'],
    claims: (result) => [claimOf(op, result)],
  });
}

export const stockWork: Work = async (actor) => {
  const useRoute = async () => {
    const op = newOp(actor);
    await byRoute(actor, op);
    // The two share the ledger, so both answers must be of the one entry.
    if (actor.random.chance(REPEATED_BY_GRAPHQL_SHARE)) await single(actor, op);
  };
  return [
    [35, () => single(actor, newOp(actor))],
    [10, useRoute],
    [10, () => batch(actor)],
  ];
};
