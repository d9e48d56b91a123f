import {
  ConflictError,
  NotFoundError,
  type SchemaKit,
  type Types,
  ValidationError,
} from '../../../server/index.ts';
import { DEFAULT_TIME_ZONE } from '../quotas/quota.ts';
import type { Gateway } from '../service.ts';
import { CONFIGURE, type GatewayTypes, READ, SEARCH } from './types.ts';

const CODE = 'Names it in files and for people. It is unique.';
const NAME = 'For people.';
const BASE_URL = 'Where the gateway calls it.';
const SAFE = 'Operations besides the built-in queries that may be sent twice, and so are retried.';
const TIME_ZONE = `The IANA time zone of its quotas and its midnight. By default ${DEFAULT_TIME_ZONE}.`;
const BILLING_DAY =
  'The day of the month, 1 to 31, on which its billing period starts. A shorter month has its last day. By default 1.';
const ENABLED = 'While it is off, it gets no permit and no call.';

export function addCarrierSchema(
  { builder, platform, service }: SchemaKit<Gateway>,
  types: GatewayTypes,
): void {
  const { configuration } = service;

  builder.objectType(types.Carrier, {
    description:
      'One account with a mobile carrier. A caller that is limited to tenants may read only its `id`, `code`, `name` and `enabled`.',
    fields: (t) => ({
      id: t.exposeID('id', { description: 'Names it for good.' }),
      code: t.exposeString('code', { description: CODE }),
      name: t.exposeString('name', { description: NAME }),
      enabled: t.exposeBoolean('enabled', { description: ENABLED }),
      baseUrl: t.exposeString('baseUrl', {
        nullable: true,
        description: `${BASE_URL} Null if it only gives permits. It needs ADMIN.`,
        access: CONFIGURE,
      }),
      safeOperations: t.exposeStringList('safeOperations', { description: SAFE, access: READ }),
      timeZone: t.exposeString('timeZone', { description: TIME_ZONE, access: READ }),
      createdAt: t.expose('createdAt', {
        type: 'DateTime',
        description: 'When it was created.',
        access: READ,
      }),
      billingDay: t.exposeInt('billingDay', { description: BILLING_DAY, access: READ }),
    }),
  });

  const optionalFields = (t: PothosSchemaTypes.InputFieldBuilder<Types, 'InputObject'>) => ({
    baseUrl: t.string({ required: false, description: BASE_URL }),
    protocol: t.field({
      type: types.ProtocolInput,
      required: false,
      description: 'How the gateway speaks to it, if not by the default protocol.',
    }),
    safeOperations: t.stringList({ required: false, description: SAFE }),
    timeZone: t.string({ required: false, description: TIME_ZONE }),
    billingDay: t.int({ required: false, description: BILLING_DAY }),
    enabled: t.boolean({ required: false, description: ENABLED }),
  });

  const CreateInput = builder.inputType('CarrierCreateInput', {
    description: 'A carrier to create. By default it is on.',
    fields: (t) => ({
      code: t.string({ description: CODE }),
      name: t.string({ description: NAME }),
      ...optionalFields(t),
    }),
  });

  const UpdateInput = builder.inputType('CarrierUpdateInput', {
    description:
      'Changes to a carrier. What is left out stays; null removes the `baseUrl`, or the ' +
      '`protocol` with its secrets. An address of another origin needs all the secrets again.',
    fields: (t) => ({
      id: t.id({ description: "The carrier's id." }),
      code: t.string({ required: false, description: CODE }),
      name: t.string({ required: false, description: NAME }),
      ...optionalFields(t),
    }),
  });

  builder.queryFields((t) => ({
    carrier: t.field({
      type: types.Carrier,
      nullable: true,
      description: 'One carrier. Null if there is none with that id.',
      args: { id: t.arg.id({ description: 'Its id.' }) },
      access: READ,
      resolve: (_, { id }) => service.findCarrier(id),
    }),
    carriers: t.field({
      type: types.CarrierConnection,
      description: 'Carriers, by code.',
      args: {
        code: t.arg.string({ required: false, description: 'Only the one with this code.' }),
        search: t.arg.string({ required: false, description: SEARCH }),
        enabled: t.arg.boolean({ required: false, description: 'Only those that are on, or off.' }),
        circuitOpen: t.arg.boolean({
          required: false,
          description: 'Only those whose circuit is open, or closed.',
        }),
        ...platform.pageArgs,
      },
      access: READ,
      resolve: (_, { code, search, enabled, circuitOpen, ...page }, { em }) =>
        service.listCarriers(em, { code, search, enabled, isOpen: circuitOpen }, page),
    }),
  }));

  builder.mutationFields((t) => ({
    carrierCreate: t.field({
      type: platform.result('CarrierCreateResult', types.Carrier, [ValidationError, ConflictError]),
      description: 'Creates a carrier. Audited.',
      args: platform.inputArg(CreateInput),
      access: CONFIGURE,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) =>
          configuration.saveCarrier(transaction, request.caller, input),
        ),
    }),
    carrierUpdate: t.field({
      type: platform.result('CarrierUpdateResult', types.Carrier, [
        ValidationError,
        NotFoundError,
        ConflictError,
      ]),
      description:
        'Changes or switches a carrier: here at once, and everywhere within 2 s. Audited.',
      args: platform.inputArg(UpdateInput),
      access: CONFIGURE,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) =>
          configuration.saveCarrier(transaction, request.caller, input),
        ),
    }),
    carrierDelete: t.field({
      type: platform.result('CarrierDeleteResult', types.Carrier, [NotFoundError, ConflictError]),
      description: 'Deletes a carrier with its groups, unless another module needs it. Audited.',
      args: platform.inputArg(platform.IdInput),
      access: CONFIGURE,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) =>
          configuration.deleteCarrier(transaction, request.caller, input),
        ),
    }),
  }));
}
