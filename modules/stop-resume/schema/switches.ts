import type { ObjectRef } from '../../../server/index.ts';
import {
  ConflictError,
  NotFoundError,
  requireRole,
  type SchemaKit,
  type Types,
  ValidationError,
  visibleTenants,
} from '../../../server/index.ts';
import { type Page } from '../../../server/public/database.ts';
import type { EnumRef } from '../../../server/public/graphql.ts';
import { spellingsToFollow } from '../cards.ts';
import { obstacleOf } from '../carriers.ts';
import { loadOwnCard, whileOwn } from '../customers/lookups.ts';
import { withAuthorFor } from '../customers/redaction.ts';
import { isCustomer } from '../customers/scope.ts';
import { SwitchRequest } from '../entities.ts';
import type { StopResume } from '../service.ts';
import type { RequestState, SwitchAction } from '../states.ts';
import { type SwitchWaitReason, waitReasonOf } from '../switches/holds.ts';
import {
  findRequest,
  listRequests,
  requestsById,
  requestsListed,
  requestsMatching,
} from '../switches/lookups.ts';
import type { RequestChange } from '../switches/requests.ts';
import { addRetrySchema } from './retry.ts';
import { OPERATE_OWN, READ_OWN, type StopResumeTypes } from './types.ts';

export const REQUEST_STATES: Record<RequestState, string> = {
  QUEUED: 'It waits for a permit, a retry, its carrier, or its turn on the card.',
  RUNNING: 'Its call is under way.',
  SUCCEEDED: 'The card reached the wanted state, or was in it already.',
  FAILED:
    'The carrier refused it, or it was in doubt and was not seen to land. Only an operator queues it again.',
  UNCONFIRMED:
    "It may have been done. It is sent again only if the card's status shows that it was not.",
  SUPERSEDED:
    'A newer request for the card came while it waited, or a switch the other way was reported while it waited to be sent again.',
  CANCELLED: 'It, or its bulk, was cancelled while it waited.',
  WITHHELD:
    "It was not sent, as the card's reasons say otherwise: mostly a resume of a card that is to stay stopped.",
};

const WAIT_REASONS: Record<SwitchWaitReason, string> = {
  CARRIER_OFF: 'Its carrier is off, or has no `baseUrl`.',
  CIRCUIT: "Its carrier's circuit is open.",
  LIMIT: 'Its carrier has asked for a pause, with `Retry-After`.',
  QUOTA: 'A quota of its carrier is used up.',
};

export interface SwitchTypes {
  Request: ObjectRef<Types, SwitchRequest>;
  RequestState: EnumRef<Types, RequestState>;
  RequestConnection: ObjectRef<Types, Page<SwitchRequest>>;
}

