import type { ObjectRef, SchemaKit, Types } from '../../../server/index.ts';
import type { EnumRef } from '../../../server/public/graphql.ts';
import type { Channel } from '../entities.ts';
import type { HealthState } from '../health.ts';
import type { Notifications } from '../service.ts';

const STATES: Record<HealthState, string> = {
  UNTRIED: 'No result is known for its present URL and credential.',
  HEALTHY: 'The receiver took the latest message.',
  THROTTLED: 'The receiver answered the latest send by asking for a pause.',
  FAILING: 'The latest send did not leave, was refused, or got no clear answer.',
};

export function addHealthTypes({ builder, platform }: SchemaKit<Notifications>): {
  Health: ObjectRef<Types, Channel>;
  HealthStateType: EnumRef<Types, HealthState>;
} {
  const HealthStateType = platform.enumOf('ChannelHealthState', 'How a receiver does.', STATES);
  const Health = builder.objectRef<Channel>('ChannelHealth').implement({
    description: "What sends have shown of a channel's receiver.",
    fields: (t) => ({
      state: t.expose('healthState', { type: HealthStateType, description: 'How it does.' }),
      since: t.expose('healthSince', {
        type: 'DateTime',
        nullable: true,
        description: 'When it came into this state. Null while UNTRIED.',
      }),
      problem: t.exposeString('healthProblem', {
        nullable: true,
        description: 'What went wrong. Null unless THROTTLED or FAILING.',
      }),
      brokenSince: t.field({
        type: 'DateTime',
        nullable: true,
        description:
          'When it broke. Null if it has not, or a send has been accepted since. A new URL or ' +
          'credential does not end a break.',
        resolve: ({ isBroken, lastBreakAt }) => (isBroken ? lastBreakAt : null),
      }),
      lastSuccessAt: t.expose('lastSuccessAt', {
        type: 'DateTime',
        nullable: true,
        description: 'When a send was last accepted, to about a second. Null if none is known.',
      }),
      lastFailureAt: t.expose('lastFailureAt', {
        type: 'DateTime',
        nullable: true,
        description: 'When a send last failed or was throttled. Null if none is known.',
      }),
      lastFailureProblem: t.exposeString('lastFailureProblem', {
        nullable: true,
        description: 'What went wrong at `lastFailureAt`. Null if that is.',
      }),
    }),
  });
  return { Health, HealthStateType };
}
