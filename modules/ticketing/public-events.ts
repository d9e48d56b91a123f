import { type PublicTopic, publicTopic, z } from '../../server/index.ts';
import type { Ticketing } from './service.ts';

const ACCESS = { role: 'VIEWER', tenants: 'none' } as const;
const State = z.enum(['PENDING_PAYMENT', 'PAID', 'PARTLY_REFUNDED', 'REFUNDED', 'CLOSED']);
const runId = z.string().describe('The run.');

export function publicEvents(service: Ticketing): PublicTopic[] {
  return [
    publicTopic({
      name: 'ticketing.order',
      description: 'One change of an order. The event names no passenger.',
      source: service.changes.orders,
      access: ACCESS,
      schema: z.object({
        orderId: z.string().describe('What changed.'),
        runId,
        buyerReference: z
          .string()
          .nullable()
          .describe("The caller's id for the buyer. Null if it gave none."),
        state: State.describe('Its new state.'),
        previousState: State.nullable().describe(
          'The state before. Null when it has just been placed.',
        ),
      }),
      toPublic: ({ data }) => ({
        orderId: data.id,
        runId: data.runId,
        buyerReference: data.buyerReference ?? null,
        state: data.state,
        previousState: data.previousState,
      }),
    }),
    publicTopic({
      name: 'ticketing.seats',
      description:
        'Seats of a run were sold or freed. What is free depends on the journey: ask `seatAvailability`.',
      source: service.changes.seats,
      access: ACCESS,
      schema: z.object({ runId }),
      toPublic: ({ data }) => ({ runId: data.runId }),
    }),
  ];
}
