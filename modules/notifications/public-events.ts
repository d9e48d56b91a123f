import { type PublicTopic, publicTopic, z } from '../../server/index.ts';
import type { Notifications } from './service.ts';
import { NOTIFICATION_STATES } from './states.ts';

const ACCESS = { role: 'VIEWER', tenants: 'filtered' } as const;
const State = z.enum(NOTIFICATION_STATES);

export function publicEvents(service: Notifications): PublicTopic[] {
  return [
    publicTopic({
      name: 'notifications.notification',
      description: 'A notification has a new state. The event has none of its text.',
      source: service.changes,
      access: ACCESS,
      schema: z.object({
        notificationId: z.string().describe('What changed.'),
        channel: z.string().describe("Its channel's name."),
        state: State.describe('Its new state.'),
        previousState: State.nullable().describe(
          'The state before. Null when it has just been queued.',
        ),
        attemptCount: z.int().describe('Its starts so far.'),
      }),
      toPublic: ({ data: { id, channel, state, previousState, attemptCount } }) => ({
        notificationId: id,
        channel,
        state,
        previousState,
        attemptCount,
      }),
    }),
    publicTopic({
      name: 'notifications.acknowledgement',
      description: 'A report was acknowledged, on all its channels.',
      source: service.acknowledgements.events,
      access: ACCESS,
      schema: z.object({
        reportId: z.string().describe('The `reportId` of its notifications.'),
        acknowledgedBy: z.string().describe('Who did it, as audit events name them.'),
      }),
      toPublic: ({ data }) => ({ reportId: data.reportId, acknowledgedBy: data.author }),
    }),
  ];
}
