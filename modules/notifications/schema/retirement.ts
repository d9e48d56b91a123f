import {
  ConflictError,
  NotFoundError,
  type ObjectRef,
  type SchemaKit,
  type Types,
} from '../../../server/index.ts';
import type { Channel } from '../entities.ts';
import type { Notifications } from '../service.ts';

export function addRetirementSchema(
  { builder, platform, service }: SchemaKit<Notifications>,
  ChannelType: ObjectRef<Types, Channel>,
): void {
  builder.objectField(ChannelType, 'retiredAt', (t) =>
    t.expose('retiredAt', {
      type: 'DateTime',
      nullable: true,
      description: 'When it was retired. Null if it is not.',
    }),
  );

  builder.mutationField('channelRetire', (t) =>
    t.field({
      type: platform.result('ChannelRetireResult', ChannelType, [NotFoundError, ConflictError]),
      description:
        'Ends a channel for good, and erases its URL and secret. Its name and history stay. The ' +
        'refusal names any setting, route, escalation or unfinished notification that uses it. Audited.',
      args: platform.inputArg(platform.IdInput),
      access: { role: 'ADMIN', tenants: 'none' },
      resolve: (_, { input }, request) =>
        request.transaction((transaction) =>
          service.retirement.retire(transaction, request.caller, input.id),
        ),
    }),
  );
}
