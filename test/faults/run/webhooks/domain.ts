// Its events are those of the domain `inventory`, so run the two together.
import assert from 'node:assert/strict';
import { mutate } from '../../../support/carrier.ts';
import type { Work } from '../actor.ts';
import { type Domain, OUTSIDE_TIMEOUT_SECONDS } from '../domain.ts';
import {
  checkConfigurations,
  checkDelivered,
  checkIds,
  checkOrder,
  checkPull,
  checkSignatures,
} from './checks.ts';
import { ENDPOINTS, SECRET, TOPICS } from './endpoints.ts';
import type { History, Outside, Stored } from './history.ts';
import { operatorWork } from './operator-work.ts';
import { Reader } from './reader.ts';
import { startWebhookReceiver } from './receiver.ts';

function* outcomesOf({ outside, alerts }: History) {
  const sent = new Set<string>();
  for (const { endpoint, events } of outside.deliveries) {
    if (events.length > 1) yield 'webhook batch';
    if (outside.endpoints.find(({ name }) => name === endpoint)?.breaksWith) continue;
    for (const { id } of events) {
      yield sent.has(`${endpoint} ${id}`) ? 'webhook event sent again' : 'webhook event';
      sent.add(`${endpoint} ${id}`);
    }
  }
  for (const { key } of alerts) if (key.startsWith('webhooks.')) yield key;
  yield* outside.pulled.map(() => 'pulled event');
}

export const domain: Domain<Stored, Outside> = {
  name: 'webhooks',
  settings: {
    'webhooks.delivery.timeout_seconds': OUTSIDE_TIMEOUT_SECONDS,
    'webhooks.delivery.max_backoff_seconds': 2,
    'webhooks.alerts.failing_seconds': 4,
  },
  async start({ admin, seed }, started) {
    const receiver = started.use(await startWebhookReceiver(seed));
    const workingIds: string[] = [];
    for (const { breaksWith, ...endpoint } of ENDPOINTS) {
      const input = { ...endpoint, url: `${receiver.url}/${endpoint.name}`, secret: SECRET };
      const selection = '... on WebhookEndpointWithSecret { endpoint { id } }';
      const made = await mutate(admin, 'webhookEndpointCreate', input, selection);
      assert.equal(made.__typename, 'WebhookEndpointWithSecret', made.message);
      if (!breaksWith) workingIds.push(made.endpoint.id);
    }
    const reader = new Reader();
    await reader.finish(admin);
    const endpoints = ENDPOINTS.map((endpoint) => ({ ...endpoint, skipped: reader.events.length }));
    const pullWork: Work = async (actor) => [[2, () => reader.pull(actor)]];
    return {
      works: [pullWork, operatorWork(workingIds, receiver.url)],
      parties: [receiver.party],
      async received() {
        await reader.finish(admin);
        return { pulled: reader.events, endpoints, deliveries: [...receiver.deliveries] };
      },
    };
  },
  operationKinds: [
    'events',
    'webhookEndpointPause',
    'webhookEndpointResume',
    'configuration apply',
  ],
  effects: {},
  lists: {
    publicRows: `
      select position::float8, case when data like 'batch:%' then data end as batch
      from platform_event where topic in ('${Object.values(TOPICS).join("', '")}') order by position`,
  },
  unfinished: {
    'endpoints to catch up, or to alert of': `platform_event_consumer as consumer
      where group_name = 'webhooks' and paused_at is null
        and (name <> 'webhooks.broken' or failing_alerted_at is null)
        and (select position from platform_event as event
             where event.position > consumer.position and topic = any(topics)
               and (tenant_ids is null or tenant_id = any(tenant_ids))
             order by position limit 1) is not null`,
  },
  feeds: [],
  checks: {
    'a pull gives every event once, in order': checkPull,
    'every webhook is signed': checkSignatures,
    'a webhook event keeps its id and content': checkIds,
    'webhook events come in order': checkOrder,
    'each endpoint took every event, or a person was alerted': checkDelivered,
    'a configuration is applied wholly or not at all': checkConfigurations,
  },
  invariants: ['every webhook is signed'],
  outcomes: outcomesOf,
  neededOutcomes: [
    'pulled event',
    'webhook batch',
    'webhook event sent again',
    'webhooks.paused.gone',
    'webhooks.failing.broken',
  ],
};
