import { expect } from 'vitest';
import type { Application } from '../../server/host/application.ts';
import { defineModule, Fault, type PublicTopic, publicTopic, z } from '../../server/index.ts';
import type { Client, Untyped } from './client.ts';

export const PULL = `query ($topics: [String!], $tenantIds: [ID!], $after: String, $first: Int) {
  events(topics: $topics, tenantIds: $tenantIds, after: $after, first: $first) {
    nodes { id type timestamp tenantId data cursor } endCursor hasMore
  }
}`;

export async function pull(client: Client, variables: object = {}): Promise<Untyped> {
  return (await client.data(PULL, variables)).events;
}

/** Every page, to the feed's end. */
export async function pullAll(client: Client, variables: object = {}): Promise<Untyped[]> {
  const page = await pull(client, variables);
  if (!page.hasMore) return page.nodes;
  return [...page.nodes, ...(await pullAll(client, { ...variables, after: page.endCursor }))];
}

export function publicTopicsOf(application: Application): PublicTopic[] {
  return application.modules.flatMap(
    (module) => module.publicEvents?.(application.serviceOf(module)) ?? [],
  );
}

/** Parsing drops what a schema does not name, so this also fails for a field that is not in it. */
export function expectToFit(topics: PublicTopic[], events: Untyped[]) {
  for (const { type, data } of events)
    expect(topics.find(({ name }) => name === type)?.schema.parse(data), type).toStrictEqual(data);
}

/** An outside module whose tests publish through its service. A negative number stays private. */
export const tally = defineModule({
  name: 'tally',
  create: ({ events, database }) => {
    const counts = events.topic<{ n: number; text?: string }>('tally.counts', { batched: true });
    const audits = events.topic<null>('tally.audits');
    return {
      counts,
      audits,
      count: (tenantId: string | null, numbers: number[], text?: string) =>
        database.transaction((transaction) =>
          counts.publish(
            transaction,
            numbers.map((n) => ({ tenantId, data: { n, text } })),
          ),
        ),
      audit: () =>
        database.transaction((transaction) =>
          audits.publish(transaction, [{ tenantId: null, data: null }]),
        ),
    };
  },
  schema({ builder, platform, service }) {
    let wasBusy = false;
    const Counted = platform.feedEvent<{ n: number; text?: string }>('TallyCounted', {
      description: 'A number.',
      fields: (t) => ({
        n: t.int({
          description: 'It. With the text `broken` it always fails, and with `busy` once.',
          resolve({ data }) {
            if (data.text === 'broken') throw new Fault('BAD_REQUEST', 'Broken.');
            if (data.text !== 'busy' || wasBusy) return data.n;
            wasBusy = true;
            throw new Fault('UNAVAILABLE', 'Busy.');
          },
        }),
      }),
    });
    builder.subscriptionField('tallyCounted', (t) =>
      t.field({
        type: Counted,
        description: "A tenant's numbers.",
        args: { tenantId: t.arg.id({ description: 'Whose.' }), ...platform.feedArgs },
        access: { role: 'VIEWER', tenants: ({ tenantId }) => tenantId },
        subscribe: (_, { tenantId, after }, { signal }) =>
          service.counts.subscribe({ tenantIds: [tenantId], after, signal }),
        resolve: (event) => event,
      }),
    );
  },
  publicEvents: ({ counts, audits }) => [
    publicTopic({
      name: 'tally.count',
      description: 'A number.',
      source: counts,
      access: { role: 'VIEWER', tenants: 'filtered' },
      schema: z.object({ n: z.int(), text: z.string().nullable() }),
      toPublic: ({ data: { n, text = null } }) => (n < 0 ? undefined : { n, text }),
    }),
    publicTopic({
      name: 'tally.audit',
      description: 'A check.',
      source: audits,
      access: { role: 'OPERATOR', tenants: 'none' },
      schema: z.object({}),
      toPublic: () => ({}),
    }),
  ],
});