function addRequestTypes(
  { builder, platform, service }: SchemaKit<StopResume>,
  types: StopResumeTypes,
): SwitchTypes {
  const State = platform.enumOf('SwitchRequestState', 'Where a request stands.', REQUEST_STATES);
  const WaitReason = platform.enumOf('SwitchWaitReason', 'What holds a request.', WAIT_REASONS);
  const Request = builder.objectRef<SwitchRequest>('SwitchRequest').implement({
    description:
      'A request to stop or resume one card. Of those for a card, the last accepted wins.',
    fields: (t) => ({
      id: t.exposeID('id', { description: 'Names it for good.' }),
      requestId: t.string({
        nullable: true,
        description: "The caller's id for it. Null for one of a bulk, or of a recheck.",
        resolve: (row, _, { caller }) => withAuthorFor(caller, row).requestId,
      }),
      bulkId: t.id({
        nullable: true,
        description: 'Its bulk. Null if it has none.',
        resolve: (row, _, { caller }) => withAuthorFor(caller, row).bulkId,
      }),
      card: t.field({
        type: types.Card,
        description: 'The card.',
        resolve: ({ cardId }, _, request) => loadOwnCard(request, cardId),
      }),
      carrier: t.field({
        type: types.Carrier,
        nullable: true,
        description: 'The carrier that it is for. Null if that has been deleted.',
        resolve: ({ carrierId }) => service.gateway.findCarrier(carrierId),
      }),
      waitsForCarrier: t.boolean({
        description: 'Whether it is QUEUED for a carrier that is off, or has no `baseUrl`.',
        resolve: async ({ state, carrierId }) =>
          state === 'QUEUED' && Boolean(obstacleOf(await service.gateway.findCarrier(carrierId))),
      }),
      waitReason: t.field({
        type: WaitReason,
        nullable: true,
        description:
          'What holds it while it is QUEUED, or its status check while it is UNCONFIRMED. Null if ' +
          'nothing does but its turn, a permit or the pause between two tries. A customer sees only CARRIER_OFF.',
        async resolve(request, _, { caller }) {
          const reason = await waitReasonOf(service.gateway, request);
          return isCustomer(caller) && reason !== 'CARRIER_OFF' ? null : reason;
        },
      }),
      action: t.expose('action', { type: types.Action, description: 'Its direction.' }),
      source: t.expose('source', { type: types.Source, description: 'Who or what asked.' }),
      scene: t.string({
        nullable: true,
        description: "The caller's label for why it asked. Null without one.",
        resolve: (row, _, { caller }) => withAuthorFor(caller, row).scene,
      }),
      actor: t.string({
        description:
          "The key that asked, or `ballast`. A customer sees `reseller` for any key but its tenant's.",
        resolve: (row, _, { caller }) => withAuthorFor(caller, row).actor,
      }),
      state: t.expose('state', { type: State, description: 'Where it stands.' }),
      attemptCount: t.exposeInt('attemptCount', { description: 'Its calls so far.' }),
      error: t.expose('error', {
        type: types.CardError,
        nullable: true,
        description: 'What last went wrong. Null if nothing has, or it has succeeded since.',
      }),
      createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was accepted.' }),
      updatedAt: t.expose('updatedAt', {
        type: 'DateTime',
        description: 'Its last change of state.',
      }),
    }),
  });
  return { Request, RequestState: State, RequestConnection: platform.connection(Request) };
}

function addRequestChanges(
  { builder, platform, service }: SchemaKit<StopResume>,
  types: StopResumeTypes & SwitchTypes,
): void {
  const Change = platform.feedEvent<RequestChange>('SwitchRequestChange', {
    description: 'One change of state. All but `request` tell of that moment.',
    fields: (t) => ({
      switchRequestId: t.id({ description: 'What changed.', resolve: ({ data }) => data.id }),
      iccid: t.string({ description: "Its card's ICCID.", resolve: ({ data }) => data.iccid }),
      action: t.field({
        type: types.Action,
        description: 'Its direction.',
        resolve: ({ data }) => data.action,
      }),
      state: t.field({
        type: types.RequestState,
        description: 'Its new state.',
        resolve: ({ data }) => data.state,
      }),
      previousState: t.field({
        type: types.RequestState,
        nullable: true,
        description: 'The state before. Null when it has just been accepted.',
        resolve: ({ data }) => data.previousState,
      }),
      request: t.field({
        type: types.Request,
        description: 'The request as it is when this event is sent, which may be later.',
        resolve: ({ data }, _, request) => request.load(requestsById, data.id),
      }),
    }),
  });

  builder.subscriptionField('switchRequestChanged', (t) =>
    t.field({
      type: Change,
      description: 'Every change of state of a request, on any instance, in order, each once.',
      args: {
        iccid: t.arg.string({ required: false, description: "Only this card's." }),
        carrierId: t.arg.id({ required: false, description: "Only this carrier's." }),
        bulkId: t.arg.id({ required: false, description: "Only this bulk's." }),
        ...platform.feedArgs,
      },
      access: READ_OWN,
      async subscribe(_, { iccid, carrierId, bulkId, after }, { em, caller, signal }) {
        const events = await service.switches.requests.changes.subscribe({
          tenantIds: visibleTenants(caller),
          after,
          signal,
          matching: { carrierId, bulkId, iccid: await spellingsToFollow(em, iccid) },
        });
        return whileOwn(caller, events, async ({ data: { id } }) => {
          const where = await requestsMatching(em, caller, { bulkId });
          return (await em.count(SwitchRequest, { $and: [{ id }, ...where] })) > 0;
        });
      },
      resolve: (event) => event,
    }),
  );
}

