import assert from 'node:assert/strict';
import { graphql } from '../../../generated/gql.ts';
import type { SwitchSource } from '../../../generated/graphql.ts';
import { mutate } from '../../../support/carrier.ts';
import type { Actor, Work } from '../actor.ts';
import type { Claim } from '../history.ts';
import type { Site } from '../site.ts';
import type { Carrier } from './carrier.ts';
import type { Action } from './history.ts';

const CARDS_OF_A_CLIENT = 4;
const ACTIONS: Action[] = ['STOP', 'RESUME'];
const SOURCES = ['AUTOMATIC', 'AUTOMATIC', 'AUTO_RENEWAL', 'MANUAL'] as const;

// A repeat gives the request as it stands, so its state is no part of the answer.
const SWITCH = {
  cardStop: graphql(`
    mutation FaultStop($input: CardSwitchInput!) {
      result: cardStop(input: $input) { __typename ... on SwitchRequest { id createdAt } }
    }
  `),
  cardResume: graphql(`
    mutation FaultResume($input: CardSwitchInput!) {
      result: cardResume(input: $input) { __typename ... on SwitchRequest { id createdAt } }
    }
  `),
};
const BULK = graphql(`
  mutation FaultBulk($input: CardBulkSwitchInput!) {
    result: cardBulkSwitch(input: $input) { __typename ... on BulkSwitch { id cardCount } }
  }
`);
const REPORT = graphql(`
  mutation FaultSwitchReport($input: CardSwitchReportInput!) {
    result: cardSwitchReport(input: $input) {
      __typename ... on CardSwitchReported { applied duplicated record { id action outcome } }
    }
  }
`);

/** The cards that a manual stop holds, which no other resume may switch on. */
const stoppedByHand = new WeakMap<Actor, Set<string>>();
const heldBy = (actor: Actor) => stoppedByHand.get(actor) as Set<string>;

function switchOne(actor: Actor, iccid: string, action: Action, asked: SwitchSource) {
  // A refusal is not stored, so a late repeat of it could be accepted. Bulks store what they skip.
  const source = action === 'RESUME' && heldBy(actor).delete(iccid) ? 'MANUAL' : asked;
  if (action === 'STOP' && source === 'MANUAL') heldBy(actor).add(iccid);
  const key = actor.newKey();
  const kind = action === 'STOP' ? 'cardStop' : 'cardResume';
  return actor.perform({
    kind,
    key,
    document: SWITCH[kind],
    variables: { input: { iccid, requestId: key, source } },
    header: actor.random.chance(0.1),
    claims: (result) => [
      { kind: 'switch', key, facts: 'id' in result ? { id: result.id, iccid, action } : 'absent' },
    ],
  });
}

/** A person does not wait for a doubt, so the first may land after the second, and undo it. */
async function switchAndReverse(actor: Actor, iccid: string) {
  for (const action of actor.random.shuffled(ACTIONS))
    await switchOne(actor, iccid, action, 'MANUAL');
}

function switchAll(actor: Actor, iccids: string[]) {
  const key = actor.newKey();
  const action = actor.random.pick(ACTIONS);
  const skipped = new Set(action === 'RESUME' ? heldBy(actor) : []);
  return actor.perform({
    kind: 'cardBulkSwitch',
    key,
    document: BULK,
    variables: { input: { iccids, action, requestId: key } },
    claims: (result) =>
      iccids.map((iccid): Claim => {
        const facts =
          'id' in result && !skipped.has(iccid) ? { bulkId: result.id, iccid, action } : 'absent';
        return { kind: 'switch', key: `${key}/${iccid}`, facts };
      }),
  });
}

function report(actor: Actor, iccid: string, now: Date) {
  const key = actor.newKey();
  const action = actor.random.pick(ACTIONS);
  const result = actor.random.pick(['SUCCEEDED', 'NOT_SENT', 'TIMEOUT'] as const);
  const finishedAt = now.toISOString();
  return actor.perform({
    kind: 'cardSwitchReport',
    key,
    document: REPORT,
    variables: { input: { reportId: key, iccid, action, result, finishedAt } },
    claims: (answer) => [
      { kind: 'switchReport', key, facts: 'record' in answer ? answer.record : 'absent' },
    ],
  });
}

/** Each card has one client, so the order of its answers says which state was wanted last. */
export function switchWork({ admin, databaseNow }: Site, carrier: Carrier): Work {
  return async (actor) => {
    const { random } = actor;
    stoppedByHand.set(actor, new Set());
    const register = async (number: number, carrierId: string) => {
      const iccid = `89861${String(actor.number).padStart(13, '0')}0${number}`;
      assert.equal((await mutate(admin, 'cardCreate', { iccid, carrierId })).__typename, 'Card');
      return iccid;
    };
    const reported = await register(0, carrier.reportedId);
    const own: string[] = [];
    while (own.length < CARDS_OF_A_CLIENT) own.push(await register(own.length + 1, carrier.id));
    return [
      [3, () => switchOne(actor, random.pick(own), random.pick(ACTIONS), random.pick(SOURCES))],
      [1, () => switchAndReverse(actor, random.pick(own))],
      [0.5, () => switchAll(actor, own.slice(random.between(0, 2)))],
      [1, () => report(actor, reported, databaseNow())],
    ];
  };
}
