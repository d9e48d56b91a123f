// For every field that has arguments, some with which it succeeds, on rows that exist.
import assert from 'node:assert/strict';
import { randomInt, randomUUID as unique } from 'node:crypto';
import type { AlipayStandIn } from './alipay.ts';
import { mutate } from './carrier.ts';
import type { Untyped } from './client.ts';
import type { Deployment } from './deployment.ts';
import { waitingSwitch } from './fleet.ts';
import { applicant } from './passengers-api.ts';
import { setEverywhere } from './platform-api.ts';
import { ICCID, restCarrier } from './protocol-carriers.ts';
import { runInput } from './railway.ts';
import { until } from './until.ts';
import { stockRecipes } from './valid-stock-requests.ts';
import { webhookRecipes } from './valid-webhook-requests.ts';

/** Gives a mutation's input, or another field's arguments. Each call makes what one request uses up. */
type Recipe = () => object | Promise<object>;

export interface Parties {
  alipay: AlipayStandIn;
  carrierUrl: string;
  /** Answers anything with 200. */
  receiverUrl: string;
}

const SETTING = 'payments.alert.overdue_seconds';
const DAY_MS = 86_400_000;

const clockIn = (hours: number) =>
  new Date(Date.now() + hours * 3_600_000).toISOString().slice(11, 16);