export function addSwitchSchema(kit: SchemaKit<StopResume>, types: StopResumeTypes): SwitchTypes {
  const { builder, platform, service } = kit;
  const own = addRequestTypes(kit, types);
  addRequestChanges(kit, { ...types, ...own });

  const Filter = builder.inputType('SwitchRequestFilter', {
    description: 'Narrows requests. All conditions must hold.',
    fields: (t) => ({
      iccid: t.string({ required: false, description: "Only this card's." }),
      carrierId: t.id({ required: false, description: "Only this carrier's." }),
      bulkId: t.id({ required: false, description: "Only this bulk's." }),
      requestId: t.string({ required: false, description: "Only the one with this caller's id." }),
      states: t.field({
        type: [own.RequestState],
        required: false,
        description: 'Only in these states.',
      }),
      action: t.field({ type: types.Action, required: false, description: 'Only this direction.' }),
      source: t.field({
        type: types.Source,
        required: false,
        description: 'Only from this source.',
      }),
      waitsForCarrier: t.boolean({
        required: false,
        description:
          'Only those that wait for a carrier that cannot be called, or only the others.',
      }),
      ...platform.timeRangeFields(t),
    }),
  });

  addRetrySchema(kit, Filter);

  builder.queryFields((t) => ({
    switchRequest: t.field({
      type: own.Request,
      nullable: true,
      description: 'One request. Null if there is none with that id.',
      args: {
        id: t.arg.id({ description: "Its id. `switchRequests` finds one by the caller's." }),
      },
      access: READ_OWN,
      resolve: (_, { id }, { em, caller }) => findRequest(em, caller, id),
    }),
    switchRequests: t.field({
      type: own.RequestConnection,
      description: 'Requests, newest first.',
      args: { ...platform.filterArg(Filter), ...platform.timePageArgs('LATEST_FIRST') },
      access: READ_OWN,
      resolve: async (_, { filter, ...page }, { em, caller }) =>
        listRequests(em, await requestsListed(em, caller, service.gateway, filter ?? {}), page),
    }),
  }));

  const Input = builder.inputType('CardSwitchInput', {
    description: 'A switch of one card.',
    fields: (t) => ({
      iccid: t.string({ description: "The card's ICCID, in any letter case." }),
      requestId: t.string({
        description:
          "Names the request for good, among the reseller's callers or one tenant's. A repeat gives it as it stands.",
      }),
      source: t.field({ type: types.Source, description: 'Who or what asks.' }),
      scene: t.string({ required: false, description: 'Your own label for why.' }),
    }),
  });
  const Result = platform.result('CardSwitchResult', own.Request, [
    ValidationError,
    ConflictError,
    NotFoundError,
  ]);

  const addSwitch = (name: string, action: SwitchAction, verb: string): void =>
    builder.mutationField(name, (t) =>
      t.field({
        type: Result,
        description:
          `${verb} a card, once for each \`requestId\`. A MANUAL one is audited, and answers with ` +
          'its result unless it must wait; the others answer QUEUED.',
        args: platform.inputArg(Input),
        commitsItself: 'repeatable',
        hasOwnId: true,
        access: { role: 'SERVICE', tenants: 'filtered' },
        async resolve(_, { input }, context) {
          const { switches } = service;
          if (input.source !== 'AUTOMATIC') requireRole(context.caller, 'OPERATOR');
          const { request, duplicated } = await context.transaction((transaction) =>
            switches.request(transaction, context.caller, { ...input, action }),
          );
          return input.source === 'MANUAL' && !duplicated ? switches.sendNow(request.id) : request;
        },
      }),
    );
  addSwitch('cardStop', 'STOP', 'Stops');
  addSwitch('cardResume', 'RESUME', 'Resumes');

  builder.mutationField('switchRequestCancel', (t) =>
    t.field({
      type: platform.result('SwitchRequestCancelResult', own.Request, [
        NotFoundError,
        ConflictError,
      ]),
      description:
        'Cancels a request that is QUEUED. One that may have reached the carrier, or has ended ' +
        'otherwise, is a conflict. Audited.',
      args: platform.inputArg(platform.IdInput),
      access: OPERATE_OWN,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) =>
          service.switches.cancel(transaction, request.caller, input.id),
        ),
    }),
  );
  return own;
}
