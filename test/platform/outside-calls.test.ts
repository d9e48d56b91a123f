import { randomUUID } from 'node:crypto';
import { afterAll, afterEach, describe, expect, it } from 'vitest';
import { bundledModules } from '../../modules/index.ts';
import { defineModule } from '../../server/index.ts';
import { useAlipay } from '../support/alipay.ts';
import { mutate } from '../support/carrier.ts';
import type { Client } from '../support/client.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { historyOf, startFleet, switchCard } from '../support/fleet.ts';
import { AUDIENCE, startIssuer } from '../support/issuer.ts';
import { openChannel } from '../support/outbox.ts';
import {
  outsideCalls,
  pauseOutsideCalls,
  resumeOutsideCalls,
} from '../support/outside-calls-api.ts';
import { auditEvents, overrideSetting } from '../support/platform-api.ts';
import { registerPassenger, Train } from '../support/railway.ts';
import { startReceiver } from '../support/receiver.ts';
import { STREAMING } from '../support/transports.ts';
import { until } from '../support/until.ts';

const GAUGE = 'ballast_outside_calls_paused';

/** An outside module that knows nothing of pauses, and whose job has a single try. */
const caller = defineModule({
  name: 'caller',
  create: (context) => context,
  jobs: ({ outbound }) => [
    {
      name: 'caller.call',
      retryLimit: 0,
      async run({ url }: { url: string }) {
        await outbound.send({ url, timeoutMs: 30_000, maxReplyBytes: 100 });
      },
    },
  ],
});

const issuer = await startIssuer();
afterAll(() => issuer[Symbol.asyncDispose]());

