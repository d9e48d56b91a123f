import { type PublicTopic, publicTopic, z } from '../../server/index.ts';
import type { Gateway } from './service.ts';

export function publicEvents(service: Gateway): PublicTopic[] {
  return [
    publicTopic({
      name: 'gateway.circuit',
      description: "A carrier's circuit has opened or closed, or is now open for another cause.",
      source: service.circuits.changes,
      access: { role: 'VIEWER', tenants: 'none' },
      schema: z.object({
        carrierId: z.string().describe('Whose it is.'),
        state: z.enum(['OPEN', 'CLOSED']).describe('Its new state.'),
        cause: z.enum(['FAULTS', 'ACCOUNT']).nullable().describe('Why it is open, else null.'),
      }),
      toPublic: ({ data: { carrierId, cause } }) => ({
        carrierId,
        state: cause ? ('OPEN' as const) : ('CLOSED' as const),
        cause,
      }),
    }),
  ];
}
