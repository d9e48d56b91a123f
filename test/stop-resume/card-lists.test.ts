import { randomUUID } from 'node:crypto';
import { describe, it } from 'vitest';
import { errorClassification } from '../../modules/error-classification/index.ts';
import { gateway } from '../../modules/gateway/index.ts';
import { stopResume } from '../../modules/stop-resume/index.ts';
import { mutate } from '../support/carrier.ts';
import { deploy, describeOnBoth } from '../support/deployment.ts';
import { exportFile } from '../support/files.ts';
import { startFleet, switchCard } from '../support/fleet.ts';
import { createKey } from '../support/platform-api.ts';
import { STREAMING } from '../support/transports.ts';
import { exportRows, importCards, newFleet } from './files-api.ts';
import { cardOfHeldCarrier, report, secondsAgo } from './reports-api.ts';

const MB = 1024 ** 2;
const FIELDS = `iccid state carrierState phoneNumber carrierReference tenantId labels allowanceBytes
  stopReasons { kind }`;

describeOnBoth('card lists', (kind) => {
  const on = deploy(kind, [errorClassification, gateway, stopResume]);
  const read = async (iccid: string) =>
    (await on.b.data(`query ($iccid: String!) { card(iccid: $iccid) { ${FIELDS} } }`, { iccid }))
      .card;
  const load = (lines: string[], options = {}) => importCards(on.a, lines.join('\n'), options);
  const problemsOf = async (lines: string[], options = {}) =>
    (await load(lines, options)).message.split('\n').slice(0, -1);
  async function newPool(carrierId: string, allowanceBytes?: number) {
    const name = randomUUID();
    await mutate(on.a, 'cardPoolCreate', { name, carrierId, allowanceBytes });
    return name;
  }

  describe.concurrent('from people and carriers', () => {
    it('carry names and terms out and in again, and change only what is given', async ({
      expect,
    }) => {
      const { id, code, iccid } = await newFleet(on.a);
      const [pool, tenant] = [await newPool(id), randomUUID()];
      const header = 'iccid,MSISDN,carrier ref,tenant,labels,allowance (MB),pool,state';
      const rows = [
        `${iccid(1)},+44 7700 900123,00123456789012345678,${tenant},b; a,1.5 GB,${pool},库存`,
        `${iccid(2)},1440000000002,'=x,'#none,"[""a,b""]",500,,`,
      ];
      expect((await load([header, ...rows], { carrier: code })).counts).toMatchObject({
        created: 2,
      });
      const cards = [await read(iccid(1)), await read(iccid(2))];
      expect(cards).toMatchObject([
        {
          phoneNumber: '+447700900123',
          carrierReference: '00123456789012345678',
          tenantId: tenant,
          labels: ['a', 'b'],
          allowanceBytes: 1536 * MB,
        },
        { carrierReference: '=x', tenantId: '#none', labels: ['a,b'], allowanceBytes: 500 * MB },
      ]);
      const { text, lines } = await exportFile(on.b, 'cards', { carrier: code });
      expect(lines[1]).toContain(
        `,库存,'+447700900123,00123456789012345678,${tenant},"a;b",1536 MB,${pool}`,
      );
      expect(await importCards(on.a, text)).toMatchObject({ counts: { unchanged: 2 } });
      const own = await exportRows((await createKey(on.a, 'VIEWER', [tenant])).client, 'cards');
      expect(own).toMatchObject([{ iccid: iccid(1), tenant }]);
      expect(own[0]).not.toHaveProperty('pool');

      const each = (cells: string) => [header, ...[1, 2].map((n) => `${iccid(n)},${cells}`)];
      expect((await load(each(',,-,,,,'), { carrier: code })).counts.unchanged).toBe(2);
      const removed = await load(each(`${'#none,'.repeat(6)}正常`), { carrier: code });
      expect(removed.counts).toMatchObject({ updated: 2, moved: 2 });
      expect(await exportRows(on.b, 'cards', { carrier: code })).toMatchObject(
        [1, 2].map(() => ({
          state: 'ACTIVE',
          carrier_state: '',
          phone_number: '',
          tenant: '',
          labels: '',
          allowance: '',
          pool: '',
        })),
      );
      await load([header, ...rows], { carrier: code });
      expect(await read(iccid(1))).toEqual(cards[0]);
    });

    it('name each line that the API would refuse', async ({ expect }) => {
      const [{ code, iccid, states }, other] = [await newFleet(on.a), await newFleet(on.a)];
      const foreign = await newPool(other.id);
      await load(['iccid,carrier_reference', `${iccid(99)},taken`], { carrier: code });
      const cells = [
        '12x',
        ',taken',
        ',twice',
        ',twice',
        ',,500',
        ',,0 MB',
        ',,,nowhere',
        `,,,${foreign}`,
      ];
      const rows = cells.map((cell, n) => `${iccid(n + 1)},${cell}`);
      const file = ['iccid,msisdn,carrier_reference,allowance,pool', ...rows, `${iccid(3)},,other`];
      expect(await problemsOf(file, { carrier: code })).toEqual(
        [
          'Line 2: phone_number "12x" must be 3 to 20 digits',
          `Line 3: the card ${iccid(99)} of this carrier has the reference "taken"`,
          'Line 5: the reference "twice" is also on line 4',
          'Line 6: allowance "500" has no unit',
          'Line 7: allowance "0 MB" must be from 1 byte',
          'Line 8: pool "nowhere" is the name of no pool',
          `Line 9: pool "${foreign}" is for another carrier's cards`,
          `Line 10: the card ${iccid(3)} is also on line 4, with another value`,
        ].map((start) => expect.stringContaining(start)),
      );
      expect(await states()).toHaveLength(1);
      expect(await problemsOf(file)).toEqual([expect.stringContaining('give --carrier')]);
    });

    it('mend carriers, tenants, pools and references, and refuse damaged ones', async ({
      expect,
    }) => {
      const { id, code, iccid } = await newFleet(on.a);
      const [pool, tenant, reference] = [await newPool(id), `${code} co`, '1790234567890123457'];
      const header = 'iccid,carrier,tenant,carrier_reference,pool';
      const first = await load([
        header,
        `${iccid(0)},'${code},${tenant}\u200b,${reference}\u200b,${pool}`,
      ]);
      expect(first.newIds.tenants).toEqual({ count: 1, listed: [{ tenantId: tenant }] });
      expect(await read(iccid(0))).toMatchObject({ tenantId: tenant, carrierReference: reference });
      const row = `${iccid(0)},${code}\u200b,'${code}  co,\u202a${reference},${pool}\u200b`;
      expect(await load([header, row])).toMatchObject({ counts: { unchanged: 1 } });
      const damaged = [
        `${iccid(0)},${code},,1790234567890120000`,
        `${iccid(1)},${code},${code} CO`,
        `${iccid(2)},${code},??`,
        `${iccid(3)},2-Jan`,
      ];
      expect(await problemsOf([header, ...damaged])).toEqual(
        [`probably "${reference}"`, `looks like "${tenant}"`, 'lost in saving', 'is a date'].map(
          (part) => expect.stringContaining(part),
        ),
      );
    });

    it('take no value from a word for none or a vague column, and warn of a new name', async ({
      expect,
    }) => {
      const { code, iccid } = await newFleet(on.a);
      const options = { carrier: code };
      const header = 'iccid,carrier,msisdn,carrier_reference,tenant,labels,pool';
      await load([header, `${iccid(0)},-,1440000000001,r1,acme,"[""N/A""]",`], options);
      const first = await read(iccid(0));
      expect(first).toMatchObject({ carrierReference: 'r1', tenantId: 'acme', labels: ['N/A'] });
      for (const word of ['NULL', '\\N', 'N/A', '无']) {
        const { counts } = await load([header, `${iccid(0)},${`,${word}`.repeat(5)}`], options);
        expect(counts).toMatchObject({ unchanged: 1 });
      }
      const vague = 'iccid,reference,phone,mobile,电话号码,流量池,所属流量池,流量阈值';
      await load([vague, `${iccid(0)},PO-7,123,123,123,a,a,5 MB`], options);
      expect(await read(iccid(0))).toEqual(first);

      const renamed = await load(['iccid,carrier_ref,state', `${iccid(0)},r2,库存`], options);
      expect(renamed.warnings).toEqual([expect.stringContaining('Line 2: the file replaces')]);
      const { card } = await on.b.data(
        `{ card(iccid: "${iccid(0)}") { history { nodes { cause carrierState } } } }`,
      );
      expect(card.history.nodes).toEqual([{ cause: 'IMPORT', carrierState: '库存' }]);
    });

    it("are read in a carrier's own words", async ({ expect }) => {
      const { code, iccid } = await newFleet(on.a);
      const rows = ['正使用', '双向停机', '沉默期', '已销户'].map(
        (word, n) => `144000000000${n},="${iccid(n + 1)}",${word},某公司`,
      );
      expect((await load(['卡号,ICCID,卡状态,客户', ...rows], { carrier: code })).warnings).toEqual(
        [
          'These columns are not read: "客户".',
          expect.stringContaining('Line 5: the carrier has cancelled the card.'),
        ],
      );
      expect(await exportRows(on.b, 'cards', { carrier: code })).toMatchObject([
        { state: 'ACTIVE', phone_number: '1440000000000', tenant: '' },
        { state: 'STOPPED' },
        { state: 'UNKNOWN', carrier_state: '沉默期' },
        { state: 'UNKNOWN', carrier_state: '已销户' },
      ]);
    });

    it('keep the first spelling of a card, and find it by any', async ({ expect }) => {
      const { id, code, iccid } = await newFleet(on.a);
      const [plain, padded, twin] = [1, 2, 3].map((n) => iccid(n * 10).slice(0, 19)) as [
        string,
        string,
        string,
      ];
      const grouped = plain.replaceAll(/.{4}/g, '$& ');
      const options = { carrier: code };
      const first = await load(
        ['iccid', grouped, `${plain}F`, `${padded}f`, padded, twin],
        options,
      );
      expect(first.counts).toMatchObject({ created: 3, repeated: 2 });
      await on.sql(
        `insert into stop_resume_card (id, iccid, carrier_id, state) values ($1, $2, $3, 'ACTIVE')`,
        [randomUUID(), `${twin}F`, id],
      );
      const again = await load(['iccid', `${plain}F`, padded, twin, `${twin}F`], options);
      expect(again.counts).toEqual({ created: 0, updated: 0, unchanged: 4, repeated: 0 });
      expect((await load(['iccid', padded], options)).counts.unchanged).toBe(1);
      const found = await Promise.all([`${plain}F`, grouped, padded, twin, `${twin}F`].map(read));
      expect(found.map((card) => card.iccid)).toEqual([
        plain,
        plain,
        `${padded}F`,
        twin,
        `${twin}F`,
      ]);
      for (const filter of [{ iccidSuffix: padded.slice(-5) }, { iccidPrefix: `${plain}F` }])
        expect(await exportRows(on.b, 'cards', { ...options, ...filter })).toHaveLength(1);
      const create = (one: string) => mutate(on.a, 'cardCreate', { iccid: one, carrierId: id });
      expect(await create(padded)).toMatchObject({ __typename: 'ConflictError' });
      const racing = await Promise.all([create(iccid(7)), create(`${iccid(7)}F`)]);
      expect(racing.map((one) => one.__typename).sort((a, b) => a.localeCompare(b))).toEqual([
        'Card',
        'ConflictError',
      ]);

      const { eventCursor } = await on.a.data('{ eventCursor }');
      const once = { reportId: randomUUID(), finishedAt: secondsAgo(1) };
      await report(on.a, { ...once, iccid: padded });
      expect(await report(on.a, { ...once, iccid: `${padded}F` })).toMatchObject({
        duplicated: true,
      });
      using live = STREAMING['graphql-ws'](
        on.b,
        `subscription { cardChanged(iccid: "${padded}", after: "${eventCursor}") { iccid } }`,
      );
      await expect.poll(() => live.results[0]?.data.cardChanged).toEqual({ iccid: `${padded}F` });
    });

    it('are refused after a floating-point number, however it was printed', async ({ expect }) => {
      const { code } = await newFleet(on.a);
      const options = { carrier: code, dryRun: true };
      const run = (first: bigint, size: number) =>
        Array.from({ length: size }, (_, n) => first + BigInt(n));
      const numbers = run(89_441_000_987_654_324_321n, 50).map(Number);
      for (const print of [
        String,
        BigInt,
        (n: number) => n.toFixed(1),
        (n: number) => n.toExponential(),
      ]) {
        const problems = await problemsOf(
          ['iccid', ...numbers.map((n) => String(print(n)))],
          options,
        );
        expect(problems).toEqual(
          numbers.map(() => expect.stringContaining('floating-point number')),
        );
      }
      const intact = ['iccid', '89441000987654324321.0', '"89,441,000,987,654,324,321"'];
      expect((await load(intact, options)).counts).toMatchObject({ created: 1, repeated: 1 });
      const honest = run(894_410_009_876_543_001n, 900).map(String);
      expect(await load(['iccid', ...honest], options)).toMatchObject({
        status: 200,
        warnings: [],
      });
    });
  });

  if (kind === 'embedded') return;

  describe.concurrent('among switches', () => {
    it('say how many cards a new allowance or pool stops, and stop those', async ({ expect }) => {
      await using fleet = await startFleet(on.a, 5);
      const { iccids, carrier } = fleet;
      for (const iccid of iccids) {
        await mutate(on.a, 'cardUsageReport', {
          iccid,
          usedBytes: 3 * MB,
          measuredAt: secondsAgo(0),
        });
      }
      const pool = await newPool(carrier.id, 5 * MB);
      const cells = ['2 MB,', '4 MB,', `,${pool}`, `,${pool}`, ','];
      const file = ['iccid,allowance,pool', ...cells.map((cell, n) => `${iccids[n]},${cell}`)];
      for (const dryRun of [true, false]) {
        const { counts } = await load(file, { carrier: carrier.id, dryRun });
        expect(counts).toMatchObject({ updated: 4, stopping: 3 });
      }
      await expect
        .poll(async () => (await Promise.all(iccids.map(read))).map(({ state }) => state), {
          timeout: 30_000,
        })
        .toEqual(['STOPPED', 'ACTIVE', 'STOPPED', 'STOPPED', 'ACTIVE']);
    });

    it("make a former tenant's stop the reseller's, for good", async ({ expect }) => {
      await using fleet = await startFleet(on.a, 1);
      const [iccid, tenant] = [fleet.iccids[0]!, randomUUID()];
      const give = (to: string) =>
        load(['iccid,tenant', `${iccid},${to}`], { carrier: fleet.carrier.id });
      const { client } = await createKey(on.a, 'OPERATOR', [tenant]);
      await give(tenant);
      await switchCard(client, 'STOP', { iccid, source: 'MANUAL' });
      await give('another');
      await give(tenant);
      expect(await switchCard(client, 'RESUME', { iccid, source: 'MANUAL' })).toMatchObject({
        __typename: 'ConflictError',
      });
    });

    it('do not rename a card whose switch is under way', async ({ expect }) => {
      using card = await cardOfHeldCarrier(on.a);
      const stopped = switchCard(on.a, 'STOP', { iccid: card.iccid, source: 'MANUAL' });
      await card.arrived();
      const refusal = await load(['iccid,carrier_reference', `${card.iccid},new`], {
        carrier: card.carrierId,
      });
      await Promise.all([card.answer(), stopped]);
      expect(refusal).toMatchObject({
        status: 409,
        message: expect.stringContaining('Line 2: a switch'),
      });
    });
  });
});