describe('while outside calls are paused', () => {
  const on = deploy(anyDatabase(), [...bundledModules, caller], {
    BALLAST_OIDC_ISSUER: issuer.url,
    BALLAST_OIDC_AUDIENCE: AUDIENCE,
    BALLAST_OIDC_ROLE_CLAIM: 'groups',
    BALLAST_OIDC_ROLES: 'operators=OPERATOR',
  });
  const alipay = useAlipay(on);
  const everywhere = <Value>(look: (client: Client) => Promise<Value>) =>
    Promise.all([on.a, on.b].map(look));
  afterEach(() => resumeOutsideCalls(on.a));

  it('an operator can still sign in, and resumes them everywhere, audited once', async () => {
    await pauseOutsideCalls(on.servers);
    expect(await outsideCalls(on.b)).toMatchObject({ paused: true, cause: 'MARKED_RESTORED' });
    expect(await everywhere((client) => client.metric(GAUGE))).toEqual([1, 1]);

    expect(issuer.receiver.requests).toEqual([]);
    const token = await issuer.sign({ sub: 'on-call', groups: ['operators'], tenants: '*' });
    const answers = await everywhere((client) => resumeOutsideCalls(client.as(token), 'checked'));
    expect(answers).toMatchObject([{ paused: false }, { paused: false }]);
    await expect.poll(() => everywhere((client) => client.metric(GAUGE))).toEqual([0, 0]);
    expect(await auditEvents(on.a, { action: 'outsideCallsResume' })).toMatchObject([
      {
        actor: expect.stringContaining('on-call'),
        before: { cause: 'MARKED_RESTORED' },
        after: { note: 'checked' },
      },
    ]);
  });

  it('a subscription from before ends, and its cursor is refused', async () => {
    const { eventCursor } = await on.a.data('{ eventCursor }');
    const query = `subscription { cardChanged(after: "${eventCursor}") { iccid } }`;
    using open = STREAMING.SSE(on.b, query);
    await until('it is open', () => on.b.metric('ballast_subscriptions'));
    await pauseOutsideCalls(on.servers);
    using again = STREAMING.SSE(on.a, query);
    for (const stream of [open, again]) {
      expect((await stream.at(0)).errors).toMatchObject([
        { extensions: { code: 'CURSOR_EXPIRED' } },
      ]);
    }
  });

  it('a direct call fails as retryable, and leaves its idempotency key free', async () => {
    await using fleet = await startFleet(on.a);
    await pauseOutsideCalls(on.servers);
    await expect(fleet.carrier.via(on.b).call()).rejects.toThrow('paused after a restore');
    const query = `mutation { cardRefresh(input: { iccid: "${fleet.iccid}" }) { __typename } }`;
    const headers = { 'idempotency-key': randomUUID() };
    const refresh = async () => (await on.a.post('/graphql', { query }, headers)).json();
    expect(await refresh()).toMatchObject({
      errors: [{ extensions: { code: 'UNAVAILABLE', retryable: true } }],
    });
    expect(fleet.sandbox.calls).toEqual([]);

    await resumeOutsideCalls(on.a);
    expect(await refresh()).toEqual({ data: { cardRefresh: { __typename: 'Card' } } });
  });

  it('nothing leaves and no attempt is spent, and all that waited goes once afterwards', async () => {
    await using fleet = await startFleet(on.a, 3);
    await using channel = await openChannel(on.a);
    await using receiver = await startReceiver();
    const train = await Train.create(on.a);
    const order = async () => {
      const { id } = await train.buy([await registerPassenger(on.a)]);
      const input = { id, provider: 'alipay', returnUrl: receiver.url };
      const { payUrl } = await mutate(on.a, 'ticketOrderPay', input, '... on Payment { payUrl }');
      return { id, payUrl, trade: alipay.visit(payUrl) };
    };
    const [refunded, cancelled] = [await order(), await order()];
    await alipay.pay(refunded.payUrl);
    await until('it is paid', async () => (await train.order(refunded.id)).state === 'PAID');

    await pauseOutsideCalls(on.servers);
    await overrideSetting([on.a], 'ticketing.order.payment_timeout_seconds', 3);
    await overrideSetting([on.a, on.b], 'ticketing.order.provider_grace_seconds', 1);
    const paidUnseen = await order();
    await alipay.pay(paidUnseen.payUrl, { callbacks: 0 });
    await mutate(on.b, 'ticketOrderRefund', { id: refunded.id });
    await train.cancel(cancelled.id);
    const notification = await channel.report(on.b);
    const [manual, automatic, inBulk] = fleet.iccids as [string, string, string];
    expect(await switchCard(on.a, 'STOP', { iccid: manual, source: 'MANUAL' })).toMatchObject({
      state: 'QUEUED',
    });
    await switchCard(on.b, 'STOP', { iccid: automatic });
    await mutate(on.a, 'cardBulkSwitch', { action: 'STOP', requestId: 'bulk', iccids: [inBulk] });
    const polling = { carrierId: fleet.carrier.id, check: 'USAGE', intervalSeconds: 1 };
    await mutate(on.a, 'carrierPollingSet', polling);
    const { database, jobs } = on.servers[0]!.application;
    await database.transaction((transaction) =>
      jobs.enqueue(transaction, 'caller.call', { url: receiver.url }),
    );

    // By its second deferral, 5 s on, everything else is long due as well.
    const deferrals = 'ballast_job_runs_total{job="caller.call",outcome="deferred"}';
    await until('the job has been deferred twice', async () => {
      const counts = await Promise.all(
        [...new Set([on.a, on.b])].map((one) => one.metric(deferrals)),
      );
      return counts.reduce((sum, count) => sum + count) >= 2;
    });
    const calls = [alipay.calls, fleet.sandbox.calls, channel.requests, receiver.requests];
    expect(calls).toEqual([[], [], [], []]);
    expect(await channel.read(notification)).toMatchObject({ state: 'READY', attemptCount: 0 });
    expect(await train.order(paidUnseen.id)).toMatchObject({ state: 'PENDING_PAYMENT' });
    expect(
      await on.a.data(`{
        switchRequests { nodes { state attemptCount } }
        paymentRefunds { nodes { state attemptCount } }
        failedJobs { nodes { name } }
      }`),
    ).toEqual({
      switchRequests: { nodes: fleet.iccids.map(() => ({ state: 'QUEUED', attemptCount: 0 })) },
      paymentRefunds: { nodes: [{ state: 'OWED', attemptCount: 0 }] },
      failedJobs: { nodes: [] },
    });

    await resumeOutsideCalls(on.b);
    expect(await channel.reaches(notification, 'ACCEPTED')).toMatchObject({ attemptCount: 1 });
    for (const iccid of fleet.iccids) {
      await expect.poll(() => historyOf(on.a, iccid)).toMatchObject({ states: ['SUCCEEDED'] });
    }
    await expect.poll(() => train.order(paidUnseen.id)).toMatchObject({ state: 'PAID' });
    await expect.poll(() => refunded.trade.refunds.size).toBe(1);
    await expect.poll(() => cancelled.trade.status).toBe('TRADE_CLOSED');
    await expect
      .poll(() => fleet.sandbox.calls.map((one) => one.operation))
      .toContain('QUERY_USAGE');
    await expect.poll(() => receiver.requests.length).toBe(1);
    expect([fleet.sent().length, channel.requests.length]).toEqual([3, 1]);
    await mutate(on.a, 'carrierPollingSet', { ...polling, intervalSeconds: null });
  });
});
