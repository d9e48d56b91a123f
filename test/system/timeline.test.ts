// The bundled modules' parts, and the command. Customers' cards are in contract/customer-view.
import { randomUUID } from 'node:crypto';
import { expect, it } from 'vitest';
import { bundledModules } from '../../modules/index.ts';
import { defineModule } from '../../server/index.ts';
import { report } from '../stop-resume/reports-api.ts';
import { useAlipay } from '../support/alipay.ts';
import { mutate } from '../support/carrier.ts';
import type { Client, Untyped } from '../support/client.ts';
import { deploy, describeOnBoth } from '../support/deployment.ts';
import { cancelSwitch, startFleet, switchCard } from '../support/fleet.ts';
import { Hotel, may } from '../support/hotel.ts';
import { keyWith } from '../support/keys-api.ts';
import { openChannel } from '../support/outbox.ts';
import { runBallast } from '../support/process.ts';
import { Train } from '../support/railway.ts';
import { queriesOf } from '../support/statements.ts';
import { summariesOf, timelineOf } from '../support/timeline-api.ts';
import { until } from '../support/until.ts';
import { fillTables } from './timeline-rows.ts';

const of = (module: string, entries: Untyped[]) => entries.filter((one) => one.module === module);
const words = (entries: Untyped[]) => entries.map(({ summary }) => summary as string);

/** It refers to the hold of `stay/HOTEL/KEY/HOLD_ID`. */
const stays = defineModule({
  name: 'stays',
  create: () => ({}),
  timeline: () => ({
    access: { role: 'VIEWER', tenants: 'filtered' },
    async find(text) {
      const [, tenantId, name, id] = text.split('/');
      return { entries: [], references: id ? [{ kind: 'hold', id, name, tenantId }] : [] };
    },
  }),
});

