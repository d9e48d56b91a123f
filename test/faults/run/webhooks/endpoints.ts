import { hash } from 'node:crypto';
import type { Untyped } from '../../../support/client.ts';
import type { Endpoint, SeenEvent } from './history.ts';

export const SECRET = `whsec_${Buffer.from("the fault run's webhook secret").toString('base64')}`;

/** By public name: the name that its events are stored under. */
export const TOPICS = { 'inventory.hold': 'inventory.holds', 'inventory.stock': 'inventory.stock' };

const ofHolds = { topics: ['inventory.hold'], batchSize: 1 };
const ofAll = { topics: Object.keys(TOPICS), batchSize: 100 };

export const ENDPOINTS: Endpoint[] = [
  { name: 'single', ...ofHolds, tenantIds: ['h3'] },
  { name: 'batched', ...ofAll },
  { name: 'tenant', ...ofAll, tenantIds: ['h2'] },
  { name: 'gone', ...ofHolds, breaksWith: 410 },
  { name: 'broken', ...ofHolds, breaksWith: 500 },
];

export function seen({ id, type, timestamp, tenantId, data }: Untyped): SeenEvent {
  return { id, digest: hash('sha1', JSON.stringify([type, timestamp, tenantId, data]), 'base64') };
}
