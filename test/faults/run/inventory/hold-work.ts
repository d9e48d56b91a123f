import { graphql } from '../../../generated/gql.ts';
import type { FaultHoldFragment } from '../../../generated/graphql.ts';
import type { Actor, Work } from '../actor.ts';
import type { Claim } from '../history.ts';
import type { Stay } from './history.ts';
import { dateOf, HOTELS, NIGHTS, ROOM_TYPE } from './hotels.ts';

const LONGEST_STAY = 3;
const MOST_LIVE_HOLDS = 48;
const MOST_CARTS = 8;
const SHORTEST_TTL_SECONDS = 1;

graphql(`
  fragment FaultHold on Hold { id: holdId key round groupId state checkIn checkOut qty expiresAt }
`);
graphql(`
  fragment FaultHoldChange on HoldChange { duplicated hold { ...FaultHold } }
`);
const PLACE = graphql(`
  mutation FaultPlace($input: HoldPlaceInput!) {
    result: holdPlace(input: $input) {
      __typename ...FaultHoldChange ... on InsufficientStockError { cause date remain duplicated }
    }
  }
`);
const CONFIRM = graphql(`
  mutation FaultConfirm($input: HoldConfirmInput!) {
    result: holdConfirm(input: $input) { __typename ...FaultHoldChange }
  }
`);
const EXTEND = graphql(`
  mutation FaultExtend($input: HoldExtendInput!) {
    result: holdExtend(input: $input) { __typename ...FaultHoldChange }
  }
`);
const MOVE = graphql(`
  mutation FaultMove($input: HoldMoveInput!) {
    result: holdMove(input: $input) { __typename ...FaultHoldChange }
  }
`);
const RELEASE = graphql(`
  mutation FaultHoldRelease($input: HoldReleaseInput!) {
    result: holdRelease(input: $input) { __typename ...FaultHoldChange }
  }
`);

export interface Round {
  hotelId: string;
  key: string;
  round: number;
}

export const nameOf = ({ key, round }: Round) => `${key}/${round}`;
export const after = (round: Round) => ({ ...round, round: round.round + 1 });

export function holdClaim(kind: string, round: Round, hold?: FaultHoldFragment): Claim {
  const key = nameOf(round);
  if (!hold) return { kind, key, facts: 'absent' };
  const { id, groupId, checkIn, checkOut, qty } = hold;
  return { kind, key, facts: { id, groupId, checkIn, checkOut, qty, isRefused: false } };
}

export function refusalClaim(
  round: Round,
  { cause, date }: { cause: string; date: string },
): Claim {
  return { kind: 'place', key: nameOf(round), facts: { isRefused: true, cause, date } };
}

const claimOf = (kind: string, round: Round, result: object | { hold: FaultHoldFragment }) =>
  holdClaim(kind, round, 'hold' in result ? result.hold : undefined);

export function newStay({ random }: Actor): Stay {
  const first = random.between(1, NIGHTS - LONGEST_STAY + 1);
  const checkOut = dateOf(first + random.between(1, LONGEST_STAY));
  return { checkIn: dateOf(first), checkOut, qty: random.between(1, 2) };
}

export const newTtl = ({ random }: Actor) => random.pick([undefined, SHORTEST_TTL_SECONDS, 3]);

/** Says whether it has its rooms. */
export async function place(actor: Actor, round: Round, terms: Stay & { ttlSeconds?: number }) {
  const result = await actor.perform({
    kind: 'holdPlace',
    key: nameOf(round),
    document: PLACE,
    variables: { input: { ...round, roomTypeId: ROOM_TYPE, ...terms } },
    refusals: ['InsufficientStockError'],
    claims: (answer) => [
      'cause' in answer ? refusalClaim(round, answer) : claimOf('place', round, answer),
    ],
  });
  return 'hold' in result;
}

function extend(actor: Actor, round: Round) {
  return actor.perform({
    kind: 'holdExtend',
    key: nameOf(round),
    document: EXTEND,
    variables: { input: { ...round, ttlSeconds: actor.random.between(2, 4) } },
    refusals: ['ConflictError'],
    answerVaries: true,
    claims: () => [],
  });
}

function confirm(actor: Actor, round: Round) {
  return actor.perform({
    kind: 'holdConfirm',
    key: nameOf(round),
    document: CONFIRM,
    variables: { input: round },
    refusals: ['ConflictError'],
    claims: (answer) => [claimOf('confirm', round, answer)],
  });
}

/** Gives the round that is now the hold's. */
async function move(actor: Actor, round: Round) {
  const result = await actor.perform({
    kind: 'holdMove',
    key: nameOf(round),
    document: MOVE,
    variables: { input: { ...round, ...newStay(actor) } },
    refusals: ['ConflictError'],
    isPassing: ({ __typename }) => __typename === 'InsufficientStockError',
    claims: (answer) => [claimOf('move', after(round), answer)],
  });
  return 'hold' in result ? after(round) : round;
}

/** Says whether the next round can begin. */
export async function release(actor: Actor, round: Round) {
  const result = await actor.perform({
    kind: 'holdRelease',
    key: nameOf(round),
    document: RELEASE,
    variables: { input: round },
    // A stray send of a refused move may have got through since.
    refusals: ['ConflictError'],
    claims: (answer) => [claimOf('release', round, answer)],
  });
  return 'hold' in result && result.hold.state === 'DONE';
}

/** Clients carry on with each other's holds, so that even a short run takes some to their ends. */
export function holdWork(): Work {
  const live: Round[] = [];

  const book = async (actor: Actor) => {
    const { random } = actor;
    let round = { hotelId: random.pick(HOTELS), key: actor.newKey(), round: 0 };
    if (random.chance(live.length / MOST_LIVE_HOLDS)) {
      const oldest = live.shift()!;
      if ((await release(actor, oldest)) && random.chance(0.5)) round = after(oldest);
    }
    const ttlSeconds = newTtl(actor);
    if (!(await place(actor, round, { ...newStay(actor), ttlSeconds }))) return;
    if (ttlSeconds && random.chance(0.4)) await extend(actor, round);
    if (ttlSeconds && random.chance(0.3)) return;
    if (ttlSeconds && random.chance(0.6)) await confirm(actor, round);
    live.push(random.chance(0.4) ? await move(actor, round) : round);
  };

  const carts: { round: Round; placedAt: number }[] = [];
  /** Comes back to a hold at about its expiry, or after it. */
  const dawdle = async (actor: Actor) => {
    const { random } = actor;
    const ttlSeconds = SHORTEST_TTL_SECONDS;
    if (carts[0] && performance.now() > carts[0].placedAt + ttlSeconds * 900) {
      const { round } = carts.shift()!;
      if (random.chance(0.3)) await extend(actor, round);
      else if ('hold' in (await confirm(actor, round))) live.push(round);
    }
    if (carts.length >= MOST_CARTS) return;
    const round = { hotelId: random.pick(HOTELS), key: actor.newKey(), round: 0 };
    const placedAt = performance.now();
    if (await place(actor, round, { ...newStay(actor), ttlSeconds }))
      carts.push({ round, placedAt });
  };

  return async (actor) => [
    [8, () => book(actor)],
    [3, () => dawdle(actor)],
  ];
}
