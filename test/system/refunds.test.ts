// Alipay's pauses are waited out here, as they are no settings.
import { beforeAll, describe, it } from 'vitest';
import { payments } from '../../modules/payments/index.ts';
import { act, kept, type Opened, open, reaches, read, seen, shop } from '../payments/shop.ts';
import { useAlipay } from '../support/alipay.ts';
import { mutate } from '../support/carrier.ts';
import type { Untyped } from '../support/client.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { auditEvents, setEverywhere } from '../support/platform-api.ts';
import { until } from '../support/until.ts';

const REFUND = 'alipay.trade.refund';
const REFUND_QUERY = 'alipay.trade.fastpay.refund.query';
const NO_BALANCE = 'ACQ.SELLER_BALANCE_NOT_ENOUGH';

describe.concurrent('a refund', () => {
  const on = deploy(anyDatabase(), [payments, shop]);
  const alipay = useAlipay(on);
  beforeAll(async () => {
    for (const key of ['refund.max_retry_seconds', 'alert.overdue_seconds'])
      await setEverywhere([on.a, on.b], `payments.${key}`, 1);
  });

  const settle = (id: string, client = on.b, note = 'Paid by bank transfer') =>
    mutate(client, 'paymentRefundSettle', { id, note }, '... on PaymentRefund { state note }');
  const alertsAbout = (id: string) => seen.alerts.filter(({ key }) => key.endsWith(id));
  const methodsOf = ({ payUrl }: Opened) => alipay.callsAbout(payUrl).map(({ method }) => method);
  const first = async (payment: Opened, isThere: (refund: Untyped) => unknown) =>
    (await reaches(on.a, payment, ({ refunds }) => isThere(refunds[0]))).refunds[0];

  /** The queue has no run left for it, so nothing more can be sent. */
  const jobEnds = (id: string) =>
    until('its job has ended', async () => {
      const waiting = `select from pgboss.job where state < 'completed' and data::text like $1`;
      return (await on.sql(waiting, [`%${id}%`])).length === 0;
    });

  /** Another refund has been overdue twice, so one that still counted as waiting would be too. */
  async function remindersPass() {
    const { payment, trade, refund } = await kept(on.a, alipay);
    trade.refusal = NO_BALANCE;
    await refund('a', 100);
    const { id } = await first(payment, Boolean);
    await until('it was alerted twice', () => alertsAbout(id).length >= 2);
    trade.refusal = undefined;
  }

  it.for([
    'TRADE_HAS_FINISHED',
    'TRADE_HAS_CLOSE',
    'BUYER_NOT_EXIST',
    'BUYER_ERROR',
    'NOT_ALLOW_PARTIAL_REFUND',
    'ONLINE_TRADE_VOUCHER_NOT_ALLOW_REFUND',
  ])(
    'is sent once and alerted once when Alipay refuses it for good: %s',
    async (code, { expect }) => {
      const { payment, trade, refund } = await kept(on.a, alipay);
      trade.refusal = `ACQ.${code}`;
      await refund('a', 100);
      const { id, state, problem } = await first(payment, (one) => one.problem);
      expect({ state, problem }).toEqual({
        state: 'REFUSED',
        problem: expect.stringContaining(code),
      });
      const alerts = alertsAbout(id);
      await Promise.all([jobEnds(id), remindersPass()]);
      expect(methodsOf(payment)).toEqual([REFUND]);
      expect(alertsAbout(id)).toEqual(alerts);
      expect(alerts.filter(({ key }) => key === `payments.refused.${id}`)).toHaveLength(1);
      expect(await settle(id)).toMatchObject({ state: 'SETTLED' });
    },
  );

  it.for([
    ['OWED', 'refuse'],
    ['DOUBTFUL', 'drop'],
  ] as const)(
    'is never sent or alerted again once it is settled by hand: %s',
    async ([state, fault], { expect }) => {
      const { payment, trade, refund } = await kept(on.a, alipay);
      alipay.fail(payment.payUrl, REFUND, ...Array(100).fill(fault));
      await refund('a', 100);
      const { id } = await first(payment, (one) => one.problem);
      await until('it is settled', async () => (await settle(id)).state === 'SETTLED');
      const sends = () => methodsOf(payment).filter((method) => method === REFUND);
      const [sent, alerts] = [sends(), alertsAbout(id)];
      alipay.fail(payment.payUrl, REFUND);
      await refund('a', 100);
      await Promise.all([jobEnds(id), remindersPass()]);
      expect([sends(), alertsAbout(id), trade.refunds.size]).toEqual([sent, alerts, 0]);
      expect(await settle(id)).toMatchObject({ __typename: 'ConflictError' });
      const events = await auditEvents(on.a, { action: 'paymentRefundSettle', target: id });
      expect(events).toMatchObject([
        { before: { state }, after: { state: 'SETTLED', note: 'Paid by bank transfer' } },
      ]);
    },
  );

  it('cannot be settled on any instance while it is being sent, nor once it is made', async ({
    expect,
  }) => {
    const { payment, refund } = await kept(on.a, alipay);
    alipay.fail(payment.payUrl, REFUND, 'hang');
    await refund('a', 100);
    const { id } = await first(payment, () => methodsOf(payment).length);
    for (const answer of await Promise.all([settle(id, on.a), settle(id, on.b)]))
      expect(answer.message).toContain('is being sent');
    await first(payment, ({ state }) => state === 'REFUNDED');
    expect((await settle(id)).message).toContain('REFUNDED');
  });

  it('is alerted if it was settled in doubt, and Alipay had made it', async ({ expect }) => {
    const { payment, refund } = await kept(on.a, alipay);
    alipay.fail(payment.payUrl, REFUND, 'unsigned');
    await refund('a', 100);
    const { id } = await first(payment, ({ problem }) => problem);
    expect(await settle(id)).toMatchObject({ state: 'SETTLED' });
    await jobEnds(id);
    expect(methodsOf(payment)).toEqual([REFUND, REFUND_QUERY]);
    expect(alertsAbout(id).map(({ key }) => key)).toContain(`payments.twice.${id}`);
  });

  it('is settled or sent, and never both, when the two race', async ({ expect }) => {
    const race = async (_: unknown, index: number) => {
      const { payment, trade, refund } = await kept(on.a, alipay);
      await refund('a', 100);
      const { id } = (await read(on.a, payment)).refunds[0];
      const answer = await settle(id, index % 2 ? on.a : on.b);
      await jobEnds(id);
      const { state } = (await read(on.a, payment)).refunds[0];
      expect([state, trade.refunds.size]).toEqual(answer.state ? ['SETTLED', 0] : ['REFUNDED', 1]);
    };
    await Promise.all(Array.from({ length: 12 }, race));
  });

  it('is not settled without a note, or by an unknown id', async ({ expect }) => {
    expect(await settle('no id')).toMatchObject({ __typename: 'NotFoundError' });
    expect(await settle('no id', on.a, '')).toMatchObject({ __typename: 'ValidationError' });
  });

  it('leaves 3 s after each other request for its trade, from any instance', async ({ expect }) => {
    const { payment, refund } = await kept(on.a, alipay);
    alipay.fail(payment.payUrl, REFUND, 'refuse');
    await Promise.all([refund('a', 1), refund('b', 2, on.b), refund('c', 3, on.b)]);
    await reaches(on.a, payment, ({ refunds }) =>
      refunds.every(({ state }: Untyped) => state === 'REFUNDED'),
    );
    const times = alipay.callsAbout(payment.payUrl).map(({ at }) => at);
    const gaps = times.slice(1).map((at, index) => at - times[index]!);
    expect(gaps).toHaveLength(3);
    expect(Math.min(...gaps)).toBeGreaterThanOrEqual(3000);
  });

  it('is asked after no sooner than 10 s after its request', async ({ expect }) => {
    const { payment, refund } = await kept(on.a, alipay);
    alipay.fail(payment.payUrl, REFUND, 'drop');
    await refund('a', 100);
    await first(payment, ({ state }) => state === 'REFUNDED');
    expect(methodsOf(payment)).toEqual([REFUND, REFUND_QUERY, REFUND]);
    const [sent, asked] = alipay.callsAbout(payment.payUrl);
    expect(asked!.at - sent!.at).toBeGreaterThanOrEqual(10_000);
  });

  it("waits no longer than its pause after the database's clock is set back", async ({
    expect,
  }) => {
    const { payment, trade, refund } = await kept(on.a, alipay);
    await refund('a', 1);
    const { id } = await first(payment, ({ state }) => state === 'REFUNDED');
    await on.sql(`update payments_refund set sent_at = now() + interval '1 day' where id = $1`, [
      id,
    ]);
    await refund('b', 2);
    await expect.poll(() => trade.refunds.size).toBe(2);
  });

  it('may not leave a sender that stalled past its lease, and is alerted if it does', async ({
    expect,
  }) => {
    const stall = Promise.withResolvers<void>();
    const asked: boolean[] = [];
    for (const { application } of on.servers) {
      application.serviceOf(payments).providers.register({
        mark: 'stalling',
        isOn: async () => true,
        pay: async () => 'https://pay.example',
        query: async ({ id, amount }: Untyped) => ({
          state: 'PAID',
          paymentId: id,
          amount,
          tradeId: id,
        }),
        queryRefund: async () => ({ state: 'OWED', problem: 'It is not made.' }),
        async refund(_: unknown, __: unknown, mayLeave: () => boolean) {
          asked.push(mayLeave());
          await stall.promise;
          asked.push(mayLeave());
          return { state: 'REFUNDED' };
        },
      } as Untyped);
    }
    const payment = await open(on.a, { provider: 'stalling' });
    await act(on.a, 'ask', payment);
    await act(on.a, 'refund', { paymentId: payment.id, key: 'a', amount: 100 });
    const { id } = await first(payment, () => asked.length);
    await until('its lease has ended', async () => (await settle(id)).state === 'SETTLED');
    stall.resolve();
    await jobEnds(id);
    expect(asked).toEqual([true, false]);
    expect((await read(on.a, payment)).refunds[0].state).toBe('SETTLED');
    expect(alertsAbout(id).map(({ key }) => key)).toContain(`payments.twice.${id}`);
  });
});
