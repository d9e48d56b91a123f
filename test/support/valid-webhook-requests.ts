import { randomUUID as unique } from 'node:crypto';
import type { Untyped } from './client.ts';
import type { Deployment } from './deployment.ts';
import { Hotel } from './hotel.ts';
import { changeEndpoint, SECRET } from './webhooks-api.ts';

const ENDPOINTS = '{ webhookEndpoints(first: 100) { nodes { id createdAt } } }';

/** Their tenant has no events, so that no varied URL is ever called. */
export function webhookRecipes(on: Deployment, url: string) {
  const fields = { url, secret: SECRET, topics: ['inventory.stock'], tenantIds: ['no events'] };
  let shared: { id: string } | undefined;

  /** There is a limit on their number. */
  async function webhookEndpointCreate() {
    const { nodes } = (await on.a.data(ENDPOINTS)).webhookEndpoints;
    const oldest = nodes
      .filter(({ id }: Untyped) => id !== shared?.id)
      .sort((a: Untyped, b: Untyped) => a.createdAt.localeCompare(b.createdAt));
    for (const { id } of oldest.slice(0, -10)) await changeEndpoint(on.a, 'Delete', { id });
    return { name: unique(), ...fields };
  }
  async function made(changes = {}): Promise<{ id: string }> {
    const input = { ...(await webhookEndpointCreate()), ...changes };
    return { id: (await changeEndpoint(on.a, 'Create', input)).endpoint.id };
  }
  const one = async () => (shared ??= await made());
  let updated: { id: string } | undefined;

  return {
    webhookEndpoint: one,
    webhookEndpointCreate,
    async webhookEndpointUpdate() {
      const isThere =
        updated &&
        (await on.sql('select from webhooks_endpoint where id = $1', [updated.id])).length;
      if (!isThere) updated = await made();
      return { ...updated, ...fields };
    },
    webhookEndpointRotateSecret: one,
    webhookEndpointDelete: () => made(),
    webhookEndpointPause: one,
    webhookEndpointResume: one,
    webhookEndpointAcknowledgeLoss: one,
    webhookEndpointTest: one,
    webhookEndpointReplay: async () => ({ ...(await one()), from: new Date(Date.now() - 60_000) }),
    async webhookEndpointRetry() {
      const name = unique();
      const endpoint = await made({ name });
      const fail = `update platform_event_consumer set failure_count = 1, moved_revision = 1, revision = 1,
        retry_at = now() + interval '1 h' where name = $1`;
      await on.sql(fail, [`webhooks.endpoint.${name}`]);
      return endpoint;
    },
    async webhookEndpointSkip() {
      const hotel = new Hotel(on.a);
      const endpoint = await made({ tenantIds: [hotel.id] });
      await changeEndpoint(on.a, 'Pause', endpoint);
      await hotel.set({ total: 1 });
      await on.a.data('{ eventCursor }');
      const { nextEvent } = await changeEndpoint(on.a, 'Pause', endpoint);
      return { ...endpoint, eventId: nextEvent.eventId };
    },
  };
}
