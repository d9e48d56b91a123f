import {
  ConflictError,
  NotFoundError,
  type RequestContext,
  type SchemaKit,
  ValidationError,
} from '../../../server/index.ts';
import { type PollingDemand, type PollingStatus, readStatuses } from '../polling/status.ts';
import type { StopResume } from '../service.ts';
import { OPERATE, READ, type StopResumeTypes } from './types.ts';

function addCardFields({ builder }: SchemaKit<StopResume>, types: StopResumeTypes): void {
  const checkedAt = (fact: string) =>
    ({
      type: 'DateTime',
      nullable: true,
      description: `When a check last gave its ${fact}. Null if none has.`,
    }) as const;
  const error = (fact: string) =>
    ({
      type: types.CardError,
      nullable: true,
      description: `Why the last check of its ${fact} failed. Null unless it did.`,
    }) as const;

  builder.objectFields(types.Card, (t) => ({
    statusCheckedAt: t.expose('statusCheckedAt', checkedAt('state')),
    statusError: t.expose('statusError', error('state')),
    usageCheckedAt: t.expose('usageCheckedAt', checkedAt('usage')),
    usageError: t.expose('usageError', error('usage')),
    realNameCheckedAt: t.expose('realNameCheckedAt', checkedAt('real-name status')),
    realNameError: t.expose('realNameError', error('real-name status')),
  }));
}

export function addPollingSchema(kit: SchemaKit<StopResume>, types: StopResumeTypes): void {
  const { builder, platform } = kit;
  const { polling } = kit.service;
  addCardFields(kit, types);

  const Check = platform.enumOf('CardCheck', 'What a carrier is asked about a card.', {
    STATUS: 'Its state, with QUERY_STATUS.',
    USAGE: 'Its data usage, with QUERY_USAGE.',
    REAL_NAME: 'Its real-name status, with QUERY_REAL_NAME.',
  });

  const demand =
    <Name extends keyof PollingDemand>(name: Name) =>
    async (
      { carrierId, check }: PollingStatus,
      _: unknown,
      request: RequestContext,
    ): Promise<PollingDemand[Name]> =>
      (await request.load(polling.demands, carrierId))[check][name];

  const Status = builder.objectRef<PollingStatus>('CarrierPolling').implement({
    description: "How one check of a carrier's cards is polled.",
    fields: (t) => ({
      check: t.expose('check', { type: Check, description: 'Which.' }),
      intervalSeconds: t.exposeInt('intervalSeconds', {
        nullable: true,
        description: 'How often each card is checked. Null while it is off.',
      }),
      lagSeconds: t.exposeFloat('lagSeconds', {
        nullable: true,
        description: 'How long the card that has waited longest is overdue. Null while it is off.',
      }),
      neededPerSecond: t.float({
        description: 'The calls that it needs: cards divided by the interval.',
        resolve: demand('neededPerSecond'),
      }),
      totalNeededPerSecond: t.float({
        description: 'The same for all checks that share its limit, of any carrier.',
        resolve: demand('totalNeededPerSecond'),
      }),
      limitPerSecond: t.float({
        description:
          'What its limit gives, less reserved capacity and the guard margin. Of several limits ' +
          'and quotas, it is the one that polling fills most.',
        resolve: demand('limitPerSecond'),
      }),
      coversInterval: t.boolean({
        description: 'Whether the limit is enough for all that share it, if nothing else calls.',
        resolve: demand('coversInterval'),
      }),
      warning: t.string({
        nullable: true,
        description: 'Why the interval cannot be kept. Null if nothing is known to prevent it.',
        resolve: demand('warning'),
      }),
    }),
  });

  builder.objectField(types.Carrier, 'polling', (t) =>
    t.field({
      type: [Status],
      description: 'The polling of its cards: one entry for each check.',
      access: READ,
      cost: { own: 10, items: 3 },
      resolve: ({ id }, _, request) => request.load(readStatuses, id),
    }),
  );

  const SetInput = builder.inputType('CarrierPollingSetInput', {
    description: "The interval of one check of a carrier's cards.",
    fields: (t) => ({
      carrierId: t.id({ description: 'The carrier.' }),
      check: t.field({ type: Check, description: 'The check.' }),
      intervalSeconds: t.int({ required: false, description: 'Leave it out to turn it off.' }),
    }),
  });

  const RefreshInput = builder.inputType('CardRefreshInput', {
    description: 'A card to check now.',
    fields: (t) => ({
      iccid: t.string({ description: 'Its ICCID, in any letter case.' }),
      checks: t.field({ type: [Check], required: false, description: 'Which. Default: all.' }),
    }),
  });

  builder.mutationFields((t) => ({
    carrierPollingSet: t.field({
      type: platform.result('CarrierPollingSetResult', types.Carrier, [
        ValidationError,
        NotFoundError,
      ]),
      description: "Sets how often a carrier's cards get a check: everywhere within 2 s. Audited.",
      args: platform.inputArg(SetInput),
      access: { role: 'ADMIN', tenants: 'none' },
      resolve: (_, { input }, request) =>
        request.transaction((transaction) =>
          polling.setInterval(transaction, request.caller, input),
        ),
    }),
    cardRefresh: t.field({
      type: platform.result('CardRefreshResult', types.Card, [
        ValidationError,
        NotFoundError,
        ConflictError,
      ]),
      description:
        'Checks a card now, exempt from limits. A failed check shows as its last error. Audited.',
      args: platform.inputArg(RefreshInput),
      access: OPERATE,
      commitsItself: 'repeatable',
      resolve: (_, { input }, request) => polling.refresh(request, input),
    }),
  }));
}
