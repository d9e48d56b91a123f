import { encodeBatches } from '../../../../server/services/events/encoding.ts';
import { historyOf, told } from '../check/example.ts';
import type { Delivery, History } from './history.ts';

export function delivery(endpoint: string, ids: string[], isTaken = true): Delivery {
  const events = ids.map((id) => ({ id, digest: `of ${id}` }));
  return { endpoint, at: 0, isSigned: true, isTaken, events };
}

/**
 * Event a is older than the endpoints, b and c share a row, and only e is another hotel's. `all` fails
 * once and goes back once, and `gone` stops after one event, with an alert.
 */
export function soundHistory(): History {
  const places = { a: '1', b: '3.1', c: '4', d: '5', e: '6' };
  const pulled = Object.entries(places).map(([id, place]) => {
    const tenantId = id === 'e' ? 'h2' : 'h1';
    return { id, digest: `of ${id}`, type: 'inventory.hold', tenantId, place };
  });
  const [row] = encodeBatches(['b', 'c'].map((data) => ({ tenantId: 'h1', data })));
  const endpoint = { topics: ['inventory.hold'], tenantIds: ['h1'], batchSize: 10, skipped: 1 };
  const claim = { kind: 'configuration', key: 'resize', facts: 'unknown' } as const;
  const alert = { id: 'alert', message: '', state: 'ACCEPTED', raisedAt: 10, arrivedAt: 20 };
  return historyOf({
    operations: [told('configuration apply', 100, claim, { items: 2, changes: ['to 9', 'to 9'] })],
    alerts: [{ ...alert, key: 'webhooks.paused.gone' }],
    stored: {
      publicRows: [1, 4, 5, 6].map((position) => ({
        position,
        batch: position === 4 ? row!.data : null,
      })),
    },
    outside: {
      pulled,
      endpoints: [
        { ...endpoint, name: 'all' },
        { ...endpoint, name: 'gone', breaksWith: 410 },
      ],
      deliveries: [
        delivery('gone', ['b']),
        delivery('gone', ['c'], false),
        delivery('all', ['b', 'c'], false),
        delivery('all', ['b']),
        delivery('all', ['c']),
        delivery('all', ['b', 'c', 'd']),
      ],
    },
  });
}
