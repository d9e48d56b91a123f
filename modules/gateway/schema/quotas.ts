import type { SchemaKit } from '../../../server/index.ts';
import { rowsById } from '../../../server/public/database.ts';
import { LimitGroup } from '../entities.ts';
import type { QuotaRefusal } from '../quotas/entities.ts';
import { QUOTA_PERIODS, type QuotaPeriod } from '../quotas/periods.ts';
import { MAX_LISTED, type QuotaUsage } from '../quotas/usage.ts';
import type { Gateway } from '../service.ts';
import { type GatewayTypes, READ } from './types.ts';

const PERIOD = 'After which the count begins again.';
const MAX_CALLS = 'The most calls in one period.';
const RESERVED = 'The part of `maxCalls` that only high-priority operations may use.';

const groupsById = rowsById(LimitGroup);

export function addQuotaSchema(
  { builder, platform, service }: SchemaKit<Gateway>,
  types: GatewayTypes,
): void {
  const { quotaUsages } = service;
  const Period = platform.enumOf<QuotaPeriod>('QuotaPeriod', "A period of a time zone's clock.", {
    MINUTE: 'From one full minute to the next.',
    HOUR: 'From one full hour to the next.',
    DAY: 'From midnight to midnight.',
    MONTH: 'A calendar month.',
  });

  builder.inputType(types.QuotaInput, {
    description: 'A quota of a limit group.',
    fields: (t) => ({
      period: t.field({ type: Period, description: PERIOD }),
      maxCalls: t.int({ description: MAX_CALLS }),
      reservedCalls: t.int({ required: false, description: `${RESERVED} By default none.` }),
    }),
  });

  const Quota = builder.objectRef<QuotaUsage>('Quota').implement({
    description: 'How many calls a limit group may make in one period, and what is left of them.',
    fields: (t) => ({
      group: t.field({
        type: types.LimitGroup,
        nullable: true,
        description: 'Whose it is. Null if that has just been deleted.',
        resolve: ({ groupId }, _, request) => request.load(groupsById, groupId),
      }),
      period: t.expose('period', { type: Period, description: PERIOD }),
      maxCalls: t.exposeInt('maxCalls', { description: MAX_CALLS }),
      reservedCalls: t.exposeInt('reservedCalls', { description: RESERVED }),
      usedCalls: t.exposeInt('usedCalls', {
        description: 'In this period. Exempt and observed calls can take it past `maxCalls`.',
      }),
      remainingCalls: t.exposeInt('remainingCalls', {
        description: 'What is left in this period, with the reserved calls.',
      }),
      remainingNormalCalls: t.exposeInt('remainingNormalCalls', {
        description: 'The part of `remainingCalls` that every operation may use.',
      }),
      isLow: t.exposeBoolean('isLow', {
        description:
          'Whether `gateway.quotas.alert_percent` of it, or of its normal calls, is used.',
      }),
      resetsAt: t.expose('resetsAt', { type: 'DateTime', description: 'When this period ends.' }),
      timeZone: t.exposeString('timeZone', {
        description: "Its carrier's, or for a global group `gateway.quotas.time_zone`.",
      }),
    }),
  });

  const Refusal = builder.objectRef<QuotaRefusal>('QuotaRefusal').implement({
    description: "A carrier's word that its quota is used up, for which work waits.",
    fields: (t) => ({
      carrier: t.field({
        type: types.Carrier,
        nullable: true,
        description: 'Who said so. Null if it has just been deleted.',
        resolve: ({ carrierId }) => service.findCarrier(carrierId),
      }),
      group: t.field({
        type: types.LimitGroup,
        nullable: true,
        description: "Whose operations wait. Null for those under the carrier's default limit.",
        resolve: ({ windowKey }, _, request) => request.load(groupsById, windowKey),
      }),
      message: t.exposeString('message', { description: "The carrier's words, masked." }),
      waitsUntil: t.expose('waitsUntil', {
        type: 'DateTime',
        description: 'When work goes on, unless a probe or a change ends the wait sooner.',
      }),
    }),
  });

  builder.objectField(types.LimitGroup, 'quotas', (t) =>
    t.field({
      type: [Quota],
      description: 'Its quotas, the shortest period first.',
      cost: { items: QUOTA_PERIODS.length },
      resolve: ({ id }, _, request) => request.load(quotaUsages.byGroup, id),
    }),
  );

  builder.objectField(types.Carrier, 'quotaRefusals', (t) =>
    t.field({
      type: [Refusal],
      description: 'Where work waits as it has said that its quota is used up.',
      access: READ,
      cost: { items: 3 },
      resolve: ({ id }, _, request) => request.load(quotaUsages.refusalsByCarrier, id),
    }),
  );

  builder.queryFields((t) => ({
    lowQuotas: t.field({
      type: [Quota],
      description: `Up to ${MAX_LISTED} quotas in force that are low or used up, the fullest first.`,
      access: READ,
      cost: { items: MAX_LISTED },
      resolve: (_, __, { em }) => quotaUsages.low(em),
    }),
    quotaRefusals: t.field({
      type: [Refusal],
      description: `Up to ${MAX_LISTED} refusals for which work waits, the first to end first.`,
      access: READ,
      cost: { items: MAX_LISTED },
      resolve: async (_, __, { em }) => (await quotaUsages.refusals(em, {})).slice(0, MAX_LISTED),
    }),
  }));
}
