import {
  ConflictError,
  NotFoundError,
  type ObjectRef,
  type SchemaKit,
  type Types,
  ValidationError,
  visibleTenants,
} from '../../../server/index.ts';
import type { Page } from '../../../server/public/database.ts';
import type { InputObjectRef } from '../../../server/public/graphql.ts';
import type { CardChange } from '../card-changes.ts';
import { type CardFilter, listCards } from '../card-lookups.ts';
import { MAX_LABELS } from '../card-terms.ts';
import { findCard, spellingsToFollow } from '../cards.ts';
import { isOwnCard, loadOwnCard, whileOwn } from '../customers/lookups.ts';
import { narrowedTo, visibleTo } from '../customers/scope.ts';
import type { Card } from '../entities.ts';
import type { StopResume } from '../service.ts';
import { listCardsByUsage } from '../usage/ranking.ts';
import { OPERATE, READ_OWN, type StopResumeTypes } from './types.ts';

type InputFields = PothosSchemaTypes.InputFieldBuilder<Types, 'InputObject'>;

const ICCID = { description: "The card's ICCID: 18 to 22 letters and digits, in any letter case." };
const USED_BYTES = {
  nullable: true,
  description: "The carrier's counter of its data usage. Null until its first reading.",
} as const;
const VERIFIED = {
  nullable: true,
  description: "Whether its holder's real name is verified. Null until it is checked.",
} as const;
const REFERENCE = "The carrier's own id of the card, for a protocol that needs it.";
const PHONE_NUMBER = 'Its phone or access number, as the carrier writes it.';
const TENANT = 'The customer that it belongs to.';
const LABELS = `Up to ${MAX_LABELS} words or phrases to find it by.`;
const ALLOWANCE = 'The data that it may use in each billing cycle before it is stopped.';
const REMOVED = 'Null removes it, and so does a move to another carrier.';
const ERRORS = [ValidationError, ConflictError, NotFoundError];

function addCardChanges(
  { builder, platform, service }: SchemaKit<StopResume>,
  types: StopResumeTypes,
): void {
  const Aspect = platform.enumOf('CardAspect', 'What can change about a card.', {
    REGISTRATION:
      'It was created, moved to another carrier, retired or put back, or its reference, number or terms were edited.',
    STOP_REASONS: 'Its reasons for being stopped.',
    STATE: 'Its state.',
    USAGE: 'Its data usage.',
    REAL_NAME: 'Its real-name status.',
    LAST_ERROR: 'A check or its switches began to fail, fail in another way, or work again.',
  });

  const Change = platform.feedEvent<Omit<CardChange, 'tenantId'>>('CardChange', {
    description: 'A change of one card. All but `card` tell of that moment.',
    fields: (t) => ({
      iccid: t.string({ description: 'Its ICCID.', resolve: ({ data }) => data.iccid }),
      changed: t.field({
        type: [Aspect],
        description: 'What changed.',
        resolve: ({ data }) => data.changed,
      }),
      state: t.field({
        type: types.CardState,
        description: 'Its state.',
        resolve: ({ data }) => data.state,
      }),
      usedBytes: t.float({ ...USED_BYTES, resolve: ({ data }) => data.usedBytes }),
      realNameVerified: t.boolean({ ...VERIFIED, resolve: ({ data }) => data.realNameVerified }),
      card: t.field({
        type: types.Card,
        description: 'The card as it is when this event is sent, which may be later.',
        resolve: ({ data }, _, request) => loadOwnCard(request, data.id),
      }),
    }),
  });

  builder.subscriptionField('cardChanged', (t) =>
    t.field({
      type: Change,
      description: 'Changed facts and states of cards, on any instance, in order, each once.',
      args: {
        carrierId: t.arg.id({ required: false, description: "Only this carrier's cards." }),
        iccid: t.arg.string({ required: false, description: 'Only this card.' }),
        ...platform.feedArgs,
      },
      access: READ_OWN,
      async subscribe(_, { carrierId, iccid, after }, { em, caller, signal }) {
        const events = await service.cardChanges.subscribe({
          tenantIds: visibleTenants(caller),
          after,
          signal,
          matching: { carrierId, iccid: await spellingsToFollow(em, iccid) },
        });
        return whileOwn(caller, events, ({ data }) => isOwnCard(em, caller, data.id));
      },
      resolve: (event) => event,
    }),
  );
}

