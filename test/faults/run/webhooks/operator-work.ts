import { graphql } from '../../../generated/gql.ts';
import type { Untyped } from '../../../support/client.ts';
import { type Actor, tapering, type Work } from '../actor.ts';
import { readJson } from '../routes.ts';
import { ENDPOINTS, SECRET } from './endpoints.ts';

const SWITCHES = {
  webhookEndpointPause: graphql(`
    mutation FaultEndpointPause($id: ID!) {
      result: webhookEndpointPause(input: { id: $id }) { __typename }
    }
  `),
  webhookEndpointResume: graphql(`
    mutation FaultEndpointResume($id: ID!) {
      result: webhookEndpointResume(input: { id: $id }) { __typename }
    }
  `),
};

async function pauseAndResume(actor: Actor, id: string) {
  for (const kind of ['webhookEndpointPause', 'webhookEndpointResume'] as const) {
    const intent = { kind, key: actor.newKey(), document: SWITCHES[kind], variables: { id } };
    await actor.perform({ ...intent, header: true, claims: () => [] });
  }
}

/** Gives the endpoints that take batches one new size, by a configuration file. */
function resizeBatches(actor: Actor, url: string) {
  const batchSize = actor.random.between(50, 200);
  const batched = ENDPOINTS.filter((endpoint) => endpoint.batchSize > 1);
  const endpoints = batched.map((endpoint) => ({
    ...endpoint,
    batchSize,
    url: { env: endpoint.name.toUpperCase() },
    secret: { env: 'SECRET' },
  }));
  const urls = batched.map(({ name }) => [name.toUpperCase(), `${url}/${name}`]);
  const secrets = { SECRET, ...Object.fromEntries(urls) };
  return actor.perform({
    kind: 'configuration apply',
    key: actor.newKey(),
    request: {
      path: '/configuration/apply',
      body: JSON.stringify({ configuration: { endpoints }, secrets, prune: false }),
      read: readJson(({ changes }) => ({
        items: endpoints.length,
        changes: changes.map(({ fields }: Untyped) => JSON.stringify(fields)),
      })),
    },
    answerVaries: true,
    claims: () => [],
  });
}

/** What operators do to working endpoints. None of it may cost one an event. */
export function operatorWork(ids: string[], url: string): Work {
  const taper = tapering(2, 12);
  return async (actor) => {
    const step = async () => {
      await pauseAndResume(actor, actor.random.pick(ids));
      await resizeBatches(actor, url);
    };
    return [[2, () => taper(step)]];
  };
}
