import { graphql } from '../../../generated/gql.ts';
import type { Actor, Work } from '../actor.ts';
import { type Carrier, OWN_OPERATION } from './carrier.ts';

const MAX_WAIT_MS = 200;
const NOBODYS_CARD = '89860000000000000000';

const CALL = graphql(`
  mutation FaultCall($input: CarrierCallInput!) {
    result: carrierCall(input: $input) {
      __typename
      ... on CarrierReply { attempts durationMs }
      ... on CarrierCallError { category mayHaveArrived durationMs }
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

function call(actor: Actor, carrierId: string) {
  const key = actor.newKey();
  const parameters = { iccid: NOBODYS_CARD, key };
  return actor.perform({
    kind: 'carrierCall',
    key,
    document: CALL,
    variables: {
      input: { carrierId, operation: OWN_OPERATION, parameters, maxWaitMs: MAX_WAIT_MS },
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

export function gatewayWork(carrier: Carrier): Work {
  return async (actor) => [
    [3, () => call(actor, carrier.id)],
    [1, () => usePermit(actor, carrier.id)],
  ];
}