/** Fills every module with rows. A field that has no recipe needs no arguments. */
export async function seedRecipes(on: Deployment, { alipay, carrierUrl, receiverUrl }: Parties) {
  const { eventCursor: after } = await on.a.data('{ eventCursor }');
  await setEverywhere([on.a, on.b], 'payments.sandbox.enabled', true);

  /** Runs a mutation by its recipe, and gives its input with the selected fields of its result. */
  async function run(name: string, selection = '', changes = {}): Promise<Untyped> {
    const input = { ...(await recipes[name]!()), ...changes };
    const { __typename, ...result } = await mutate(on.a.patient, name, input, selection);
    assert.doesNotMatch(__typename, /Error$/, `${name}: ${result.message}`);
    return { ...input, ...result };
  }
  const idOf = async (name: string, type: string, changes = {}) => ({
    id: (await run(name, `... on ${type} { id }`, changes)).id as string,
  });

  const url = `${receiverUrl}/a/path/that/is/longer/than/its/origin`;
  const days = { from: new Date(Date.now() - DAY_MS), to: new Date(Date.now() + DAY_MS) };
  const journey = { from: 'A', to: 'E' };
  const operation = 'QUERY_STATUS';
  const protocol = {
    definition: restCarrier().definition,
    secrets: [{ name: 'password', value: 'a password' }],
  };

  const key = async () =>
    (await run('apiKeyCreate', '... on ApiKeyCreated { apiKey { id } }')).apiKey;
  const newCarrier = () => idOf('carrierCreate', 'Carrier');
  const newPool = () => idOf('cardPoolCreate', 'CardPool');
  const newCard = async () => ({ iccid: (await run('cardCreate')).iccid });
  const switched = async () => ({ ...(await newCard()), requestId: unique(), source: 'MANUAL' });
  const newRule = () => idOf('classificationRuleCreate', 'ClassificationRule');
  const newGroup = () => idOf('limitGroupCreate', 'LimitGroup');
  const newChannel = () => idOf('channelCreate', 'Channel');
  const newRoute = () => idOf('notificationRouteCreate', 'NotificationRoute');
  const newPassenger = () => idOf('passengerRegister', 'Passenger');
  const newRun = () => idOf('trainRunCreate', 'TrainRun');
  const newOrder = () => idOf('ticketOrderCreate', 'TicketOrder');

  /** Updates of one row that each put its fields back: every further row would slow each reload. */
  function again(create: string, newRow: Recipe, rest = {}): Recipe {
    let row: object | undefined;
    return async () => ({ ...(await recipes[create]!()), ...(row ??= await newRow()), ...rest });
  }

  // The next four are in states to which only a fault leads.
  async function notified(state: string) {
    const { notification } = await run(
      'failureReport',
      '... on FailureReported { notification { id } }',
    );
    const named = { id: notification.id, tenantId: 'acme' };
    const change = `update notifications_notification set state = $2 where id = $1 and state = 'ACCEPTED' returning id`;
    await until('it is delivered', async () => (await on.sql(change, [named.id, state])).length);
    return named;
  }

  /** Without waiting for a storm: one notification is made the summary of another. */
  async function summarised() {
    const [{ id }, member] = await Promise.all([notified('ACCEPTED'), notified('ACCEPTED')]);
    const change = 'update notifications_notification set';
    await on.sql(`${change} origin = 'SUMMARY', member_count = 1 where id = $1`, [id]);
    await on.sql(`${change} summary_id = $1 where id = $2`, [id, member.id]);
    return { id };
  }

  async function failedJob() {
    const change = `update pgboss.job set state = 'failed', completed_on = now() where data ->> 'id' = $1 returning id`;
    return (await on.sql(change, [(await newOrder()).id]))[0];
  }

  async function stoppedConsumer() {
    const insert = `insert into platform_event_consumer (name, topics, position, failure_count, absent_seconds, missed_until)
      values ($1, '{gone.topic}', 0, 1, 600, now()) returning name`;
    return (await on.sql(insert, [`gone.${unique()}`]))[0];
  }

  async function lostKey() {
    const insert = `insert into idempotency_claim (id, fingerprint, kind, operation, token, frees_on_loss, lease_ends_at, expires_at)
      values ($1, '', 'HEADER', 'carrierCall', gen_random_uuid(), false, now() - interval '1 s', now() + interval '1 h') returning id`;
    return (await on.sql(insert, [unique()]))[0];
  }

  async function refusedRefund() {
    const insert = `insert into payments_refund (id, payment_id, key, amount, state, attempt_count)
      values (gen_random_uuid(), $1, 'a key', 1, 'REFUSED', 1) returning id`;
    return (await on.sql(insert, [(await idOf('ticketOrderPay', 'Payment')).id]))[0];
  }

  async function paidOrder() {
    const { id, payUrl } = await run('ticketOrderPay', '... on Payment { payUrl }');
    await fetch(payUrl, { method: 'POST', redirect: 'manual' });
    const query = `{ ticketOrder(id: "${id}") { state tickets { id } } }`;
    return until('the order is paid', async () => {
      const { state, tickets } = (await on.a.data(query)).ticketOrder;
      return state === 'PAID' && { id, ticketIds: [tickets[0].id] };
    }) as Promise<object>;
  }

  const recipes: Record<string, Recipe> = {
    apiKeyCreate: () => ({ name: unique(), role: 'VIEWER' }),
    apiKeyRevoke: key,
    apiKeyRotate: key,
    apiKeyUpdate: key,
    settingSet: () => ({ key: SETTING, value: 600 }),
    settingReset: () => ({ key: SETTING }),
    jobRetry: failedJob,
    eventConsumerRetry: stoppedConsumer,
    eventConsumerRemove: stoppedConsumer,
    eventConsumerSkip: async () => ({
      ...(await stoppedConsumer()),
      cursor: after.replace(/\..*/, '.0'),
    }),
    idempotencyKeyClear: lostKey,

    ...(await stockRecipes(on.a)),
    ...webhookRecipes(on, url),

    channelCreate: () => ({ name: unique(), kind: 'WEBHOOK', url }),
    channelUpdate: async () => ({ ...(await newChannel()), url }),
    channelTest: newChannel,
    channelRetire: newChannel,
    failureReport: () => ({
      tenantId: 'acme',
      tenantName: 'Acme',
      executionIdentity: unique(),
      outcome: 'FINAL_TECHNICAL_FAILURE',
      subject: 'A booking',
      stage: 'import',
      reason: 'TIMEOUT',
      recordId: unique(),
      channel,
    }),
    messageSend: () => ({ tenantId: 'acme', messageId: unique(), subject: 'A note', channel }),
    notificationRouteCreate: () => ({
      name: unique(),
      tenantIds: ['routed'],
      channels: [channel],
      escalation: [{ afterSeconds: 600, channels: [channel] }],
    }),
    notificationRouteUpdate: async () => ({ ...(await newRoute()), channels: [channel] }),
    notificationRouteDelete: newRoute,
    notificationRetry: () => notified('FAILED_RETRYABLE'),
    notificationBulkRetry: () => ({ filter: {} }),
    notificationDiscard: async () => ({ ...(await notified('FAILED_RETRYABLE')), note: 'a note' }),
    notificationBulkDiscard: async () => ({
      filter: { idOrKey: (await notified('FAILED_RETRYABLE')).id },
    }),
    notificationBulkClose: async () => ({
      filter: { idOrKey: (await notified('UNKNOWN')).id },
      note: 'a note',
    }),
    notificationBulkResend: async () => ({ filter: { idOrKey: (await notified('UNKNOWN')).id } }),
    notificationResend: () => notified('UNKNOWN'),
    notificationClose: async () => ({ ...(await notified('UNKNOWN')), note: 'a note' }),
    notificationAcknowledge: async () => ({ ...(await notified('ACCEPTED')), note: 'a note' }),
    notificationBulkAcknowledge: async () => ({
      filter: { idOrKey: (await notified('ACCEPTED')).id },
    }),
    notificationSummaryAcknowledge: summarised,
    notificationSummary: summarised,
    notification: () => notified('UNKNOWN'),
    silenceCreate: () => ({
      reason: 'a reason',
      tenantIds: [unique()],
      // Far from now, as a variation without tenants would silence all.
      quietHours: { from: clockIn(11), to: clockIn(13), timeZone: 'UTC' },
    }),
    silenceEnd: () => idOf('silenceCreate', 'Silence'),

    classificationRuleCreate: () => ({ keyword: unique(), category: 'BUSINESS' }),
    classificationRuleUpdate: again('classificationRuleCreate', newRule, { matchKind: 'REGEX' }),
    classificationRuleDelete: newRule,
    classificationRule: newRule,
    classificationRulePreview: () => ({ rule: { keyword: 'busy', category: 'BAD_REQUEST' } }),
    errorClassify: () => ({ operation, message: 'busy' }),
    notificationRoutePreview: () => ({ tenantId: 'routed', reason: 'TIMEOUT' }),

    carrierCreate: () => ({ code: unique(), name: 'a carrier', baseUrl: url, protocol }),
    carrierUpdate: again('carrierCreate', newCarrier),
    carrierDelete: newCarrier,
    carrierProbe: () => ({ id: carrierId }),
    carrierCall: () => ({ carrierId, operation, parameters: { iccid: ICCID } }),
    limitGroupCreate: () => ({
      carrierId,
      code: unique(),
      name: 'a group',
      maxQps: 5,
      operations: [unique()],
    }),
    limitGroupUpdate: again('limitGroupCreate', newGroup, { carrierId: undefined, reservedQps: 0 }),
    limitGroupDelete: newGroup,
    permitAcquire: () => ({ carrierId, operation }),
    permitReport: async () => ({
      permitId: (await idOf('permitAcquire', 'Permit')).id,
      result: 'REFUSED',
      durationMs: 5,
      message: 'busy',
    }),
    carrier: newCarrier,
    limitGroup: newGroup,
    carrierPreview: () => ({
      input: {
        operation,
        protocol,
        parameters: { iccid: ICCID },
        reply: { status: 200, headers: { etag: '1' }, body: '{"sim":{"status":"live"}}' },
      },
    }),
    carrierStats: () => ({ carrierId, ...days }),
    carrierStatsList: () => days,
    qpsSamples: () => ({ carrierId }),
    busiestLimits: () => ({ carrierId, count: 12 }),
    carrierTrend: () => ({ ...days, stepMinutes: 60 }),

    cardCreate: () => ({ carrierId, iccid: `89860${randomInt(1e13, 1e14)}` }),
    cardUpdate: newCard,
    cardRetire: newCard,
    cardPoolCreate: () => ({ carrierId, name: unique() }),
    cardPoolUpdate: newPool,
    cardPoolDelete: newPool,
    cardPool: newPool,
    cardPoolPreview: newPool,
    cardBulkUpdate: async () => ({ iccids: [(await newCard()).iccid], allowanceBytes: 2 ** 40 }),
    cardBulkUpdatePreview: () => ({ iccids: [iccid], allowanceBytes: 2 ** 40 }),
    cardRefresh: newCard,
    cardStop: switched,
    cardResume: switched,
    cardBulkSwitch: async () => ({
      action: 'STOP',
      requestId: unique(),
      iccids: [(await newCard()).iccid, 'no ICCID'],
    }),
    cardBulkSwitchCancel: () => idOf('cardBulkSwitch', 'BulkSwitch'),
    switchRequestCancel: () => waitingSwitch(on.a.patient, carrierUrl),
    switchRequestBulkRetry: () => ({ filter: { iccid }, dryRun: false }),
    cardSwitchReport: () => ({
      iccid,
      reportId: unique(),
      action: 'STOP',
      result: 'REFUSED',
      message: 'busy',
      finishedAt: new Date(),
    }),
    cardUsageReport: () => ({ iccid, usedBytes: 1024, measuredAt: new Date() }),
    carrierPollingSet: async () => ({ carrierId: (await newCarrier()).id, check: 'STATUS' }),
    carrierSwitchIntervalSet: async () => ({ carrierId: (await newCarrier()).id }),
    card: () => ({ iccid }),
    bulkSwitch: () => idOf('cardBulkSwitch', 'BulkSwitch'),
    bulkSwitchPreview: () => ({ action: 'STOP', iccids: [iccid] }),
    switchRequest: async () =>
      (await on.a.data('{ switchRequests { nodes { id } } }')).switchRequests.nodes[0],
    stopResumeRecords: () => ({ filter: days }),

    passengerRegister: () => applicant(),
    passengerErase: newPassenger,
    passenger: newPassenger,
    usernameAvailable: () => ({ username: 'a-name' }),
    alipayConfigure: () => alipay.account,
    alipayTest: () => alipay.account,
    paymentRefundSettle: async () => ({ ...(await refusedRefund()), note: 'a note' }),
    paymentRefund: refusedRefund,
    payment: () => idOf('ticketOrderPay', 'Payment'),

    trainRunCreate: () => runInput(),
    trainRunClose: newRun,
    ticketOrderCreate: async () => ({
      runId,
      ...journey,
      requestId: unique(),
      tickets: [{ passengerId: (await newPassenger()).id, seatClass: 'SECOND' }],
    }),
    ticketOrderPay: async () => ({ ...(await newOrder()), provider: 'sandbox', returnUrl: url }),
    ticketOrderCancel: newOrder,
    ticketOrderRefund: paidOrder,
    ticketOrder: newOrder,
    trainRun: newRun,
    trainRunSearch: () => ({ ...journey, date: '2091-05-01' }),
    seatAvailability: () => ({ runId, ...journey }),
    seatMap: () => ({ runId }),

    cardChanged: () => ({ after }),
    async carrierCircuitChanged() {
      const { id: carrierId } = await newCarrier();
      for (let fault = 0; fault < 5; fault++) {
        const { id: permitId } = await idOf('permitAcquire', 'Permit', { carrierId });
        await run('permitReport', '', { permitId, result: 'TIMEOUT', code: null, message: null });
      }
      return { after };
    },
    holdChanged: () => ({ after }),
    notificationAcknowledged: () => ({ after }),
    notificationChanged: () => ({ after }),
    paymentChanged: () => ({ after }),
    seatAvailabilityChanged: () => ({ after, runId, ...journey }),
    stockChanged: () => ({ after }),
    switchRequestChanged: () => ({ after }),
    ticketOrderChanged: () => ({ after }),
    liveQps: () => run('permitAcquire').then(() => ({})),
  };

  const { name: channel } = await run('channelCreate');
  const { id: carrierId } = await idOf('carrierCreate', 'Carrier', {
    baseUrl: carrierUrl,
    protocol: null,
  });
  const { iccid } = await newCard();
  const carriages = [{ number: 1, seatClass: 'SECOND', rows: 50 }];
  const { id: runId } = await idOf('trainRunCreate', 'TrainRun', { carriages });
  for (const name of ['cardSwitchReport', 'cardBulkSwitch', 'failureReport', 'ticketOrderCreate'])
    await run(name);
  await Promise.all([failedJob(), lostKey()]);
  return recipes;
}
