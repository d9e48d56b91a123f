import { createPublicKey } from 'node:crypto';
import { describe, expect, it, onTestFinished } from 'vitest';
import { payments } from '../../modules/payments/index.ts';
import { ALIPAY_CONFIGURE, newRsaKeys, SUB_MESSAGE, useAlipay } from '../support/alipay.ts';
import { mutate } from '../support/carrier.ts';
import type { Untyped } from '../support/client.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { act, kept, open, reaches, read, shop } from './shop.ts';

const DAY_MS = 86_400_000;
const PEM = { type: 'pkcs1', format: 'pem' } as const;

const on = deploy(anyDatabase(), [payments, shop]);
const alipay = useAlipay(on);

describe("Alipay's account", () => {
  const configure = async (input: object) =>
    (await on.b.data(ALIPAY_CONFIGURE, { input })).alipayConfigure;
  const test = (input = {}) =>
    mutate(on.b, 'alipayTest', input, '... on AlipayTestOutcome { ok problem }');
  const ownPublicKey = () => createPublicKey(alipay.account.privateKey).export(PEM);

  it("refuses the application's own public key as Alipay's, whichever key changes", async () => {
    const refusal = { __typename: 'ValidationError', issues: [{ path: ['alipayPublicKey'] }] };
    expect(await configure({ alipayPublicKey: ownPublicKey() })).toEqual(refusal);
    expect(await configure({ alipayPublicKey: ownPublicKey(), enabled: false })).toEqual(refusal);
    const { privateKey, publicKey } = newRsaKeys();
    onTestFinished(() => configure(alipay.account));
    await configure({ alipayPublicKey: publicKey.export(PEM) });
    expect(await configure({ privateKey: privateKey.export(PEM) })).toEqual(refusal);
  });

  it('is tested by one query, as it is stored or with changes that are not kept', async () => {
    const before = alipay.calls.length;
    expect(await test()).toMatchObject({ ok: true, problem: null });
    expect(alipay.calls.slice(before)).toMatchObject([{ method: 'alipay.trade.query' }]);

    const { privateKey, publicKey } = newRsaKeys();
    for (const [change, problem] of [
      [{ alipayPublicKey: publicKey.export(PEM) }, 'check alipayPublicKey'],
      [{ privateKey: privateKey.export(PEM) }, 'isv.invalid-signature'],
    ] as const) {
      expect(await test(change)).toMatchObject({
        ok: false,
        problem: expect.stringContaining(problem),
      });
    }
    expect(await test({ alipayPublicKey: ownPublicKey() })).toMatchObject({
      message: expect.stringContaining("the application's own public key"),
    });
    expect(await test()).toMatchObject({ ok: true });
  });

  it('fails its test while Alipay is away', async () => {
    alipay.unreachable = true;
    onTestFinished(() => void (alipay.unreachable = false));
    expect(await test()).toMatchObject({ ok: false, problem: expect.stringContaining('broke') });
  });
});

it('withholds a refund from Alipay once its sender may no longer send it', async () => {
  const { payment } = await kept(on.a, alipay);
  const { alipay: provider } = on.servers[0]!.application.serviceOf(payments);
  const refund: Untyped = { id: 'late', amount: 1 };
  const answer = await provider.refund(payment as Untyped, refund, () => false);
  expect([answer.state, alipay.callsAbout(payment.payUrl)]).toEqual(['OWED', []]);
});

describe('Alipay in GBK', () => {
  function speakGbk() {
    alipay.charset = 'GBK';
    onTestFinished(() => void (alipay.charset = 'utf-8'));
  }

  it('has its callbacks verified as bytes, and then decoded', async () => {
    speakGbk();
    const payment = await open(on.a, { subject: `北京 100%+${SUB_MESSAGE}` });
    const { trade } = await alipay.pay(payment.payUrl, { callbacks: 0 });
    expect(await alipay.notify(trade, {}, { tampered: { subject: '上海' } })).toBe('failure');
    expect(await alipay.notify(trade, {}, { tampered: { charset: 'utf-8' } })).toBe('failure');
    expect(await alipay.notify(trade, { trade_no: '交易1' })).toBe('success');
    expect(await on.b.data(`{ payment(id: "${payment.id}") { state tradeId } }`)).toEqual({
      payment: { state: 'PAID', tradeId: '交易1' },
    });
  });

  it('has its replies verified as bytes, and then decoded', async () => {
    const { payment, trade, refund } = await kept(on.a, alipay);
    speakGbk();
    expect(await act(on.a, 'ask', await open(on.a))).toBe('UNPAID');
    trade.refusal = 'ACQ.TRADE_HAS_FINISHED';
    await refund('a', 100);
    const { refunds } = await reaches(on.a, payment, (now) => now.refunds[0].problem);
    expect(refunds[0].problem).toContain(SUB_MESSAGE);
  });
});

describe("a pay link keeps within Alipay's limits", () => {
  it.each([
    ['5 s', 5000, 60_000],
    ['10 minutes', 600_000, 599_000],
    ['30 days', 30 * DAY_MS, 14.9 * DAY_MS],
  ])('when it is asked to last %s, and the payment knows its real end', async (_, ms, leastMs) => {
    const start = Date.now();
    const payment = await open(on.a, { expiresAt: start + ms });
    const { expiresAt } = alipay.visit(payment.payUrl);
    expect(expiresAt - start).toBeGreaterThanOrEqual(leastMs);
    const stored = Date.parse((await read(on.a, payment)).expiresAt);
    expect(stored - (stored % 1000)).toBe(expiresAt);
  });

  it.each([
    ['G1/G2 A&B=C', 'G1／G2 A＆B＝C'],
    [' ', expect.stringMatching(/^\w{36}$/)],
  ])('with the subject "%s"', async (subject, shown) => {
    expect(alipay.visit((await open(on.a, { subject })).payUrl).subject).toEqual(shown);
  });

  it('by refusing a return URL of over 256 characters', async () => {
    const returnUrl = 'https://shop.example/'.padEnd(256, 'x');
    expect((await alipay.pay((await open(on.a, { returnUrl })).payUrl)).paid).toBe(true);
    await expect(open(on.a, { returnUrl: `${returnUrl}x` })).rejects.toMatchObject({
      code: 'VALIDATION_FAILED',
      message: expect.stringContaining('256'),
    });
  });
});
