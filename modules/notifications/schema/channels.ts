import type { ObjectRef } from '../../../server/index.ts';
import {
  ConflictError,
  NotFoundError,
  type SchemaKit,
  type Types,
  ValidationError,
} from '../../../server/index.ts';
import type { Channel } from '../entities.ts';
import { sendsSummaries } from '../kinds/kind.ts';
import { listChannels } from '../lookups.ts';
import { UnusableChannel } from '../relay-file.ts';
import { overlapEndOf } from '../rotation.ts';
import type { Notifications } from '../service.ts';
import { addAlertDeliverySchema } from './alert-delivery.ts';
import { addEmailType, EMAIL_INPUTS } from './email.ts';
import { addHealthTypes } from './health.ts';
import { addMentionTypes } from './mentions.ts';
import { addRetirementSchema } from './retirement.ts';
import type { NotificationTypes } from './types.ts';

const DROPS_DUPLICATES =
  'The receiver drops duplicates by `webhook-id`, so a send that may have arrived is retried ' +
  'while the URL stays the same.';
const SENDS_SUMMARIES = 'Whether a storm, and what was gathered or held back, leaves as summaries.';
const WHERE = 'Where to post. For EMAIL: `smtps://host:465`, or `smtp://host:587` for STARTTLS.';
const TENANT_IDS = 'The tenants whose limited keys may name it.';
const CONFIG_ID = "For a RELAY: the relay's name for the destination.";

