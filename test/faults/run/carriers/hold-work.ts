// Work that a circuit or a quota holds back.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { graphql } from '../../../generated/gql.ts';
import { mutate } from '../../../support/carrier.ts';
import type { Client } from '../../../support/client.ts';
import { daily } from '../../../support/quotas.ts';
import type { Actor, Work } from '../actor.ts';
import { steadyNow } from './carrier.ts';
import { type Carriers, FIRST_QUOTA } from './carriers.ts';
import { SHARED_WITHIN_MS } from './check-holds.ts';
import { callTogether } from './gateway-work.ts';
import type { Notes } from './history.ts';
import { ACTIONS, switchOne } from './switch-work.ts';
import { oneAtATime } from './turns.ts';

const CALLS_AT_ONCE = 6;
const MOST_ROUNDS = 5;
// Most switches that were held go on in this time.
const GAP_MS = 8000;
// Time for an instance to see that the quota is used up, and alert.
const USED_UP_MS = 2000;
const AMPLE_QUOTA = 1_000_000;

const WAIT_REASON = graphql(`
  query FaultWaitReason($id: ID!) { result: switchRequest(id: $id) { __typename waitReason } }
`);
const RESIZE = graphql(`
  mutation FaultQuota($input: LimitGroupUpdateInput!) {
    result: limitGroupUpdate(input: $input) { __typename }
  }
`);

/** Says whether the gateway came to refuse a call for that reason. */
async function callUntilHeld(actor: Actor, carrierId: string, reason: 'CIRCUIT' | 'QUOTA') {
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const results = await callTogether(actor, CALLS_AT_ONCE, carrierId);
    if (results.some((result) => 'reason' in result && result.reason === reason)) return true;
  }
  return false;
}

async function switchAndLook(actor: Actor, iccid: string) {
  const request = await switchOne(actor, iccid, actor.random.pick(ACTIONS), 'AUTOMATIC');
  if (!('id' in request)) return;
  await actor.perform({
    kind: 'switchRequest',
    key: request.id,
    document: WAIT_REASON,
    variables: { id: request.id },
    isPassing: () => true,
    claims: () => [],
  });
}

async function rideOutOutage(actor: Actor, { flaky }: Carriers, { outages }: Notes) {
  flaky.sandbox.configure({ faults: { 'error-before': 1 } });
  try {
    if (!(await callUntilHeld(actor, flaky.id, 'CIRCUIT'))) return;
    const heldAt = steadyNow();
    await sleep(SHARED_WITHIN_MS);
    await switchAndLook(actor, flaky.card);
    await callTogether(actor, CALLS_AT_ONCE, flaky.id);
    await sleep(500);
    outages.push({ heldAt, endedAt: steadyNow() });
  } finally {
    flaky.sandbox.configure({ faults: {} });
  }
}

function resizing({ rationed }: Carriers, { quotaSizes }: Notes, maxCalls: number) {
  quotaSizes.push({ at: steadyNow(), maxCalls });
  return { id: rationed.quotaGroupId, quotas: daily(maxCalls) };
}

async function useUpQuota(actor: Actor, carriers: Carriers, notes: Notes) {
  const { id, card } = carriers.rationed;
  if (!(await callUntilHeld(actor, id, 'QUOTA'))) return;
  await sleep(USED_UP_MS);
  await switchAndLook(actor, card);
  const maxCalls = notes.quotaSizes.at(-1)!.maxCalls + FIRST_QUOTA;
  await actor.perform({
    kind: 'limitGroupUpdate',
    key: actor.newKey(),
    document: RESIZE,
    variables: { input: resizing(carriers, notes, maxCalls) },
    header: true,
    claims: () => [],
  });
}

/** As an operator would, so that what waits for it can end. */
export async function liftQuota(admin: Client, carriers: Carriers, notes: Notes) {
  const result = await mutate(admin, 'limitGroupUpdate', resizing(carriers, notes, AMPLE_QUOTA));
  assert.equal(result.__typename, 'LimitGroup', result.message);
}

export function holdWork(carriers: Carriers, notes: Notes): Work {
  const outage = oneAtATime(GAP_MS, (actor) => rideOutOutage(actor, carriers, notes));
  const quota = oneAtATime(GAP_MS, (actor) => useUpQuota(actor, carriers, notes));
  return async (actor) => {
    // One before the faults begin, as most of them excuse a call that passes the circuit.
    if (actor.number === 0) await outage(actor);
    return [
      [2, () => outage(actor)],
      [2, () => quota(actor)],
    ];
  };
}