describeOnBoth('timelines', (kind) => {
  const on = deploy(kind, [...bundledModules, stays]);
  const alipay = useAlipay(on);
  const clientWith = async (terms: Parameters<typeof keyWith>[1]) =>
    (await keyWith(on.a, { role: 'VIEWER', ...terms })).client;
  const tells = (id: string, summary: string, client: Client = on.b) =>
    until(summary, async () => {
      const entries = await timelineOf(client, id);
      return words(entries).some((one) => one.includes(summary)) && entries;
    });

  async function fail(tenantId: string, recordId: string, channel?: string): Promise<string> {
    const failure = { outcome: 'FINAL_TECHNICAL_FAILURE', stage: 'import', reason: 'TIMEOUT' };
    const input = {
      ...failure,
      tenantId,
      tenantName: 'A',
      subject: 'An invoice',
      recordId,
      channel,
    };
    const selection = '... on FailureReported { notification { id } }';
    const sent = { ...input, executionIdentity: `run-${recordId}` };
    return (await mutate(on.a, 'failureReport', sent, selection)).notification.id;
  }

  it('tells of a hold by its key and each of its ids, and keeps hotels apart', async () => {
    const [hotel, other] = [await Hotel.stocked(on.a, 5), await Hotel.stocked(on.a, 1)];
    const key = `booking ${randomUUID()}`;
    await hotel.place(key, { ttlSeconds: 600 });
    await mutate(on.a, 'holdExtend', { hotelId: hotel.id, key, round: 0, ttlSeconds: 900 });
    await hotel.confirm(key);
    await hotel.move(key, { qty: 2 });
    await mutate(on.a, 'holdRelease', { hotelId: hotel.id, key, round: 1, note: 'No show' });
    await other.place(key, { qty: 2 });
    const [own] = [await fail(hotel.id, key), await fail(other.id, key)];

    const { id, holdId } = (await hotel.hold(key))!;
    const entries = await timelineOf(on.b, holdId);
    const stay = `of double from ${may(1)} to ${may(2)}.`;
    expect(words(of('inventory', entries))).toEqual([
      `Round 0 was placed: 1 ${stay}`,
      `The ledger took 1 of double for ${may(1)}, which left 4.`,
      'The expiry of round 0 was put off.',
      'Round 0 was confirmed.',
      `The hold was moved to round 1: 2 ${stay}`,
      `The ledger freed 1 of double for ${may(1)}, which left 5.`,
      `The ledger took 2 of double for ${may(1)}, which left 3.`,
      `The ledger freed 2 of double for ${may(1)}, which left 5.`,
    ]);
    const subject = { kind: 'hold', identifier: holdId, name: key, tenantId: hotel.id };
    expect(entries[0]).toMatchObject({ actor: 'admin-token', subject });
    expect(of('platform', entries)).toMatchObject([
      { action: 'holdRelease', detail: 'No show', subject },
    ]);
    const notified = new Set(of('notifications', entries).map((one) => one.subject.identifier));
    expect(notified).toEqual(new Set([own]));

    const story = of('inventory', entries);
    const viewer = await clientWith({ tenantIds: [hotel.id] });
    for (const name of [key, id, `deduct-${key}-1`, `stay/${hotel.id}/${key}/${holdId}`])
      expect(of('inventory', await timelineOf(viewer, name))).toEqual(story);
    expect(of('inventory', await timelineOf(on.b, key, other.id))).toMatchObject([
      {
        summary: `Round 0 was refused: 2 ${stay}`,
        detail: expect.stringContaining('too few rooms'),
      },
    ]);
    const stranger = await clientWith({ tenantIds: ['elsewhere'] });
    const outsider = await clientWith({ modules: ['payments'] });
    for (const name of [key, id, holdId, `deduct-${key}-1`, own])
      expect([await timelineOf(stranger, name), await timelineOf(outsider, name)]).toEqual([
        [],
        [],
      ]);
  });

  it('tells of an operation, an expiry and a long history', async () => {
    const hotel = await Hotel.stocked(on.a, 1);
    const [opId, key] = [randomUUID(), randomUUID()];
    await hotel.deduct({ opId, qty: 2 });
    expect(await timelineOf(on.b, opId)).toMatchObject([
      { summary: `A request for 2 of double for ${may(1)} was refused.`, actor: 'admin-token' },
    ]);
    await hotel.place(key, { ttlSeconds: 1 });
    await tells(key, 'The time of round 0 ran out.');
    await hotel.releaseHold(key);
    expect((await summariesOf(on.b, key)).slice(2)).toEqual([
      'The time of round 0 ran out.',
      `The ledger freed 1 of double for ${may(1)}, which left 1.`,
    ]);

    await hotel.set({ from: '2032-01-01', to: '2032-12-31', total: 1 });
    await hotel.place('long', { checkIn: '2032-01-01', checkOut: '2032-01-31' });
    for (let round = 0; round < 3; round++)
      await hotel.move('long', {
        round,
        checkIn: `2032-0${round + 3}-01`,
        checkOut: `2032-0${round + 3}-30`,
      });
    const long = await timelineOf(on.b, 'long');
    expect([long[0].kind, long.length]).toEqual(['CUT', 1 + 4 + 200]);
  });

  it("tells of a switch without its card's other requests, and of a card without its bulk's", async () => {
    await using fleet = await startFleet(on.a, 2);
    const { iccid, iccids } = fleet;
    fleet.sandbox.configure({
      script: [{ kind: 'refuse', iccid, times: 1, code: 'E7', message: 'Not today' }],
    });
    const [refused, requestId, reportId, bulk] = [randomUUID(), randomUUID(), 'report 1', 'bulk 1'];
    await switchCard(on.a, 'STOP', { iccid, requestId: refused, source: 'MANUAL' });
    const { id } = await switchCard(on.a, 'STOP', {
      iccid,
      requestId,
      source: 'MANUAL',
      scene: 'Unpaid',
    });
    await report(on.a, { iccid, reportId, action: 'RESUME' });
    await mutate(on.a, 'cardBulkSwitch', { iccids, action: 'STOP', requestId: bulk });
    await fleet.reaches('FAILED', 'SUCCEEDED', 'SUCCEEDED');

    const entries = await timelineOf(on.b, requestId);
    expect(words(of('stop-resume', entries)).sort()).toEqual([
      "A request changed the card's reasons for a stop.",
      'A stop was asked for.',
      'A switch took effect. The card is now stopped.',
      'Call 1 asked the carrier for a stop. The carrier switched the card.',
      'The request succeeded.',
    ]);
    expect(entries[0]).toMatchObject({ kind: 'REQUEST', actor: 'admin-token', detail: 'Unpaid' });
    expect(of('platform', entries)).toMatchObject([
      { action: 'cardStop', subject: { identifier: id } },
    ]);
    // Recording a result may take longer than its call did.
    await on.sql(`update stop_resume_request set updated_at = created_at where request_id = $1`, [
      refused,
    ]);
    const told = words(await timelineOf(on.b, refused));
    expect(told.indexOf('The request failed for good.')).toBeGreaterThan(
      told.findIndex((one) => one.startsWith('Call 1')),
    );
    const record = entries.find((one) => one.kind === 'CALL').links[0].identifier;
    for (const name of [id, record]) expect(await timelineOf(on.b, name)).toEqual(entries);
    expect((await timelineOf(on.b, refused)).find((one) => one.kind === 'CALL')).toMatchObject({
      summary: 'Call 1 asked the carrier for a stop. The card was not switched.',
      detail: "Not today\nThe carrier's code is E7.",
    });
    expect(await summariesOf(on.b, reportId)).toEqual([
      'Another service reported a resume. The carrier switched the card.',
    ]);
    expect(words(of('stop-resume', await timelineOf(on.b, bulk)))).toEqual([
      'A bulk stop was asked for. Its count of cards is 2.',
    ]);
    const card = await timelineOf(on.b, iccid.toLowerCase());
    expect(card.filter((one) => one.kind === 'REQUEST')).toHaveLength(3);
    expect(of('platform', card).map(({ action }) => action)).toEqual(['cardStop', 'cardStop']);
    expect(JSON.stringify(card)).not.toContain(iccids[1]);
    expect(await timelineOf(await clientWith({ modules: ['gateway'] }), iccid)).toEqual([]);

    await mutate(on.a, 'carrierUpdate', { id: fleet.carrier.id, enabled: false });
    const waiting = await switchCard(on.a, 'RESUME', { iccid, source: 'MANUAL' });
    await tells(waiting.id, 'The job stop-resume.switch');
    await cancelSwitch(on.a, waiting.id);
    const cancelled = await tells(waiting.id, 'The request was cancelled.');
    expect(of('platform', cancelled).map(({ action }) => action)).toEqual([
      'cardResume',
      'switchRequestCancel',
    ]);
  });

  it('tells of a notification, its attempts and who acknowledged it, to its tenant alone', async () => {
    await using channel = await openChannel(on.a);
    const recordId = randomUUID();
    const id = await fail('acme', recordId, channel.name);
    await channel.reaches(id, 'ACCEPTED');
    await mutate(on.a, 'notificationAcknowledge', { tenantId: 'acme', id, note: 'Mine' });
    const own = await clientWith({ tenantIds: ['acme'], modules: ['notifications'] });
    const other = await clientWith({ tenantIds: ['zenith'] });
    for (const name of [id, recordId, `run-${recordId}`]) {
      expect(await timelineOf(own, name)).toMatchObject([
        {
          summary: `A failure was reported, and queued for ${channel.name}.`,
          detail: 'An invoice',
        },
        { summary: `Attempt 1 went to ${channel.name}. The receiver took it.`, kind: 'CALL' },
        { summary: 'The report was acknowledged.', actor: 'admin-token', detail: 'Mine' },
      ]);
      expect(await timelineOf(other, name)).toEqual([]);
    }
    const entries = await timelineOf(on.b, recordId);
    expect(of('platform', entries)).toMatchObject([{ action: 'notificationAcknowledge' }]);
    expect(JSON.stringify(entries)).not.toContain(channel.receiver.url);
  });

  it('leads from an order to its payment, its refund and their alerts, and back', async () => {
    const person = { username: randomUUID(), name: 'Some Name', documentNumber: 'DOCUMENT1234' };
    const passenger = await mutate(on.a, 'passengerRegister', person, '... on Passenger { id }');
    const requestId = randomUUID();
    const { id } = await (await Train.create(on.a)).buy([passenger.id], { requestId });
    expect(await summariesOf(on.b, requestId)).toContain(
      'The job ticketing.close was queued, and waits.',
    );
    const paying = { id, provider: 'alipay', returnUrl: 'https://shop.test/done' };
    const payment = await mutate(on.a, 'ticketOrderPay', paying, '... on Payment { id payUrl }');
    const { trade } = await alipay.pay(payment.payUrl);
    await tells(id, 'The order became paid.');
    trade.refusal = 'ACQ.TRADE_HAS_FINISHED';
    await mutate(on.a, 'ticketOrderRefund', { id });
    const refund = (await tells(id, 'An alert was queued')).find(
      (one) => one.subject.kind === 'refund',
    );
    const refundId = refund.subject.identifier;
    await mutate(on.a, 'paymentRefundSettle', { id: refundId, note: 'Paid in cash' });

    for (const name of [id, requestId, payment.id, payment.id.replaceAll('-', '_'), refundId]) {
      const entries = await timelineOf(on.b, name);
      expect(words(of('ticketing', entries))).toEqual([
        'The order was placed, and took its seats.',
        'The order became paid.',
        'Tickets of the order were refunded, and their seats were freed.',
      ]);
      expect(of('payments', entries)).toMatchObject([
        { summary: 'A payment of 12.00 was opened with alipay.' },
        { summary: 'The money arrived: 12.00 through alipay.' },
        { summary: 'A refund of 12.00 became owed.' },
        { kind: 'CALL', detail: expect.stringContaining('ACQ.TRADE_HAS_FINISHED') },
        { kind: 'INTERVENTION', detail: 'Paid in cash' },
      ]);
      expect(entries.flatMap(({ action }) => action ?? [])).toEqual([
        'ticketOrderRefund',
        'paymentRefundSettle',
      ]);
      expect(of('notifications', entries)[0].detail).toContain('was refused for good');
      for (const hidden of [...Object.values(person), passenger.id, payment.payUrl])
        expect(JSON.stringify(entries)).not.toContain(hidden);
    }
    const limited = await clientWith({ role: 'ADMIN', tenantIds: ['acme'] });
    for (const name of [id, payment.id, refundId])
      expect(await timelineOf(limited, name)).toEqual([]);
    for (const module of ['ticketing', 'payments']) {
      const entries = await timelineOf(await clientWith({ modules: [module] }), id);
      expect(new Set(entries.map((one) => one.module))).toEqual(new Set([module]));
    }
  });

  it.runIf(kind === 'PostgreSQL')('is printed by `ballast explain`', async () => {
    const key = `key ${randomUUID()}`;
    const [hotel, other] = [await Hotel.stocked(on.a, 1), await Hotel.stocked(on.a, 1)];
    for (const one of [hotel, other]) await one.place(key);
    await mutate(on.a, 'holdRelease', { hotelId: hotel.id, key, note: 'Red \u001b[31m' });
    const explain = (...args: string[]) =>
      runBallast(['explain', ...args], { BALLAST_URL: on.b.url, BALLAST_TOKEN: on.b.token! });
    const { code, output } = await explain(key);
    expect(code).toBe(0);
    expect(output).toMatch(/^These entries are of 2 tenants/);
    expect(output).toMatch(/Z {2}inventory {2}Round 0 was placed/);
    expect(output).toContain(`hold ${key}, tenant ${hotel.id}, by admin-token`);
    expect(output).toContain('Red \uFFFD[31m');
    const json = await explain(key, '--json', '--tenant', hotel.id);
    expect(JSON.parse(json.output)).toEqual(await timelineOf(on.b, key, hotel.id));
    expect(await explain('no such id')).toMatchObject({
      code: 1,
      output: expect.stringContaining('Nothing that this token may see'),
    });
  });

  it.runIf(kind === 'PostgreSQL')('reads a few pages of large tables', async () => {
    const ids = await fillTables(on);
    const customer = await clientWith({ tenantIds: ['many-3'] });
    const statements = await queriesOf(async () => {
      for (const id of ids) {
        const entries = await timelineOf(on.b, id);
        expect(
          entries.filter(({ subject }) => !subject),
          id,
        ).toEqual([]);
        expect(new Set(entries.map(({ module }) => module)).size, id).toBeGreaterThan(1);
        await timelineOf(customer, id);
      }
      expect(await timelineOf(on.b, randomUUID())).toEqual([]);
    });
    const reads = statements.filter(({ text }) => /^\s*(select|with)/.test(text));
    expect(reads.length).toBeGreaterThan(100);
    const costly = [];
    for (const { text, values } of reads) {
      const [row] = await on.sql(`explain (analyze, buffers, format json) ${text}`, values);
      const plan = row['QUERY PLAN'][0].Plan;
      const pages = plan['Shared Hit Blocks'] + plan['Shared Read Blocks'];
      if (pages >= 100) costly.push({ pages, text, values });
    }
    expect(costly).toEqual([]);
  });
});
