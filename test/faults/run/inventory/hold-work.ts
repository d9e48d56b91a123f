import { graphql } from '../../../generated/gql.ts';
import type { FaultHoldChangeFragment } from '../../../generated/graphql.ts';
import type { Actor, Work } from '../actor.ts';
import type { Claim } from '../history.ts';
import { dateOf, HOTELS, NIGHTS } from './stock-work.ts';

const LONGEST_STAY = 3;
const MOST_LIVE_HOLDS = 2;

graphql(`
  fragment FaultHoldChange on HoldChange {
    duplicated
    hold { id: holdId round state checkIn checkOut qty expiresAt }
  }
`);
const PLACE = graphql(`
  mutation FaultPlace($input: HoldPlaceInput!) {
    result: holdPlace(input: $input) {
      __typename ...FaultHoldChange ... on InsufficientStockError { date remain duplicated }
    }
  }
`);
const CONFIRM = graphql(`
  mutation FaultConfirm($input: HoldConfirmInput!) {
    result: holdConfirm(input: $input) { __typename ...FaultHoldChange }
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

interface Round {
  hotelId: string;
  key: string;
  round: number;
}

const nameOf = ({ key, round }: Round) => `${key}/${round}`;
const after = (round: Round) => ({ ...round, round: round.round + 1 });

function claimOf(kind: string, round: Round, result: object | FaultHoldChangeFragment): Claim {
  const key = nameOf(round);
  if (!('hold' in result)) return { kind, key, facts: 'absent' };
  const { id, checkIn, checkOut, qty } = result.hold;
  return { kind, key, facts: { id, checkIn, checkOut, qty, isRefused: false } };
}

function newStay({ random }: Actor) {
  const first = random.between(1, NIGHTS - LONGEST_STAY + 1);
  const checkOut = dateOf(first + random.between(1, LONGEST_STAY));
  return { checkIn: dateOf(first), checkOut, qty: random.between(1, 2) };
}

async function place(actor: Actor, round: Round) {
  const ttlSeconds = actor.random.pick([undefined, 1, 3]);
  const result = await actor.perform({
    kind: 'holdPlace',
    key: nameOf(round),
    document: PLACE,
    variables: { input: { ...round, roomTypeId: 'double', ...newStay(actor), ttlSeconds } },
    refusals: ['InsufficientStockError'],
    claims: (answer) => [
      answer.__typename === 'InsufficientStockError'
        ? { kind: 'place', key: nameOf(round), facts: { isRefused: true } }
        : claimOf('place', round, answer),
    ],
  });
  return { isHeld: 'hold' in result, expires: ttlSeconds !== undefined };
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
async function release(actor: Actor, round: Round) {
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

export const holdWork: Work = async (actor) => {
  const { random } = actor;
  const live: Round[] = [];
  const step = async () => {
    let round = { hotelId: random.pick(HOTELS), key: actor.newKey(), round: 0 };
    if (live.length >= MOST_LIVE_HOLDS) {
      const oldest = live.shift()!;
      if ((await release(actor, oldest)) && random.chance(0.5)) round = after(oldest);
    }
    const { isHeld, expires } = await place(actor, round);
    if (!isHeld || (expires && random.chance(0.3))) return;
    if (expires && random.chance(0.6)) await confirm(actor, round);
    live.push(random.chance(0.4) ? await move(actor, round) : round);
  };
  return [[6, step]];
};
