import type { SchemaKit } from '../../../server/index.ts';
import { noSuchCarrier } from '../config/directory.ts';
import { HISTORY_SECONDS, type Sample } from '../figures/samples.ts';
import type { Gateway } from '../service.ts';
import { type GatewayTypes, READ } from './types.ts';

// They are as many as an administrator has configured, so this is only a guess for the cost.
const TYPICAL_ITEMS = 20;
const CARRIER_ID = {
  required: false,
  description: 'Only this carrier, and the global groups.',
} as const;

export function addSampleSchema(
  { builder, platform, service }: SchemaKit<Gateway>,
  types: GatewayTypes,
): void {
  const CarrierSample = builder
    .objectRef<ReturnType<Sample['carriers']>[number]>('CarrierQps')
    .implement({
      description: "One carrier's second.",
      fields: (t) => ({
        carrier: t.expose('carrier', { type: types.Carrier, description: 'The carrier.' }),
      }),
    });

  const Scope = platform.enumOf('LimitScope', 'What a limit applies to.', {
    CARRIER: 'A group of one carrier.',
    GLOBAL: 'A group of all carriers.',
    DEFAULT: "One carrier's operations that are in no enabled group.",
  });

  const GroupSample = builder
    .objectRef<ReturnType<Sample['windows']>[number]>('GroupQps')
    .implement({
      description: "One limit's second. A request counts in each limit that applied to it.",
      fields: (t) => ({
        scope: t.field({
          type: Scope,
          description: 'What it applies to.',
          resolve: ({ group, carrierId }) =>
            group ? (carrierId ? 'CARRIER' : 'GLOBAL') : 'DEFAULT',
        }),
        group: t.expose('group', {
          type: types.LimitGroup,
          nullable: true,
          description: 'The group. Null for a default.',
        }),
        carrier: t.field({
          type: types.Carrier,
          nullable: true,
          description: 'The carrier. Null for a global group.',
          resolve: ({ carrierId }) => service.directory.value.carriers.get(carrierId ?? ''),
        }),
        limit: t.exposeInt('limit', { description: 'Its calls a second, as configured now.' }),
        mode: t.expose('mode', { type: types.Mode, description: 'The mode that is in force now.' }),
      }),
    });

  const QpsSample = builder.objectRef<Sample>('QpsSample').implement({
    description: "The limiter's decisions in one second, summed over all instances.",
    fields: (t) => ({
      at: t.expose('at', { type: 'DateTime', description: 'The start of that second.' }),
      carriers: t.field({
        type: [CarrierSample],
        description: 'Each carrier, zeros included.',
        cost: { items: TYPICAL_ITEMS },
        resolve: (sample) => sample.carriers(),
      }),
      groups: t.field({
        type: [GroupSample],
        description: "Each enabled group and each carrier's default, zeros included.",
        cost: { items: TYPICAL_ITEMS },
        resolve: (sample) => sample.windows(),
      }),
    }),
  });
  types.addCounts(QpsSample);
  types.addCounts(CarrierSample);
  types.addCounts(GroupSample);

  const known = async (carrierId: string | null | undefined): Promise<string | null> => {
    if (carrierId != null && !(await service.findCarrier(carrierId))) throw noSuchCarrier();
    return carrierId ?? null;
  };

  builder.queryField('qpsSamples', (t) =>
    t.field({
      type: [QpsSample],
      description: 'The last five minutes of `liveQps`, oldest first.',
      args: { carrierId: t.arg.id(CARRIER_ID) },
      access: READ,
      cost: { own: 10_000, items: HISTORY_SECONDS },
      resolve: async (_, { carrierId }, { em }) =>
        service.samples.history(em, await known(carrierId)),
    }),
  );

  builder.subscriptionField('liveQps', (t) =>
    t.field({
      type: QpsSample,
      description: 'One sample a second, zeros included, a second after its end.',
      args: { carrierId: t.arg.id(CARRIER_ID) },
      access: READ,
      subscribe: async (_, { carrierId }, { signal }) =>
        service.samples.follow(await known(carrierId), signal),
      resolve: (sample) => sample as Sample,
    }),
  );
}
