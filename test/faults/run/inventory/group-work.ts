import { graphql } from '../../../generated/gql.ts';
import type { FaultHoldFragment } from '../../../generated/graphql.ts';
import type { Actor, Work } from '../actor.ts';
import {
  after,
  holdClaim,
  nameOf,
  newStay,
  newTtl,
  type Round,
  refusalClaim,
} from './hold-work.ts';
import { HOTELS, ROOM_TYPE } from './hotels.ts';

const LARGEST_GROUP = 4;
const MOST_TRIES = 3;
const MOST_LIVE_GROUPS = 3;

const PLACE = graphql(`
  mutation FaultPlaceAll($holds: [HoldPlaceInput!]!) {
    result: holdPlaceAll(input: { holds: $holds }) {
      __typename
      ... on HoldsPlaced { duplicated holds { ...FaultHold } }
      ... on InsufficientStockError { key index cause date remain duplicated }
    }
  }
`);
const CHANGES = {
  confirm: {
    kind: 'holdConfirmAll',
    refusals: ['ConflictError'],
    document: graphql(`
      mutation FaultConfirmAll($holds: [HoldRoundInput!]!) {
        result: holdConfirmAll(input: { holds: $holds }) {
          __typename ... on HoldsChanged { duplicated holds { ...FaultHold } }
        }
      }
    `),
  },
  release: {
    kind: 'holdReleaseAll',
    refusals: [],
    document: graphql(`
      mutation FaultReleaseAll($holds: [HoldRoundInput!]!) {
        result: holdReleaseAll(input: { holds: $holds }) {
          __typename ... on HoldsChanged { duplicated holds { ...FaultHold } }
        }
      }
    `),
  },
};

function claimsOf(kind: string, group: Round[], result: object | { holds: FaultHoldFragment[] }) {
  const holds = 'holds' in result ? result.holds : [];
  return group.map((round, index) => holdClaim(kind, round, holds[index]));
}

/** Each hold has its own time limit, so that a late confirm finds only some of them expired. */
async function placeAll(actor: Actor, group: Round[]) {
  const terms = () => ({ roomTypeId: ROOM_TYPE, ...newStay(actor), ttlSeconds: newTtl(actor) });
  const result = await actor.perform({
    kind: 'holdPlaceAll',
    key: nameOf(group[0]!),
    document: PLACE,
    variables: { holds: group.map((round) => ({ ...round, ...terms() })) },
    refusals: ['InsufficientStockError'],
    claims: (answer) =>
      'cause' in answer
        ? group.map((round) => refusalClaim(round, answer))
        : claimsOf('place', group, answer),
  });
  return 'holds' in result;
}

function changeAll(actor: Actor, effect: keyof typeof CHANGES, group: Round[]) {
  const holds = actor.random.shuffled(group);
  return actor.perform({
    ...CHANGES[effect],
    key: nameOf(group[0]!),
    variables: { holds },
    claims: (answer) => claimsOf(effect, holds, answer),
  });
}

export function groupWork(): Work {
  const live: { group: Round[]; isUnconfirmed: boolean }[] = [];

  const step = async (actor: Actor) => {
    const { random } = actor;
    if (live.length >= MOST_LIVE_GROUPS) {
      const { group, isUnconfirmed } = live.shift()!;
      if (isUnconfirmed) await changeAll(actor, 'confirm', group);
      await changeAll(actor, 'release', group);
    }
    const hotelId = random.pick(HOTELS);
    const newRound = () => ({ hotelId, key: actor.newKey(), round: 0 });
    let group = Array.from({ length: random.between(2, LARGEST_GROUP) }, newRound);
    for (let tries = 1; !(await placeAll(actor, group)); tries++) {
      if (tries === MOST_TRIES) return;
      group = group.map(after);
    }
    const isUnconfirmed = random.chance(0.4);
    if (!isUnconfirmed) await changeAll(actor, 'confirm', group);
    live.push({ group, isUnconfirmed });
  };
  return async (actor) => [[3, () => step(actor)]];
}
