import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { describe, it } from 'vitest';
import { errorClassification } from '../../modules/error-classification/index.ts';
import { gateway } from '../../modules/gateway/index.ts';
import { looksRounded } from '../../modules/stop-resume/common/rounding.ts';
import { stopResume } from '../../modules/stop-resume/index.ts';
import { mutate, TestCarrier } from '../support/carrier.ts';
import type { Client } from '../support/client.ts';
import { deploy, describeOnBoth, temporaryFolder } from '../support/deployment.ts';
import { exportFile } from '../support/files.ts';
import { switchCard } from '../support/fleet.ts';
import { createKey } from '../support/platform-api.ts';
import { runBallast } from '../support/process.ts';
import { pullAll } from '../support/public-events.ts';
import { STREAMING } from '../support/transports.ts';
import { until } from '../support/until.ts';
import { exportRows, importCards, newFleet } from './files-api.ts';
import { cardOfHeldCarrier, newCard, readCard, report, secondsAgo } from './reports-api.ts';

const NONE = { created: 0, updated: 0, unchanged: 0, repeated: 0 };

describeOnBoth('card and switch files', (kind) => {
  const on = deploy(kind, [errorClassification, gateway, stopResume]);

  describe.concurrent('through their routes', () => {
    it('register cards in the words that people use, after a dry run', async ({ expect }) => {
      const name = `移动 ${randomUUID()}`;
      const { id, code, iccid, states } = await newFleet(on.a, name);
      const csv = [
        '卡状态;ICCID号;运营商',
        `停机;${iccid(1)};${name}`,
        `In use;'${iccid(2)};${code.toUpperCase()}`,
        `未知;${iccid(3).slice(0, -2)}３f;${id}`,
        `;${iccid(4)};${code}`,
        `suspended;${iccid(1)};${code}`,
      ].join('\r\n');
      const summary = {
        rows: 5,
        counts: { ...NONE, created: 4, repeated: 1 },
        warnings: [],
      };
      expect(await importCards(on.b, csv, { dryRun: true })).toMatchObject(summary);
      expect(await states()).toEqual([]);
      expect(await importCards(on.b, csv)).toMatchObject(summary);
      expect(await states()).toEqual(['STOPPED', 'ACTIVE', 'UNKNOWN', 'UNKNOWN']);
    });

    it('take numbers that a spreadsheet wrote out in full, above a totals row', async ({
      expect,
    }) => {
      const { id, code, iccid } = await newFleet(on.a);
      const card = [1, 2, 3].map(iccid).find((one) => !looksRounded(one))!;
      const csv = [
        'ICCID*,运营商（必填）,号码,流量限额【MB】*',
        `8.${card.slice(1)}E+19,${code},"1,440,000,000,001",500`,
        '合计,1,,500',
      ];
      expect(await importCards(on.a, csv.join('\n'))).toMatchObject({
        warnings: ['Line 3: passed over as a totals row ("合计").'],
      });
      expect(await exportRows(on.a, 'cards', { carrier: id })).toMatchObject([
        { iccid: card, phone_number: '1440000000001', allowance: '500 MB' },
      ]);
    });

    it('give a state only to cards of which nothing better is known', async ({ expect }) => {
      const { code, iccid, states } = await newFleet(on.a);
      const rows = (state: string) => [1, 2, 3, 4, 5].map((n) => `${iccid(n)},${code},${state}`);
      await importCards(on.a, rows('ACTIVE'));
      const resumed = { action: 'RESUME', finishedAt: secondsAgo(3600) };
      await report(on.a, { ...resumed, iccid: iccid(2) });
      await report(on.a, {
        ...resumed,
        iccid: iccid(3),
        result: 'REFUSED',
        message: 'SIM卡已激活请勿重新操作',
      });
      await mutate(on.a, 'cardUpdate', { iccid: iccid(4), state: 'ACTIVE' });
      await mutate(on.a, 'cardRetire', { iccid: iccid(5) });
      expect(await importCards(on.b, rows('STOPPED'))).toMatchObject({
        counts: { ...NONE, updated: 1, unchanged: 4 },
        warnings: [
          expect.stringMatching(/^Lines 3, 4, 5: the card keeps another state/),
          expect.stringMatching(/^Line 6: the card is retired/),
        ],
      });
      await importCards(on.b, rows(''));
      expect(await states()).toEqual(['STOPPED', 'ACTIVE', 'ACTIVE', 'ACTIVE']);
      expect(await exportRows(on.a, 'cards', { carrier: code, retired: true })).toMatchObject([
        { iccid: iccid(5), state: 'ACTIVE' },
      ]);
    });

    it('name every bad line, and import none of the good ones', async ({ expect }) => {
      const name = randomUUID();
      const [{ code, iccid, states }, other] = [
        await newFleet(on.a, name),
        await newFleet(on.a, name),
      ];
      await importCards(on.a, [`${iccid(9)},${other.code}`]);
      const taken = `${iccid(9)},${code}`;
      expect(await importCards(on.a, [taken])).toMatchObject({ status: 409 });
      const { status, message } = await importCards(on.a, [
        `${iccid(1)},${code},active`,
        `8.986E+19,${code}`,
        `13812345678,${code}`,
        `${iccid(2)},nobody`,
        `${iccid(3)},${name}`,
        `${iccid(4)},${code},办理中`,
        `${iccid(1)},${code},stopped`,
        `${iccid(1)},${other.code},active`,
        taken,
      ]);
      expect(status).toBe(400);
      expect(message.split('\n')).toEqual(
        [
          'Line 3: iccid "8.986E+19" is a number that a spreadsheet has rounded',
          'Line 4: iccid "13812345678" must be 18 to 22 letters and digits',
          'Line 5: carrier "nobody" is no carrier\'s code, name or id',
          `Line 6: carrier "${name}" may mean ${[code, other.code].toSorted().join(' or ')}`,
          'Line 7: state "办理中" is no known word for a state: write one of ACTIVE, STOPPED, UNKNOWN',
          `Line 8: the card ${iccid(1)} is also on line 2, with another state`,
          `Line 9: the card ${iccid(1)} is also on line 2, with another carrier`,
          `Line 10: the card ${iccid(9)} is registered under the carrier ${other.code}`,
          'Nothing was imported.',
        ].map((start) => expect.stringContaining(start)),
      );
      expect(await states()).toEqual([]);
    });

    it('export cards, which import again unchanged', async ({ expect }) => {
      const { code, stem, iccid } = await newFleet(on.a);
      const size = kind === 'embedded' ? 3 : 5001;
      const cards = Array.from({ length: size }, (_, n) => [
        iccid(n + 1),
        code,
        n % 2 ? 'STOPPED' : 'ACTIVE',
      ]);
      await importCards(on.a, cards.map(String).toReversed());
      await report(on.a, { iccid: iccid(1), result: 'NOT_SENT' });
      const { text, lines } = await exportFile(on.b, 'cards', { iccidPrefix: stem });
      expect(lines.slice(1).map((line) => line.split(',', 3))).toEqual(cards);
      expect((await importCards(on.a, text)).counts).toEqual({ ...NONE, unchanged: size });
      const count = async (filter: object) =>
        (await exportRows(on.b, 'cards', { carrier: code, ...filter })).length;
      expect(await count({ state: 'stopped' })).toBe((size - 1) / 2);
      expect(await count({ hasError: true })).toBe(1);
      expect(await count({ iccidSuffix: iccid(2).slice(-6) })).toBe(1);
      expect(await count({ errorCategory: 'timeout' })).toBe(0);
    });

    it('export switch records oldest first, narrowed as the query narrows them', async ({
      expect,
    }) => {
      const { code, iccid } = await newFleet(on.a);
      await importCards(on.a, [`${iccid(1)},${code}`, `${iccid(2)},${code}`]);
      const [early, late] = [secondsAgo(100 * 86_400), secondsAgo(60)];
      const failure = { result: 'REFUSED', code: 'E7', message: '=owes, "much"', source: 'MANUAL' };
      await report(on.a, { iccid: iccid(1), finishedAt: late, action: 'RESUME', durationMs: 80 });
      await report(on.a, { iccid: iccid(2), finishedAt: early, ...failure });
      const list = (filter = {}) => exportRows(on.b, 'switches', { carrier: code, ...filter });
      const [first, second] = await list();
      expect([first, second]).toMatchObject([
        { created_at: early, iccid: iccid(2), outcome: 'FAILED', message: `'=owes, "much"` },
        { created_at: late, iccid: iccid(1), carrier: code, duration_ms: '80', message: '' },
      ]);
      for (const filter of [
        { to: late },
        { source: 'manual' },
        { outcome: 'failed' },
        { errorCategory: 'business' },
      ])
        expect(await list(filter), JSON.stringify(filter)).toEqual([first]);
      for (const filter of [{ from: late }, { action: 'resume' }, { iccid: iccid(1) }])
        expect(await list(filter), JSON.stringify(filter)).toEqual([second]);
      expect((await exportFile(on.b, 'switches', { carrier: 'nobody' })).text).toContain(
        "is no carrier's code",
      );
    });
  });

  if (kind === 'embedded') return;

  describe.concurrent('among all else', () => {
    it('tell ICCIDs that were rounded to zeros from those that end so', async ({ expect }) => {
      const [{ code, iccid }, other] = [await newFleet(on.a), await newFleet(on.a)];
      const rounded = [`${iccid(0)},${code}`, `${other.iccid(0)},${code}`];
      const refusal = {
        message: expect.stringMatching(/^Line 2: .* a spreadsheet has rounded it/),
      };
      expect(await importCards(on.a, rounded)).toMatchObject(refusal);
      const whole = Array.from({ length: 200 }, (_, n) => `${iccid(n + 1)},${code}`);
      expect((await importCards(on.a, [...rounded, ...whole], { dryRun: true })).warnings).toEqual([
        expect.stringMatching(/^Lines 2, 3: the ICCID has only zeros after 15 digits/),
      ]);
      expect((await importCards(on.a, rounded, { trustZeros: true })).counts.created).toBe(2);
      expect(await importCards(on.a, rounded)).toMatchObject({ status: 200, warnings: [] });
      expect(await importCards(on.a, [rounded[0]!, rounded[0]!])).toMatchObject(refusal);
    });

    it('leave the state of a card whose switch is under way', async ({ expect }) => {
      using card = await cardOfHeldCarrier(on.a);
      const resumed = switchCard(on.a, 'RESUME', { iccid: card.iccid, source: 'MANUAL' });
      await card.arrived();
      const { counts } = await importCards(on.b, [`${card.iccid},${card.carrierId},STOPPED`]);
      await Promise.all([card.answer(), resumed]);
      expect(counts).toEqual({ ...NONE, unchanged: 1 });
    });

    it('publish each change, and are audited once', async ({ expect }) => {
      const { id, code, iccid } = await newFleet(on.a);
      const { eventCursor } = await on.a.data('{ eventCursor }');
      using live = STREAMING['graphql-ws'](
        on.b,
        `subscription { cardChanged(carrierId: "${id}", after: "${eventCursor}") { iccid changed state } }`,
      );
      await importCards(on.a, [`${iccid(1)},${code},ACTIVE`, `${iccid(2)},${code},ACTIVE`]);
      const rows = [1, 2, 3].map((n) => `${iccid(n)},${code},${n === 1 ? 'ACTIVE' : 'STOPPED'}`);
      await importCards(on.a, rows, { importId: id });
      expect(await importCards(on.b, rows, { importId: id })).toMatchObject({ duplicated: true });
      await expect
        .poll(() => live.results.map(({ data }) => data.cardChanged))
        .toEqual([
          { iccid: iccid(1), changed: ['REGISTRATION'], state: 'ACTIVE' },
          { iccid: iccid(2), changed: ['REGISTRATION'], state: 'ACTIVE' },
          { iccid: iccid(3), changed: ['REGISTRATION'], state: 'STOPPED' },
          { iccid: iccid(2), changed: ['STATE'], state: 'STOPPED' },
        ]);
      const { auditEvents } = await on.a.data(
        `{ auditEvents(filter: { target: "${id}", action: "cardImport" }) { nodes { after } } }`,
      );
      expect(auditEvents.nodes).toEqual([{ after: { created: 1, updated: 1 } }]);
    });

    it('tell of every card once, from any cursor, and each tenant of its own', async ({
      expect,
    }) => {
      const { id, code, iccid } = await newFleet(on.a);
      const { eventCursor: after } = await on.a.data('{ eventCursor }');
      const tenants = [`a${id}`, `b${id}`, ''];
      const cards = Array.from({ length: 150 }, (_, n) => [iccid(n + 1), code, tenants[n % 3]]);
      await importCards(on.a, ['iccid,carrier,tenant', ...cards].join('\n'));
      const pulled = async (client: Client, from: string) =>
        (await pullAll(client, { topics: ['stop-resume.card'], after: from, first: 33 }))
          .filter(({ data }) => data.carrierId === id)
          .map(({ data, cursor }) => ({ iccid: data.iccid, cursor }));
      const all = await pulled(on.b, after);
      expect(all.map((one): string => one.iccid).sort()).toEqual(cards.map(([one]) => one));

      const customer = (await createKey(on.a, 'VIEWER', [`b${id}`])).client;
      const own = await pulled(customer, after);
      const expected = cards.filter((_, n) => n % 3 === 1).map(([one]) => one);
      expect(own.map((one) => one.iccid)).toEqual(expected);
      using live = STREAMING['graphql-ws'](
        customer,
        `subscription { cardChanged(after: "${own[6]!.cursor}") { iccid cursor } }`,
      );
      await expect
        .poll(() => live.results.map(({ data }) => data.cardChanged))
        .toEqual(own.slice(7));
    });

    it('need OPERATOR and a key without tenants to import, and VIEWER to export', async ({
      expect,
    }) => {
      const statuses = async (
        ...key: [role: 'VIEWER' | 'SERVICE' | 'OPERATOR', tenants?: string[]]
      ) => {
        const { client } = await createKey(on.a, ...key);
        const replies = [
          importCards(client, ''),
          exportFile(client, 'cards', { iccidPrefix: '0' }),
          exportFile(client, 'switches'),
        ];
        return (await Promise.all(replies)).map(({ status }) => status);
      };
      expect(await statuses('VIEWER')).toEqual([403, 200, 200]);
      expect(await statuses('SERVICE')).toEqual([403, 200, 200]);
      expect(await statuses('OPERATOR')).toEqual([400, 200, 200]);
      expect(await statuses('OPERATOR', ['h1'])).toEqual([403, 200, 200]);
    });

    it('are read and written by the commands', async ({ expect }) => {
      using folder = temporaryFolder();
      const [given, written] = [join(folder.path, 'given.csv'), join(folder.path, 'written.csv')];
      const { code, iccid } = await newFleet(on.a);
      writeFileSync(given, `ICCID,Carrier\n${iccid(1)},${code}\n`);
      const run = (...args: string[]) => runBallast(args, { ...on.env, BALLAST_URL: on.b.url });
      expect((await run('cards', 'import', given)).output).toContain(
        'Imported (rows: 1, created: 1,',
      );
      await report(on.a, { iccid: iccid(1) });
      const [, switches] = await Promise.all([
        run('cards', 'export', written, '--carrier', code),
        run('switches', 'export', '--iccid', iccid(1)),
      ]);
      expect(readFileSync(written, 'utf8')).toContain(`\r\n${iccid(1)},${code},STOPPED,`);
      expect(switches.output).toContain(`,${iccid(1)},${code},STOP,SUCCEEDED,`);
    });
  });

  describe('while another transaction commits', () => {
    /** Starts an import, and commits the statement once the import waits for it. */
    async function importBehind(
      statement: string,
      rows: string[],
      meanwhile?: () => Promise<void>,
    ) {
      const other = new pg.Client(on.databaseUrl);
      await other.connect();
      await using _ = { [Symbol.asyncDispose]: () => other.end() };
      const [{ pid }] = (await other.query('select pg_backend_pid() as pid')).rows;
      await other.query(`begin; ${statement}`);
      const imported = importCards(on.a, rows);
      const waiting = 'select from pg_stat_activity where $1 = any(pg_blocking_pids(pid))';
      await until('the import waits', async () => (await on.sql(waiting, [pid])).length > 0);
      await meanwhile?.();
      await other.query('commit');
      return imported;
    }
    const registration = (iccid: string, carrierId: string) =>
      `insert into stop_resume_card (id, iccid, carrier_id, state)
       values (gen_random_uuid(), '${iccid}', '${carrierId}', 'UNKNOWN')`;
    const overtaken = [
      'Line 2: the card was registered or changed during the import, and was left as it is.',
    ];

    it('do not overwrite a switch that has just ended', async ({ expect }) => {
      const { iccid, carrierId } = await newCard(on.a);
      const switched = `update stop_resume_card set last_switch_at = now() where iccid = '${iccid}'`;
      expect((await importBehind(switched, [`${iccid},${carrierId},STOPPED`])).warnings).toEqual(
        overtaken,
      );
      expect((await readCard(on.b, iccid)).state).toBe('ACTIVE');
    });

    it('leave a card that has just been registered, or refuse it under another carrier', async ({
      expect,
    }) => {
      const { id, code, iccid, states } = await newFleet(on.a);
      const rows = (...numbers: number[]) => numbers.map((n) => `${iccid(n)},${code},STOPPED`);
      expect((await importBehind(registration(iccid(1), id), rows(1, 2))).warnings).toEqual(
        overtaken,
      );
      const other = await TestCarrier.create(on.a);
      expect(await importBehind(registration(iccid(4), other.id), rows(3, 4))).toMatchObject({
        status: 409,
        message: expect.stringContaining(`Line 3: the card ${iccid(4)} is registered under`),
      });
      expect(await states()).toEqual(['UNKNOWN', 'STOPPED']);
    });

    it('refuse a carrier that has just been deleted, and keep one from that', async ({
      expect,
    }) => {
      const gone = await newFleet(on.a);
      const deletion = `delete from gateway_carrier where id = '${gone.id}'`;
      expect((await importBehind(deletion, [`${gone.iccid(1)},${gone.code}`])).message).toContain(
        'Line 2: its carrier has just been deleted.',
      );
      const { id, code, iccid } = await newFleet(on.a);
      const lock = `select from gateway_carrier where id = '${id}' for update skip locked`;
      await importBehind(registration(iccid(1), id), [`${iccid(1)},${code}`], async () => {
        expect(await on.sql(lock)).toEqual([]);
      });
    });
  });
});
