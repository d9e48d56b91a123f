import { graphql } from '../../../generated/gql.ts';
import type { SwitchSource } from '../../../generated/graphql.ts';
import type { Client } from '../../../support/client.ts';
import type { Actor, Work } from '../actor.ts';
import type { Claim } from '../history.ts';
import { createCard } from './carrier.ts';
import type { Carriers } from './carriers.ts';
import { exportRows } from './file-work.ts';
import type { Action, Notes } from './history.ts';
import { oneAtATime } from './turns.ts';

const CARDS_OF_A_CLIENT = 4;
const BARRED_GAP_MS = 5000;
// So that a report is not ahead of the database's clock, which may jump back before it is taken.
const REPORTED_AFTER_MS = 3_600_000;
export const ACTIONS: Action[] = ['STOP', 'RESUME'];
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

export function switchOne(actor: Actor, iccid: string, action: Action, asked: SwitchSource) {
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

async function switchAll(actor: Actor, iccids: string[], notes: Notes) {
  const key = actor.newKey();
  const action = actor.random.pick(ACTIONS);
  const skipped = new Set(action === 'RESUME' ? heldBy(actor) : []);
  const bulk = await actor.perform({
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
  if (!('id' in bulk)) return;
  const expected = iccids.filter((iccid) => !skipped.has(iccid));
  const filter = { bulk: bulk.id };
  await exportRows(actor, notes, { name: 'switch-requests', filter, column: 'iccid', expected });
}

/** `reportIds` are those of the card so far. */
async function report(actor: Actor, iccid: string, reportIds: string[], notes: Notes) {
  const key = actor.newKey();
  const action = actor.random.pick(ACTIONS);
  const result = actor.random.pick(['SUCCEEDED', 'NOT_SENT', 'TIMEOUT'] as const);
  const finishedAt = new Date(Date.now() - REPORTED_AFTER_MS).toISOString();
  await actor.perform({
    kind: 'cardSwitchReport',
    key,
    document: REPORT,
    variables: { input: { reportId: key, iccid, action, result, finishedAt } },
    claims: (answer) => [
      { kind: 'switchReport', key, facts: 'record' in answer ? answer.record : 'absent' },
    ],
  });
  reportIds.push(key);
  if (actor.random.chance(0.4)) return;
  const filter = { iccid };
  await exportRows(actor, notes, {
    name: 'switches',
    filter,
    column: 'report_id',
    expected: reportIds,
  });
}

/** Each card has one client at a time, so the order of its answers says which state was wanted last. */
export function switchWork(admin: Client, { main, reported }: Carriers, notes: Notes): Work {
  const stopBarred = oneAtATime(BARRED_GAP_MS, (actor) =>
    switchOne(actor, main.barredCard, 'STOP', 'AUTOMATIC'),
  );
  return async (actor) => {
    const { random } = actor;
    stoppedByHand.set(actor, new Set());
    const register = (number: number, carrierId: string) =>
      createCard(admin, actor.number, number, { carrierId });
    const reportedCard = await register(0, reported.id);
    const reportIds: string[] = [];
    const own: string[] = [];
    while (own.length < CARDS_OF_A_CLIENT) own.push(await register(own.length + 1, main.id));
    return [
      [3, () => switchOne(actor, random.pick(own), random.pick(ACTIONS), random.pick(SOURCES))],
      [1, () => switchAndReverse(actor, random.pick(own))],
      [0.5, () => switchAll(actor, own.slice(random.between(0, 2)), notes)],
      [1, () => report(actor, reportedCard, reportIds, notes)],
      [1, () => stopBarred(actor)],
    ];
  };
}
