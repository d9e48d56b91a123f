import {
  ConflictError,
  isUuid,
  NotFoundError,
  type SchemaKit,
  type Types,
  ValidationError,
} from '../../../server/index.ts';
import {
  findPage,
  omitNullish,
  raw,
  sortKey,
  uuidFilter,
} from '../../../server/public/database.ts';
import { namedLike } from '../config/search.ts';
import { LimitGroup } from '../entities.ts';
import type { Gateway } from '../service.ts';
import { CONFIGURE, type GatewayTypes, READ, SEARCH } from './types.ts';

export const WORDS = {
  code: "Unique among its carrier's groups, or among the global ones.",
  name: 'For people.',
  maxQps: 'The most calls in any second.',
  reservedQps: 'The part of `maxQps` that only high-priority operations may use.',
  strict: 'A call of the gateway keeps its slot until a second after its answer.',
  mode: 'Overrides `gateway.limiter.mode`.',
  operations: 'What it limits. An operation is in one group of a carrier, and one global group.',
  highPriorityOperations: 'Those of its operations that go first, and may use `reservedQps`.',
  quotas:
    'The most calls in longer periods, one for each at most. It replaces the list; counts stay.',
  enabled: "While it is off, its operations fall to their carrier's default limit.",
};

const ERRORS = [ValidationError, ConflictError, NotFoundError];

