import {
  ConflictError,
  NotFoundError,
  type ObjectRef,
  type SchemaKit,
  type Types,
  ValidationError,
} from '../../../server/index.ts';
import type { EscalationStep, NotificationRoute } from '../routing/entities.ts';
import {
  MAX_CHANNELS,
  MAX_GATHER_SECONDS,
  MAX_ROUTES,
  MAX_STEP_SECONDS,
  MAX_STEPS,
} from '../routing/input.ts';
import { listRoutes } from '../routing/lookups.ts';
import { createRoute, deleteRoute, updateRoute } from '../routing/routes.ts';
import type { Notifications } from '../service.ts';
import type { NotificationTypes } from './types.ts';

const TENANTS =
  "The tenants that it matches. Ballast's own alerts match only if `_platform` is one.";
const SEVERITIES = 'The severities that it matches.';
const REASONS = 'The reasons that it matches. Only failures have one.';
const ORIGINS = 'The origins that it matches.';
const CHANNELS = `The names of the channels that get what it matches: 1 to ${MAX_CHANNELS}.`;
const GATHER =
  `How long a report waits for others, to leave in one summary: up to ${MAX_GATHER_SECONDS}. ` +
  'CRITICAL never waits, nor does anything on a channel that sends no summaries.';
const ESCALATION = `Who else is told while nobody acknowledges: up to ${MAX_STEPS} steps.`;
const STEP = 'Further channels that are told of a report which nobody has acknowledged.';
const AFTER_SECONDS = `Counted from the report: 1 to ${MAX_STEP_SECONDS}.`;
const STEP_CHANNELS = `Their names: 1 to ${MAX_CHANNELS}. None is told twice of one report.`;

function addRouteType(
  { builder }: SchemaKit<Notifications>,
  types: NotificationTypes,
): ObjectRef<Types, NotificationRoute> {
  const Step = builder.objectRef<EscalationStep>('EscalationStep').implement({
    description: STEP,
    fields: (t) => ({
      afterSeconds: t.exposeInt('afterSeconds', { description: AFTER_SECONDS }),
      channels: t.exposeStringList('channels', { description: STEP_CHANNELS }),
    }),
  });
  const orAll = (description: string): { nullable: true; description: string } => ({
    nullable: true,
    description: `${description} Null matches all.`,
  });
  return builder.objectRef<NotificationRoute>('NotificationRoute').implement({
    description: 'Chooses channels for the reports that meet all its conditions, and name none.',
    fields: (t) => ({
      id: t.exposeID('id', { description: 'Names it in mutations.' }),
      name: t.exposeString('name', { description: 'Names it for people. It is unique.' }),
      enabled: t.exposeBoolean('enabled', { description: 'False when it is switched off.' }),
      tenantIds: t.idList({
        ...orAll(`${TENANTS} A limited key sees only its own.`),
        resolve: ({ tenantIds }, _, { caller }) =>
          tenantIds?.filter((id) => caller.tenantIds?.includes(id) ?? true),
      }),
      severities: t.expose('severities', { type: [types.Severity], ...orAll(SEVERITIES) }),
      reasons: t.expose('reasons', { type: [types.Reason], ...orAll(REASONS) }),
      origins: t.expose('origins', { type: [types.Origin], ...orAll(ORIGINS) }),
      channels: t.exposeStringList('channels', { description: CHANNELS }),
      gatherSeconds: t.exposeInt('gatherSeconds', {
        nullable: true,
        description: `${GATHER} Null if it does not gather.`,
      }),
      escalation: t.expose('escalation', {
        type: [Step],
        description: `${ESCALATION} Earliest first.`,
      }),
      createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was created.' }),
    }),
  });
}

