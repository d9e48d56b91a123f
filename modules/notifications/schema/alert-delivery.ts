import type { SchemaKit } from '../../../server/index.ts';
import type { AlertChannel, AlertChannelState, AlertDelivery } from '../alert-delivery.ts';
import type { Notifications } from '../service.ts';

const STATES: Record<AlertChannelState, string> = {
  WORKING: 'Nothing is known to stand in the way.',
  SILENCED: 'A silence that names `_platform` holds alerts back on it.',
  BROKEN: 'It broke, and no send has been accepted since.',
  UNUSABLE: 'It is on, but its relay file is faulty or no module provides its kind.',
  OFF: 'It is switched off, or its relay is not set up.',
  RETIRED: 'It is retired.',
  MISSING: 'There is no channel of that name.',
};

export function addAlertDeliverySchema({
  builder,
  platform,
  service,
}: SchemaKit<Notifications>): void {
  const State = platform.enumOf('AlertChannelState', 'Whether alerts get through.', STATES);

  const ChannelType = builder.objectRef<AlertChannel>('AlertChannel').implement({
    description: "A channel that Ballast's own alerts go to.",
    fields: (t) => ({
      name: t.exposeString('name', { description: "The channel's name." }),
      state: t.expose('state', { type: State, description: 'Whether alerts get through on it.' }),
      problem: t.exposeString('problem', {
        nullable: true,
        description: 'What is wrong. Null while WORKING or SILENCED.',
      }),
      silenceId: t.exposeID('silenceId', {
        nullable: true,
        description: 'The silence that holds alerts back. Null unless SILENCED.',
      }),
      heldUntil: t.expose('heldUntil', {
        type: 'DateTime',
        nullable: true,
        description: 'When that silence lets them go. Null unless SILENCED.',
      }),
    }),
  });

  const Delivery = builder.objectRef<AlertDelivery>('AlertDelivery').implement({
    description: "Where Ballast's own alerts go.",
    fields: (t) => ({
      isWorking: t.exposeBoolean('isWorking', {
        description: 'False when none of the channels is WORKING, so that alerts reach nobody.',
      }),
      channels: t.expose('channels', {
        type: [ChannelType],
        description: 'Those that an alert would use now.',
      }),
      unmatchedRoutes: t.exposeStringList('unmatchedRoutes', {
        description:
          'The routes that name `_platform`, yet match no alert. Alerts are WARNING, with the ' +
          'origin ALERT and no reason.',
      }),
    }),
  });

  builder.queryField('alertDelivery', (t) =>
    t.field({
      type: Delivery,
      description: "Where Ballast's own alerts go, and whether any of those channels works.",
      access: { role: 'VIEWER', tenants: 'none' },
      cost: { own: 100 },
      resolve: () => service.readAlertDelivery(),
    }),
  );
}