export function addChannelSchema(
  kit: SchemaKit<Notifications>,
  { Notification }: NotificationTypes,
): { Channel: ObjectRef<Types, Channel> } {
  const { builder, platform, service } = kit;
  const { channels, destinations, settings } = service;
  const { Health, HealthStateType } = addHealthTypes(kit);
  const Email = addEmailType(kit);
  const { MentionsType, MentionsInputType } = addMentionTypes(kit);
  const access = { role: 'ADMIN', tenants: 'none' } as const;

  const marks = service.kinds.list().map(({ mark }) => mark);
  const Kind = platform.enumOf(
    'ChannelKind',
    'The protocol of a channel.',
    Object.fromEntries(service.kinds.list().map(({ mark, description }) => [mark, description])),
  );

  const ChannelType = builder.objectRef<Channel>('Channel').implement({
    description: 'A way to reach people. Its URL and secret are encrypted, and never shown.',
    fields: (t) => ({
      id: t.exposeID('id', { description: 'Names it in mutations.' }),
      name: t.exposeString('name', { description: 'Names it in reports and settings, for good.' }),
      kind: t.expose('kind', { type: Kind, description: 'Its protocol.' }),
      enabled: t.exposeBoolean('enabled', { description: 'False when it is switched off.' }),
      isDefault: t.boolean({
        description: 'Whether it gets the reports that name no channel.',
        resolve: ({ name }) => name === settings.defaultChannel,
      }),
      health: t.field({
        type: Health,
        description: 'How its receiver does.',
        resolve: (channel) => channel,
      }),
      fromFile: t.boolean({
        description: 'True for the channel that is read from the relay file.',
        resolve: ({ sealedTarget, retiredAt }) => !sealedTarget && !retiredAt,
      }),
      hasSecret: t.boolean({
        description: 'Whether a secret is stored for it.',
        resolve: (channel) => Boolean(destinations.storedTarget(channel)?.secret),
      }),
      secretOverlapEndsAt: t.field({
        type: 'DateTime',
        nullable: true,
        description: 'Until then a replaced secret signs beside the new one. Null if none does.',
        resolve: (channel) => overlapEndOf(destinations.storedTarget(channel)),
      }),
      mentions: t.field({
        type: MentionsType,
        nullable: true,
        description:
          'Whom it mentions for CRITICAL. Null if nobody, and for a key that is limited to tenants.',
        resolve: (channel, _, { caller }) =>
          caller.tenantIds ? null : destinations.storedTarget(channel)?.mentions,
      }),
      configId: t.string({
        nullable: true,
        description: `${CONFIG_ID} Null if none is stored.`,
        resolve: (channel) => destinations.storedTarget(channel)?.configId,
      }),
      email: t.field({
        type: Email,
        nullable: true,
        description:
          'Its addresses. Null unless it is EMAIL, and for a key that is limited to tenants.',
        resolve(channel, _, { caller }) {
          const target = caller.tenantIds ? undefined : destinations.storedTarget(channel);
          return target?.recipients ? target : null;
        },
      }),
      dropsDuplicates: t.exposeBoolean('dropsDuplicates', { description: DROPS_DUPLICATES }),
      sendsSummaries: t.boolean({
        description: SENDS_SUMMARIES,
        resolve: (channel) => sendsSummaries(channel, service.kinds.find(channel.kind)),
      }),
      tenantIds: t.idList({
        description: `${TENANT_IDS} A limited key sees only its own.`,
        resolve: ({ tenantIds }, _, { caller }) =>
          tenantIds.filter((id) => caller.tenantIds?.includes(id) ?? true),
      }),
      problem: t.string({
        nullable: true,
        description:
          'Why this instance would pause its notifications unsent. Null if it would not.',
        cost: { own: 100 },
        async resolve(channel) {
          const destination = await destinations.of(channel);
          return destination instanceof UnusableChannel ? destination.message : null;
        },
      }),
      nextSendAt: t.expose('nextSendAt', {
        type: 'DateTime',
        nullable: true,
        description: 'Its rate or a throttle lets nothing leave before this. Null if neither has.',
      }),
      createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was created.' }),
    }),
  });

  const commonFields = (t: PothosSchemaTypes.InputFieldBuilder<Types, 'InputObject'>) => ({
    secret: t.string({ required: false, description: 'Its token, signing secret or password.' }),
    configId: t.string({ required: false, description: CONFIG_ID }),
    username: t.string({ required: false, description: EMAIL_INPUTS.username }),
    from: t.string({ required: false, description: EMAIL_INPUTS.from }),
    recipients: t.stringList({ required: false, description: EMAIL_INPUTS.recipients }),
    mentions: t.field({
      type: MentionsInputType,
      required: false,
      description: 'For a chat bot: whom to mention in a CRITICAL message. Null: nobody.',
    }),
    enabled: t.boolean({ required: false, description: 'Whether it sends.' }),
    dropsDuplicates: t.boolean({ required: false, description: DROPS_DUPLICATES }),
    sendsSummaries: t.boolean({
      required: false,
      description: `${SENDS_SUMMARIES} By default chat and e-mail do. A WEBHOOK or RELAY that does sends 20 a minute at most.`,
    }),
    tenantIds: t.idList({ required: false, description: TENANT_IDS }),
  });

  const CreateInput = builder.inputType('ChannelCreateInput', {
    description: 'A channel to create. By default it is on, and no limited key may name it.',
    fields: (t) => ({
      name: t.string({ description: 'Its name, which is unique and cannot be changed.' }),
      kind: t.field({ type: Kind, description: 'Its protocol.' }),
      url: t.string({ description: WHERE }),
      ...commonFields(t),
    }),
  });

  const UpdateInput = builder.inputType('ChannelUpdateInput', {
    description:
      'Changes to a channel. What is left out stays; null removes a secret, user name or config id. A `url` ' +
      'of another origin needs the `secret` again.',
    fields: (t) => ({
      id: t.id({ description: "The channel's id." }),
      url: t.string({ required: false, description: WHERE }),
      secretOverlapSeconds: t.int({
        required: false,
        description:
          'For a WEBHOOK: how long the old secret signs beside a new `secret`, up to 30 days. Default: ' +
          'a day. Without a new secret it shortens an overlap, and 0 ends that at once.',
      }),
      ...commonFields(t),
    }),
  });

  const Filter = builder.inputType('ChannelFilter', {
    description: 'Narrows channels. All conditions must hold.',
    fields: (t) => ({
      name: t.string({ required: false, description: 'Only the one of this name.' }),
      kind: t.field({ type: Kind, required: false, description: 'Only of this kind.' }),
      enabled: t.boolean({ required: false, description: 'Only those that are on, or off.' }),
      healthStates: t.field({
        type: [HealthStateType],
        required: false,
        description: 'Only with a health in these states.',
      }),
      broken: t.boolean({ required: false, description: 'Only those that are broken, or not.' }),
      includeRetired: t.boolean({ required: false, description: 'True: retired ones too.' }),
      tenantId: t.id({ required: false, description: 'Only with this among their `tenantIds`.' }),
    }),
  });

  const Connection = platform.connection(ChannelType);
  const filtered = { role: 'VIEWER', tenants: 'filtered' } as const;

  builder.queryFields((t) => ({
    channels: t.field({
      type: Connection,
      description:
        'Channels of the kinds that are on, by name, without the retired ones. A limited key sees those that are open to its tenants.',
      args: { ...platform.filterArg(Filter), ...platform.pageArgs },
      access: filtered,
      resolve: (_, args, { em, caller }) => listChannels(em, caller, marks, args),
    }),
    defaultChannelName: t.string({
      description: 'The channel for a report that names none. Every key may name it.',
      access: filtered,
      resolve: () => settings.defaultChannel,
    }),
  }));

  builder.mutationFields((t) => ({
    channelCreate: t.field({
      type: platform.result('ChannelCreateResult', ChannelType, [ValidationError, ConflictError]),
      description: 'Creates a channel. Audited.',
      args: platform.inputArg(CreateInput),
      access,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) => channels.create(transaction, request.caller, input)),
    }),
    channelUpdate: t.field({
      type: platform.result('ChannelUpdateResult', ChannelType, [
        ValidationError,
        NotFoundError,
        ConflictError,
      ]),
      description:
        'Changes a channel. Switching it off pauses what waits, and switching it on sends none of ' +
        'that. Audited.',
      args: platform.inputArg(UpdateInput),
      access,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) => channels.update(transaction, request.caller, input)),
    }),
    channelTest: t.field({
      type: platform.result('ChannelTestResult', Notification, [NotFoundError, ConflictError]),
      description: 'Queues a test message on a channel, under the tenant `_platform`. Audited.',
      args: platform.inputArg(platform.IdInput),
      access,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) => channels.test(transaction, request.caller, input.id)),
    }),
  }));

  addRetirementSchema(kit, ChannelType);
  addAlertDeliverySchema(kit);
  return { Channel: ChannelType };
}