export function addRouteSchema(kit: SchemaKit<Notifications>, types: NotificationTypes): void {
  const { builder, platform } = kit;
  const Route = addRouteType(kit, types);
  const access = { role: 'ADMIN', tenants: 'none' } as const;

  const StepInput = builder.inputType('EscalationStepInput', {
    description: STEP,
    fields: (t) => ({
      afterSeconds: t.int({ description: AFTER_SECONDS }),
      channels: t.stringList({ description: STEP_CHANNELS }),
    }),
  });

  const commonFields = (t: PothosSchemaTypes.InputFieldBuilder<Types, 'InputObject'>) => ({
    enabled: t.boolean({ required: false, description: 'Whether it is used.' }),
    tenantIds: t.idList({ required: false, description: TENANTS }),
    severities: t.field({ type: [types.Severity], required: false, description: SEVERITIES }),
    reasons: t.field({ type: [types.Reason], required: false, description: REASONS }),
    origins: t.field({ type: [types.Origin], required: false, description: ORIGINS }),
    gatherSeconds: t.int({ required: false, description: GATHER }),
    escalation: t.field({ type: [StepInput], required: false, description: ESCALATION }),
  });

  const CreateInput = builder.inputType('NotificationRouteCreateInput', {
    description:
      'A route to create, by default switched on. A filter that is left out matches all, and an ' +
      'empty one is refused.',
    fields: (t) => ({
      name: t.string({ description: 'Its name, which is unique.' }),
      channels: t.stringList({ description: CHANNELS }),
      ...commonFields(t),
    }),
  });

  const UpdateInput = builder.inputType('NotificationRouteUpdateInput', {
    description:
      'Changes to a route. What is left out stays; null removes a filter, the gathering or the ' +
      'escalation.',
    fields: (t) => ({
      id: t.id({ description: "The route's id." }),
      name: t.string({ required: false, description: 'Its name, which is unique.' }),
      channels: t.stringList({ required: false, description: CHANNELS }),
      ...commonFields(t),
    }),
  });

  const Filter = builder.inputType('NotificationRouteFilter', {
    description: 'Narrows routes. All conditions must hold.',
    fields: (t) => ({
      id: t.id({ required: false, description: 'Only the one with this id.' }),
      name: t.string({ required: false, description: 'Only the one of this name.' }),
      enabled: t.boolean({ required: false, description: 'Only those that are on, or off.' }),
      tenantId: t.id({ required: false, description: 'Only those that apply to this tenant.' }),
      channel: t.string({
        required: false,
        description: 'Only those that name this channel, also in a step.',
      }),
    }),
  });

  const Connection = platform.connection(Route);

  builder.queryField('notificationRoutes', (t) =>
    t.field({
      type: Connection,
      description: 'Routes, by name. A limited key sees those that apply to its tenants.',
      args: { ...platform.filterArg(Filter), ...platform.pageArgs },
      access: { role: 'VIEWER', tenants: 'filtered' },
      resolve: (_, args, { em, caller }) => listRoutes(em, caller, args),
    }),
  );

  builder.mutationFields((t) => ({
    notificationRouteCreate: t.field({
      type: platform.result('NotificationRouteCreateResult', Route, [
        ValidationError,
        ConflictError,
      ]),
      description: `Creates a route, of which there may be ${MAX_ROUTES}. Audited.`,
      args: platform.inputArg(CreateInput),
      access,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) => createRoute(transaction, request.caller, input)),
    }),
    notificationRouteUpdate: t.field({
      type: platform.result('NotificationRouteUpdateResult', Route, [
        ValidationError,
        NotFoundError,
        ConflictError,
      ]),
      description: 'Changes a route. Earlier reports keep their channels and steps. Audited.',
      args: platform.inputArg(UpdateInput),
      access,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) => updateRoute(transaction, request.caller, input)),
    }),
    notificationRouteDelete: t.field({
      type: platform.result('NotificationRouteDeleteResult', Route, [NotFoundError]),
      description:
        'Deletes a route, and returns it. Earlier reports keep their channels and steps. Audited.',
      args: platform.inputArg(platform.IdInput),
      access,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) => deleteRoute(transaction, request.caller, input.id)),
    }),
  }));
}
