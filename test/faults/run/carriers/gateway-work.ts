import { graphql } from '../../../generated/gql.ts';
import type { Actor, Work } from '../actor.ts';
import { steadyNow } from './carrier.ts';
import { type Carriers, METERED_QPS, OWN_OPERATION, STRICT_OPERATION } from './carriers.ts';
import { oneAtATime } from './turns.ts';

const MAX_WAIT_MS = 200;
const RUSH_GAP_MS = 300;

const CALL = graphql(`
  mutation FaultCall($input: CarrierCallInput!) {
    result: carrierCall(input: $input) {
      __typename
      ... on CarrierReply { attempts durationMs }
      ... on CarrierCallError { category mayHaveArrived durationMs }
      ... on RateLimitedError { reason }
    }
  }
`);
const ACQUIRE = graphql(`
  mutation FaultAcquire($input: PermitAcquireInput!) {
    result: permitAcquire(input: $input) { __typename ... on Permit { id } }
  }
`);
const REPORT = graphql(`
  mutation FaultPermitReport($input: PermitReportInput!) {
    result: permitReport(input: $input) { __typename ... on PermitReported { category } }
  }
`);

/** It is about one of ten cards that are not registered. */
function call(actor: Actor, carrierId: string, operation = OWN_OPERATION) {
  const key = actor.newKey();
  const parameters = {
    iccid: `8986000000000000000${actor.random.between(0, 9)}`,
    key,
    askedAt: steadyNow(),
  };
  return actor.perform({
    kind: 'carrierCall',
    key,
    document: CALL,
    variables: {
      input: { carrierId, operation, parameters, maxWaitMs: actor.random.pick([0, MAX_WAIT_MS]) },
    },
    header: 'once',
    refusals: ['CarrierCallError'],
    isPassing: (result) =>
      result.__typename === 'RateLimitedError' ||
      ('category' in result &&
        (!result.mayHaveArrived || result.category === 'UPSTREAM_THROTTLED')),
    claims(result) {
      if (result.__typename === 'CarrierReply') return [{ kind: 'call', key, facts: {} }];
      const mayHaveArrived = 'category' in result && result.mayHaveArrived;
      return [{ kind: 'call', key, facts: mayHaveArrived ? 'unknown' : 'absent' }];
    },
  });
}

export function callTogether(actor: Actor, count: number, carrierId: string, operation?: string) {
  return Promise.all(Array.from({ length: count }, () => call(actor, carrierId, operation)));
}

async function usePermit(actor: Actor, carrierId: string) {
  const key = actor.newKey();
  const permit = await actor.perform({
    kind: 'permitAcquire',
    key,
    document: ACQUIRE,
    variables: { input: { carrierId, operation: OWN_OPERATION, maxWaitMs: MAX_WAIT_MS } },
    header: 'once',
    isPassing: ({ __typename }) => __typename === 'RateLimitedError',
    claims: () => [],
  });
  if (permit.__typename !== 'Permit') return;
  await actor.perform({
    kind: 'permitReport',
    key,
    document: REPORT,
    variables: { input: { permitId: permit.id, result: 'SUCCEEDED', durationMs: 20 } },
    claims: () => [],
  });
}

export function gatewayWork({ main, metered }: Carriers): Work {
  // Each rush is over the limit by itself, and those that follow meet its slots.
  const rushes = [OWN_OPERATION, STRICT_OPERATION].map((operation) =>
    oneAtATime(RUSH_GAP_MS, (actor) => callTogether(actor, METERED_QPS + 1, metered.id, operation)),
  );
  return async (actor) => [
    [2, () => call(actor, main.id)],
    [1, () => usePermit(actor, main.id)],
    [1, () => Promise.all(rushes.map((rush) => rush(actor)))],
  ];
}