export function addGroupSchema(
  { builder, platform, service }: SchemaKit<Gateway>,
  types: GatewayTypes,
): void {
  const { configuration } = service;
  const about = (name: keyof typeof WORDS): { description: string } => ({
    description: WORDS[name],
  });
  const optional = (name: keyof typeof WORDS): { required: false; description: string } => ({
    required: false,
    ...about(name),
  });

  builder.objectType(types.LimitGroup, {
    description: 'One limit that some operations share.',
    fields: (t) => ({
      id: t.exposeID('id', { description: 'Names it for good.' }),
      carrier: t.field({
        type: types.Carrier,
        nullable: true,
        description: 'Whose calls it limits. Null for a global group, which applies on top.',
        resolve: ({ carrierId }) => (carrierId ? service.findCarrier(carrierId) : null),
      }),
      code: t.exposeString('code', about('code')),
      name: t.exposeString('name', about('name')),
      maxQps: t.exposeInt('maxQps', about('maxQps')),
      reservedQps: t.exposeInt('reservedQps', about('reservedQps')),
      strict: t.exposeBoolean('strict', about('strict')),
      mode: t.expose('mode', {
        type: types.Mode,
        nullable: true,
        description: `${WORDS.mode} Null if it follows that setting.`,
      }),
      modeInForce: t.field({
        type: types.Mode,
        description: "Its own mode, or else the setting's.",
        resolve: ({ mode }) => mode ?? service.defaultMode(),
      }),
      operations: t.exposeStringList('operations', about('operations')),
      highPriorityOperations: t.exposeStringList(
        'highPriorityOperations',
        about('highPriorityOperations'),
      ),
      enabled: t.exposeBoolean('enabled', about('enabled')),
      createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was created.' }),
    }),
  });

  const switches = (t: PothosSchemaTypes.InputFieldBuilder<Types, 'InputObject'>) => ({
    mode: t.field({ type: types.Mode, ...optional('mode') }),
    quotas: t.field({ type: [types.QuotaInput], ...optional('quotas') }),
    enabled: t.boolean(optional('enabled')),
  });

  const CreateInput = builder.inputType('LimitGroupCreateInput', {
    description: 'A limit group to create. By default it is on.',
    fields: (t) => ({
      carrierId: t.id({ required: false, description: 'Leave it out for a global group.' }),
      code: t.string(about('code')),
      name: t.string(about('name')),
      maxQps: t.int(about('maxQps')),
      reservedQps: t.int({ defaultValue: 0, ...about('reservedQps') }),
      strict: t.boolean({ defaultValue: false, ...about('strict') }),
      operations: t.stringList(about('operations')),
      highPriorityOperations: t.stringList({
        defaultValue: [],
        ...about('highPriorityOperations'),
      }),
      ...switches(t),
    }),
  });

  const UpdateInput = builder.inputType('LimitGroupUpdateInput', {
    description: 'Changes to a limit group. What is left out stays; null removes the `mode`.',
    fields: (t) => ({
      id: t.id({ description: "The group's id." }),
      code: t.string(optional('code')),
      name: t.string(optional('name')),
      maxQps: t.int(optional('maxQps')),
      reservedQps: t.int(optional('reservedQps')),
      strict: t.boolean(optional('strict')),
      operations: t.stringList(optional('operations')),
      highPriorityOperations: t.stringList(optional('highPriorityOperations')),
      ...switches(t),
    }),
  });

  const Filter = builder.inputType('LimitGroupFilter', {
    description: 'Narrows limit groups. All conditions must hold.',
    fields: (t) => ({
      carrierId: t.id({ required: false, description: "Only this carrier's." }),
      search: t.string({ required: false, description: SEARCH }),
      operation: t.string({ required: false, description: 'Only those that have this operation.' }),
      modeInForce: t.field({
        type: types.Mode,
        required: false,
        description: 'Only those in this mode, by their own choice or by the setting.',
      }),
      hasQuotas: t.boolean({
        required: false,
        description: 'Only those with a quota, or with none.',
      }),
      global: t.boolean({ required: false, description: 'Only global groups, or only others.' }),
      enabled: t.boolean({ required: false, description: 'Only those that are on, or off.' }),
    }),
  });

  const Connection = platform.connection(types.LimitGroup);

  builder.queryFields((t) => ({
    limitGroup: t.field({
      type: types.LimitGroup,
      nullable: true,
      description: 'One limit group. Null if there is none with that id.',
      args: { id: t.arg.id({ description: 'Its id.' }) },
      access: READ,
      resolve: (_, { id }, { em }) => (isUuid(id) ? em.findOne(LimitGroup, id) : null),
    }),
    limitGroups: t.field({
      type: Connection,
      description: 'Limit groups, by code.',
      args: { ...platform.filterArg(Filter), ...platform.pageArgs },
      access: READ,
      resolve(_, { filter, ...page }, { em }) {
        const {
          carrierId,
          global,
          hasQuotas,
          enabled,
          search,
          operation,
          modeInForce: mode,
        } = filter ?? {};
        return findPage(em, LimitGroup, page, {
          where: [
            omitNullish({ enabled, carrierId: uuidFilter(carrierId) }),
            global == null ? {} : { carrierId: global ? null : { $ne: null } },
            hasQuotas == null ? {} : { [raw(`quotas ${hasQuotas ? '<>' : '='} '[]'`)]: [] },
            namedLike(search),
            operation == null ? {} : { [raw('jsonb_exists(operations, ?)', [operation])]: [] },
            mode === service.defaultMode()
              ? { $or: [{ mode }, { mode: null }] }
              : omitNullish({ mode }),
          ],
          keys: { code: sortKey.text, id: sortKey.uuid },
          direction: 'asc',
        });
      },
    }),
  }));

  builder.mutationFields((t) => ({
    limitGroupCreate: t.field({
      type: platform.result('LimitGroupCreateResult', types.LimitGroup, ERRORS),
      description:
        'Creates a limit group: in force here at once, and everywhere within 2 s. Audited.',
      args: platform.inputArg(CreateInput),
      access: CONFIGURE,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) =>
          configuration.saveGroup(transaction, request.caller, input),
        ),
    }),
    limitGroupUpdate: t.field({
      type: platform.result('LimitGroupUpdateResult', types.LimitGroup, ERRORS),
      description: 'Changes or switches a limit group. Audited.',
      args: platform.inputArg(UpdateInput),
      access: CONFIGURE,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) =>
          configuration.saveGroup(transaction, request.caller, input),
        ),
    }),
    limitGroupDelete: t.field({
      type: platform.result('LimitGroupDeleteResult', types.LimitGroup, [NotFoundError]),
      description: 'Deletes a limit group. Audited.',
      args: platform.inputArg(platform.IdInput),
      access: CONFIGURE,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) =>
          configuration.deleteGroup(transaction, request.caller, input),
        ),
    }),
  }));
}
