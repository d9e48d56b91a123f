import { column, defineEntity, type InferEntity, p } from '../../server/index.ts';

/** Where events go. Its position and its failures are those of the host's forwarder of this name. */
export const Endpoint = defineEntity({
  name: 'WebhookEndpoint',
  tableName: 'webhooks_endpoint',
  properties: {
    id: p.uuid().primary().defaultRaw('gen_random_uuid()'),
    name: column.identifier().unique(),
    /** A `Target`, encrypted. */
    sealedTarget: p.text(),
    /** Public names, sorted. */
    topics: p.json<string[]>(),
    /** Sorted. Null: every tenant, and events that have none. */
    tenantIds: p.json<string[]>().nullable(),
    batchSize: p.integer(),
    createdAt: column.createdAt(),
  },
});
export type Endpoint = InferEntity<typeof Endpoint>;
