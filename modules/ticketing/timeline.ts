// What happened to an order. It names no passenger.
import {
  isUuid,
  type TimelineEntry,
  type TimelinePart,
  type TimelineReading,
  type TimelineReference,
  type TimelineSource,
} from '../../server/index.ts';
import type { FilterQuery } from '../../server/public/database.ts';
import { Order, type OrderCause, type OrderStep } from './entities.ts';
import { ownerOf } from './orders/checkout.ts';
import { CLOSE_JOB } from './orders/sales.ts';

const STEPS: Record<OrderCause, [kind: TimelineEntry['kind'], summary: string]> = {
  CREATED: ['REQUEST', 'The order was placed, and took its seats.'],
  PAID: ['DECISION', 'The order became paid.'],
  CANCELLED: ['REQUEST', 'The order was cancelled, and its seats were freed.'],
  TIMED_OUT: ['DECISION', 'The order was not paid in time, and its seats were freed.'],
  REFUNDED: ['REQUEST', 'Tickets of the order were refunded, and their seats were freed.'],
};

/** The kind by which payments know an order. */
function paidKindOf(id: string): string {
  return `payment-of:${ownerOf({ id }).job}`;
}

function entriesOf({ id, requestId, callerId, runId, history }: Order): TimelineEntry[] {
  return history.map(({ cause, at }: OrderStep, index) => {
    const [kind, summary] = STEPS[cause];
    const subject = { kind: 'order', id, name: requestId };
    const placing = cause === 'CREATED' && { actor: callerId, links: [{ kind: 'run', id: runId }] };
    return { key: `${id} ${index}`, at: new Date(at), kind, summary, subject, ...placing };
  });
}

function referencesOf({ id, requestId, state }: Order): TimelineReference[] {
  const jobs = [{ name: CLOSE_JOB, data: { id }, onlyFailed: state !== 'PENDING_PAYMENT' }];
  return [
    { kind: paidKindOf(id), id },
    { kind: 'order', id, name: requestId, jobs },
  ];
}

async function read(
  where: FilterQuery<Order>,
  { em, limit }: TimelineReading,
): Promise<TimelinePart> {
  const found = await em.find(Order, where, { limit: limit + 1, disableIdentityMap: true });
  const orders = found.slice(0, limit);
  return {
    entries: orders.flatMap(entriesOf),
    references: orders.flatMap(referencesOf),
    isCut: found.length > limit,
  };
}

export const timeline: TimelineSource = {
  access: { role: 'VIEWER', tenants: 'none' },
  find: (id, reading) => read({ $or: [{ id: [id].filter(isUuid) }, { requestId: id }] }, reading),
  async follow(references, reading) {
    const paid = references.filter(({ kind, id }) => kind === paidKindOf(id) && isUuid(id));
    return paid.length > 0 ? read({ id: paid.map(({ id }) => id) }, reading) : { entries: [] };
  },
};
