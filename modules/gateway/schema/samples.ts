import { parse, type SchemaKit, wholeNumber, z } from '../../../server/index.ts';
import { noSuchCarrier } from '../config/directory.ts';
import {
  HISTORY_SECONDS,
  type LimitRanking,
  type Sample,
  type SampleScope,
} from '../figures/samples.ts';
import type { Gateway } from '../service.ts';
import { addPaceFields } from './pace.ts';
import { type GatewayTypes, READ } from './types.ts';

// They are as many as an administrator has configured, so this is only a guess for the cost.
const TYPICAL_ITEMS = 10;
const CARRIER_ID = {
  required: false,
  description: 'Only this carrier, and the global groups.',
} as const;
const MAX_LIMITS = 100;
const LIMIT_IDS = {
  required: false,
  description:
    `Only these limits, and the requests that they applied to: at most ${MAX_LIMITS} ids. ` +
    'Use it where the samples of all limits would be too large a reply.',
} as const;

const limitArguments = z.object({
  limitIds: z.array(z.string()).max(MAX_LIMITS, `must be at most ${MAX_LIMITS}`).nullish(),
  count: wholeNumber(1, MAX_LIMITS).optional(),
});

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
      description:
        "One limit's second. A permit counts in each limit that applied to it, and an excess only " +
        'in those that had no room.',
      fields: (t) => ({
        limitId: t.exposeID('key', {
          description: "Names the limit: its group's id, or for a default its carrier's.",
        }),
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
  addPaceFields({ builder }, GroupSample, (window) => service.paces.of(window));

  const Ranking = builder.objectRef<LimitRanking>('LimitRanking').implement({
    description: 'The limits that are most worth watching.',
    fields: (t) => ({
      limitIds: t.exposeIDList('limitIds', { description: 'For `qpsSamples` and `liveQps`.' }),
      totalCount: t.exposeInt('totalCount', { description: 'How many limits there are in all.' }),
    }),
  });

  async function scopeOf(args: Partial<SampleScope>): Promise<SampleScope> {
    const { carrierId = null } = args;
    const { limitIds } = parse(limitArguments, args);
    if (carrierId !== null && !(await service.findCarrier(carrierId))) throw noSuchCarrier();
    return { carrierId, limitIds };
  }

  builder.queryField('busiestLimits', (t) =>
    t.field({
      type: Ranking,
      description:
        'Limits by the last five minutes: first those with the most requests over them, then ' +
        'those in use, and then the idle.',
      args: {
        carrierId: t.arg.id(CARRIER_ID),
        count: t.arg.int({ defaultValue: 20, description: `How many: at most ${MAX_LIMITS}.` }),
      },
      access: READ,
      cost: { own: 10_000 },
      resolve: async (_, args, { em }) =>
        service.samples.busiest(em, (await scopeOf(args)).carrierId, args.count),
    }),
  );

  builder.queryField('qpsSamples', (t) =>
    t.field({
      type: [QpsSample],
      description: 'The last five minutes of `liveQps`, oldest first.',
      args: { carrierId: t.arg.id(CARRIER_ID), limitIds: t.arg.idList(LIMIT_IDS) },
      access: READ,
      cost: { own: 10_000, items: HISTORY_SECONDS },
      resolve: async (_, args, { em }) => service.samples.history(em, await scopeOf(args)),
    }),
  );

  builder.subscriptionField('liveQps', (t) =>
    t.field({
      type: QpsSample,
      description: 'One sample a second, zeros included, a second after its end.',
      args: { carrierId: t.arg.id(CARRIER_ID), limitIds: t.arg.idList(LIMIT_IDS) },
      access: READ,
      subscribe: async (_, args, { signal }) => service.samples.follow(await scopeOf(args), signal),
      resolve: (sample) => sample as Sample,
    }),
  );
}