export interface CardTypes {
  CardFilter: InputObjectRef<Types, CardFilter>;
  CardConnection: ObjectRef<Types, Page<Card>>;
}

export function addCardSchema(kit: SchemaKit<StopResume>, types: StopResumeTypes): CardTypes {
  const { builder, platform, service } = kit;
  const { cards } = service;
  addCardChanges(kit, types);

  builder.objectType(types.Card, {
    description: 'A SIM card.',
    fields: (t) => ({
      id: t.exposeID('id', { description: 'Names it for good.' }),
      iccid: t.exposeString('iccid', { description: 'Its ICCID, in capitals.' }),
      state: t.expose('state', { type: types.CardState, description: 'Its state as last known.' }),
      carrierState: t.exposeString('carrierState', {
        nullable: true,
        description:
          "The carrier's own word for its state. Null from a switch or a correction until the next status, and if the protocol gives none.",
      }),
      carrierReference: t.exposeString('carrierReference', {
        nullable: true,
        description: `${REFERENCE} Null until it is entered or looked up.`,
      }),
      phoneNumber: t.exposeString('phoneNumber', {
        nullable: true,
        description: `${PHONE_NUMBER} Null until it is entered or looked up.`,
      }),
      carrier: t.field({
        type: types.Carrier,
        nullable: true,
        description: 'Its carrier. Null if it is retired, and that has been deleted.',
        resolve: ({ carrierId }) => service.gateway.findCarrier(carrierId),
      }),
      tenantId: t.exposeID('tenantId', {
        nullable: true,
        description: `${TENANT} Null if it has none.`,
      }),
      labels: t.exposeStringList('labels', { description: LABELS, cost: { items: MAX_LABELS } }),
      allowanceBytes: t.exposeFloat('allowanceBytes', {
        nullable: true,
        description: `${ALLOWANCE} Null if it has no allowance.`,
      }),
      usedBytes: t.exposeFloat('usedBytes', USED_BYTES),
      realNameVerified: t.exposeBoolean('realNameVerified', VERIFIED),
      switchError: t.expose('switchError', {
        type: types.CardError,
        nullable: true,
        description:
          'Why the last call to switch it failed, or is in doubt. Null if nothing went wrong.',
      }),
      retiredAt: t.expose('retiredAt', {
        type: 'DateTime',
        nullable: true,
        description: 'Since when it is neither switched nor polled. Null unless it is retired.',
      }),
      createdAt: t.expose('createdAt', {
        type: 'DateTime',
        description: 'When it was registered.',
      }),
    }),
  });

  const Filter = builder.inputType('CardFilter', {
    description: 'Narrows cards. All conditions must hold.',
    fields: (t) => ({
      carrierId: t.id({ required: false, description: "Only this carrier's." }),
      state: t.field({
        type: types.CardState,
        required: false,
        description: 'Only in this state.',
      }),
      tenantId: t.id({ required: false, description: "Only this customer's." }),
      label: t.string({ required: false, description: 'Only with this label.' }),
      phoneNumber: t.string({
        required: false,
        description:
          'Only with this whole number. A `+`, spaces, hyphens and brackets do not count.',
      }),
      stopReason: t.field({
        type: types.StopReasonKind,
        required: false,
        description: 'Only with a reason of this kind for being stopped.',
      }),
      hasStopReason: t.boolean({
        required: false,
        description: 'Only with a reason for being stopped, or without.',
      }),
      poolId: t.id({ required: false, description: "Only this pool's." }),
      minAllowancePercent: t.int({
        required: false,
        description:
          'Only those that have used at least this share of their own allowance in this cycle.',
      }),
      iccidPrefix: t.string({ required: false, description: 'Only ICCIDs that begin so.' }),
      iccidSuffix: t.string({ required: false, description: 'Only ICCIDs that end so.' }),
      minCycleBytes: t.float({
        required: false,
        description: 'Only with at least this usage in the present cycle.',
      }),
      hasError: t.boolean({ required: false, description: 'Only with a last error, or without.' }),
      errorCategory: t.field({
        type: types.ErrorCategory,
        required: false,
        description: 'Only with a last error of this category.',
      }),
      retired: t.boolean({ required: false, description: 'Retired cards in place of the others.' }),
    }),
  });

  const terms = (t: InputFields, note = '') => ({
    tenantId: t.id({ required: false, description: TENANT + note }),
    labels: t.stringList({ required: false, description: LABELS + note }),
    allowanceBytes: t.float({ required: false, description: ALLOWANCE + note }),
    poolId: t.id({
      required: false,
      description: `The pool whose allowance and cycle it shares.${note}`,
    }),
    cycleStartDay: t.int({
      required: false,
      description: `The day of the month, 1 to 31, on which its cycle starts, in place of its carrier's.${note}`,
    }),
    cycleTimeZone: t.string({
      required: false,
      description: `The time zone of its cycle, in place of its carrier's.${note}`,
    }),
  });

  const CreateInput = builder.inputType('CardCreateInput', {
    description: 'A card to register.',
    fields: (t) => ({
      iccid: t.string(ICCID),
      carrierId: t.id({ description: 'Its carrier.' }),
      carrierReference: t.string({ required: false, description: REFERENCE }),
      phoneNumber: t.string({ required: false, description: PHONE_NUMBER }),
      ...terms(t),
      state: t.field({
        type: types.CardState,
        defaultValue: 'ACTIVE',
        description: 'Its state now.',
      }),
    }),
  });

  const UpdateInput = builder.inputType('CardUpdateInput', {
    description: 'Changes to what is known of a card. What is left out stays.',
    fields: (t) => ({
      iccid: t.string(ICCID),
      carrierId: t.id({ required: false, description: 'Its carrier.' }),
      carrierReference: t.string({ required: false, description: `${REFERENCE} ${REMOVED}` }),
      phoneNumber: t.string({ required: false, description: `${PHONE_NUMBER} ${REMOVED}` }),
      ...terms(t, ' Null removes it.'),
      state: t.field({ type: types.CardState, required: false, description: 'Its true state.' }),
      retired: t.boolean({ required: false, description: 'False puts a retired card back.' }),
    }),
  });

  const RetireInput = builder.inputType('CardRetireInput', {
    description: 'A card to retire.',
    fields: (t) => ({ iccid: t.string(ICCID) }),
  });

  const Order = platform.enumOf('CardOrder', 'The order of a list of cards.', {
    ICCID: 'By ICCID.',
    MOST_USAGE: 'By usage in the present cycle, the highest first. Cards with none come last.',
  });

  const Connection = platform.connection(types.Card);

  builder.queryFields((t) => ({
    card: t.field({
      type: types.Card,
      nullable: true,
      description: 'One card, retired or not. Null if there is none with that ICCID.',
      args: { iccid: t.arg.string(ICCID) },
      access: READ_OWN,
      resolve: async (_, { iccid }, { em, caller }) => visibleTo(caller, await findCard(em, iccid)),
    }),
    cards: t.field({
      type: Connection,
      description: 'Cards that are not retired.',
      args: {
        ...platform.filterArg(Filter),
        order: t.arg({
          type: Order,
          required: false,
          defaultValue: 'ICCID',
          description: 'Their order.',
        }),
        ...platform.pageArgs,
      },
      access: READ_OWN,
      resolve: (_, { filter, order, ...page }, { em, caller }) =>
        (order === 'MOST_USAGE' ? listCardsByUsage : listCards)(
          em,
          narrowedTo(caller, filter ?? {}),
          page,
        ),
    }),
  }));

  builder.mutationFields((t) => ({
    cardCreate: t.field({
      type: platform.result('CardCreateResult', types.Card, ERRORS),
      description: 'Registers a card. It calls no carrier.',
      args: platform.inputArg(CreateInput),
      access: { role: 'SERVICE', tenants: 'none' },
      resolve: (_, { input }, request) =>
        request.transaction((transaction) => cards.create(transaction, input)),
    }),
    cardUpdate: t.field({
      type: platform.result('CardUpdateResult', types.Card, ERRORS),
      description: 'Corrects a card that has no switch under way. It calls no carrier. Audited.',
      args: platform.inputArg(UpdateInput),
      access: OPERATE,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) => cards.update(transaction, request.caller, input)),
    }),
    cardRetire: t.field({
      type: platform.result('CardRetireResult', types.Card, ERRORS),
      description: 'Ends the switching and polling of a card, and keeps its history. Audited.',
      args: platform.inputArg(RetireInput),
      access: OPERATE,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) =>
          cards.update(transaction, request.caller, { ...input, retired: true }, 'cardRetire'),
        ),
    }),
  }));
  return { CardFilter: Filter, CardConnection: Connection };
}
