import { randomUUID } from 'node:crypto';
import { describe, it } from 'vitest';
import { errorClassification } from '../../modules/error-classification/index.ts';
import { gateway } from '../../modules/gateway/index.ts';
import { stopResume } from '../../modules/stop-resume/index.ts';
import { mutate } from '../support/carrier.ts';
import type { Client, Untyped } from '../support/client.ts';
import { deploy, describeOnBoth } from '../support/deployment.ts';
import { exportFile } from '../support/files.ts';
import { allPages, createKey, overrideSetting } from '../support/platform-api.ts';
import { statementsOf } from '../support/statements.ts';
import { until } from '../support/until.ts';
import { exportRows, newFleet } from './files-api.ts';
import { heldFleet } from './polling-fleet.ts';

const DAY_MS = 86_400_000;
const today = Math.floor(Date.now() / DAY_MS) * DAY_MS;
const noon = (daysAgo: number) => new Date(today - (daysAgo - 0.5) * DAY_MS);
const day = (daysAgo: number) => noon(daysAgo).toISOString().slice(0, 10);
/** The latest day, at least so long ago, that every month has. */
const startFrom = (least: number) =>
  [0, 1, 2, 3].map((more) => least + more).find((ago) => noon(ago).getUTCDate() <= 28)!;
/** So many days ago the present cycle of these tests began. */
const START = startFrom(10);
const BILLING = { timeZone: 'UTC', billingDay: noon(START).getUTCDate() };

describeOnBoth('usage', (database) => {
  const on = deploy(database, [errorClassification, gateway, stopResume]);

  async function fleetOf(...cards: object[]) {
    const fleet = await newFleet(on.a);
    await mutate(on.a, 'carrierUpdate', { id: fleet.id, ...BILLING });
    for (const [index, terms] of cards.entries())
      await mutate(on.a, 'cardCreate', {
        iccid: fleet.iccid(index),
        carrierId: fleet.id,
        ...terms,
      });
    return { ...fleet, first: fleet.iccid(0) };
  }

  const report = (iccid: string, usedBytes: number, measuredAt: Date, client = on.a) =>
    mutate(
      client,
      'cardUsageReport',
      { iccid, usedBytes, measuredAt },
      '... on CardUsageReported { applied countedBytes card { usedBytes cycle { bytes } } }',
    );

  async function usageOf(iccid: string, client: Client = on.b) {
    const { card } = await client.data(`{ card(iccid: "${iccid}") {
      usedBytes cycle { firstDay bytes } pastCycles { lastDay bytes }
      usageDays(from: "${day(200)}") { day bytes } } }`);
    return {
      counter: card.usedBytes,
      cycle: Object.values(card.cycle),
      past: card.pastCycles.map(Object.values),
      days: card.usageDays.map(Object.values),
    };
  }

  const reviewed = (iccid: string, bytes: number) =>
    until('the card is reviewed', async () => {
      const sql = 'select cycle_bytes from stop_resume_card where iccid = $1';
      return (await on.sql(sql, [iccid]))[0]!.cycle_bytes === bytes;
    });

  describe.concurrent('of cards', () => {
    it('is kept by day and cycle through a late reset, repeats and late readings', async ({
      expect,
    }) => {
      const { first } = await fleetOf({});
      expect(await report(first, 900, noon(START + 2))).toMatchObject({
        countedBytes: 900,
        card: { usedBytes: 900, cycle: { bytes: 0 } },
      });
      await report(first, 950, noon(START));
      const repeats = [on.a, on.b, on.a].map((one) => report(first, 30, noon(START - 1), one));
      expect((await Promise.all(repeats)).filter(({ applied }) => applied)).toHaveLength(1);
      await report(first, 100, noon(1));
      expect(await report(first, 60, noon(2))).toMatchObject({ applied: false, countedBytes: 0 });
      expect(await usageOf(first)).toEqual({
        counter: 100,
        cycle: [day(START), 150],
        past: [[day(START + 1), 900]],
        days: [
          [day(START + 2), 900],
          [day(START), 50],
          [day(START - 1), 30],
          [day(1), 70],
        ],
      });
    });

    it('completes the old cycle with a reading that comes after the reset', async ({ expect }) => {
      const { first } = await fleetOf({});
      await report(first, 900, noon(START + 2));
      await report(first, 10, noon(1));
      await report(first, 990, noon(START + 1));
      expect(await usageOf(first)).toMatchObject({
        counter: 10,
        cycle: [day(START), 10],
        past: [[day(START + 1), 990]],
      });
    });

    it("is dated in the cycle's time zone", async ({ expect }) => {
      const { first } = await fleetOf({ cycleTimeZone: 'Pacific/Kiritimati' });
      await report(first, 5, noon(3));
      expect((await usageOf(first)).days).toEqual([[day(2), 5]]);
    });

    it('is in exactly one cycle after the start day has changed', async ({ expect }) => {
      const { id, first } = await fleetOf({});
      const [earlier, later] = [startFrom(START + 4), startFrom(3)];
      await report(first, 1000, noon(earlier + 1));
      await report(first, 1100, noon(START + 1));
      await report(first, 20, noon(START));
      await report(first, 23, noon(1));

      await mutate(on.a, 'cardUpdate', { iccid: first, cycleStartDay: noon(later).getUTCDate() });
      expect(await usageOf(first)).toMatchObject({
        cycle: [day(later), 3],
        past: [
          [day(later + 1), 20],
          [day(START + 1), 1100],
        ],
      });

      await mutate(on.a, 'cardUpdate', { iccid: first, cycleStartDay: null });
      await mutate(on.a, 'carrierUpdate', { id, billingDay: noon(earlier).getUTCDate() });
      expect((await usageOf(first)).cycle).toEqual([day(earlier), 123]);
      await reviewed(first, 123);
      expect((await usageOf(first)).past).toEqual([[day(earlier + 1), 1000]]);
    });

    it('starts a new cycle without a reading, for more cards than one chunk', async ({
      expect,
    }) => {
      const { id, code, stem, first } = await fleetOf({});
      await report(first, 900, noon(START + 1));
      await on.sql(
        `insert into stop_resume_card (id, iccid, carrier_id, state)
         select gen_random_uuid(), $2 || number, $1, 'ACTIVE' from generate_series(10000, 10250) as number`,
        [id, stem],
      );
      // As they were at the last moment of the old cycle.
      await on.sql(
        `update stop_resume_card set cycle_bytes = 900, cycle_ends_at = $2, review_at = $2,
           cycle_starts_at = $2::timestamptz - interval '1 month' where carrier_id = $1`,
        [id, `${day(START)}T00:00:00Z`],
      );
      const { cards } = await on.b.data(
        `{ cards(filter: { carrierId: "${id}", minCycleBytes: 1 }) { totalCount } }`,
      );
      expect(cards.totalCount).toBe(0);
      expect((await usageOf(first)).cycle).toEqual([day(START), 0]);
      const waiting = `select from stop_resume_card
        where carrier_id = $1 and (cycle_bytes > 0 or review_at is not null)`;
      await until('all are reviewed', async () => (await on.sql(waiting, [id])).length === 0);
      expect((await usageOf(first)).past).toEqual([[day(START + 1), 900]]);
      expect(await exportRows(on.b, 'usage', { carrier: code })).toHaveLength(1);
    });

    it('takes a counter that 0.1.0 stored for the cycle of its check', async ({ expect }) => {
      const { iccid } = await fleetOf({}, {});
      const store = `update stop_resume_card set used_bytes = 900, usage_checked_at = $2, review_at = $3
        where iccid = $1`;
      await on.sql(store, [iccid(0), noon(START + 1), null]);
      await on.sql(store, [iccid(1), noon(1), noon(1)]);
      await report(iccid(0), 950, noon(1));
      expect(await usageOf(iccid(0))).toMatchObject({
        cycle: [day(START), 50],
        past: [[day(START + 1), 900]],
      });
      await reviewed(iccid(1), 900);
    });

    it('comes from polls and refreshes, and anew from another carrier', async ({ expect }) => {
      await using fleet = await heldFleet(on.a);
      const { iccid } = fleet;
      await mutate(on.a, 'cardUpdate', { iccid, cycleStartDay: BILLING.billingDay });
      await Promise.all([
        fleet.refresh({ checks: ['USAGE'] }),
        fleet.answer(0, { usedBytes: 700 }),
      ]);
      await fleet.poll('USAGE', 1);
      await fleet.answer(1, { usedBytes: 40 });
      await reviewed(iccid, 740);
      await mutate(on.a, 'cardUpdate', { iccid, carrierId: (await fleetOf()).id });
      expect((await report(iccid, 50, new Date())).card).toEqual({
        usedBytes: 50,
        cycle: { bytes: 790 },
      });
    });

    it('refuses readings that cannot be true or kept', async ({ expect }) => {
      const { first, iccid } = await fleetOf({});
      const refusals = await Promise.all([
        report(first, -1, noon(1)),
        report(first, 1, noon(-1)),
        report(first, 1, noon(400)),
        report(iccid(9), 1, noon(1)),
      ]);
      expect(refusals.map(({ message }) => message)).toEqual(
        ['from 0 to', 'in the future', 'usage.kept_months', 'no card'].map((text) =>
          expect.stringContaining(text),
        ),
      );
      expect(await usageOf(first)).toMatchObject({ counter: null, days: [] });
    });

    it('orders and narrows the list, with unused cards last', async ({ expect }) => {
      const { id, iccid } = await fleetOf({}, {}, {}, {}, {}, {});
      for (const [index, bytes] of [
        [1, 50],
        [2, 700.5],
        [4, 50],
      ] as const)
        await report(iccid(index), bytes, noon(1));
      await report(iccid(5), 9000, noon(START + 1));
      const list = async (filter: string) =>
        (
          await allPages(
            on.b,
            'cards',
            `filter: { carrierId: "${id}" ${filter} }, order: MOST_USAGE`,
            'iccid',
          )
        ).map((card: Untyped) => card.iccid);
      expect(await list('')).toEqual([2, 4, 1, 0, 3, 5].map(iccid));
      const { cards } = await on.b.data(
        `{ cards(filter: { carrierId: "${id}" }, order: MOST_USAGE, first: 1) { totalCount } }`,
      );
      expect(cards.totalCount).toBe(6);
      expect(await list('minCycleBytes: 51')).toEqual([iccid(2)]);
    });

    it('is exported, and shown to each customer for its own time alone', async ({ expect }) => {
      const [old, next] = [randomUUID(), randomUUID()];
      const { code, first, iccid } = await fleetOf({ tenantId: old }, {});
      await report(first, 900, noon(START + 1));
      await report(first, 10, noon(2));
      await report(iccid(1), 7, noon(1));
      await mutate(on.a, 'cardUpdate', { iccid: first, tenantId: next });
      await report(first, 15, new Date(noon(2).getTime() + 1));
      const lines = async (client: Client, options = {}) =>
        (await exportRows(client, 'usage', options)).map((row) => Object.values(row).join());
      const own = `${first},${day(2)},5,${code},${next}`;

      expect(await lines(on.b, { carrier: code, from: day(1), to: day(1) })).toEqual([
        `${iccid(1)},${day(1)},7,${code},`,
      ]);
      expect(await lines(on.b, { tenant: old })).toEqual([
        `${first},${day(START + 1)},900,${code},${old}`,
        `${first},${day(2)},10,${code},${old}`,
      ]);
      for (const spelling of [first, `${first}F`])
        expect(await lines(on.b, { iccid: spelling })).toHaveLength(3);
      expect((await usageOf(first)).days).toContainEqual([day(2), 15]);
      expect((await exportFile(on.b, 'usage', { pool: 'none' })).text).toContain("a pool's name");

      const customer = async (tenant: string) => (await createKey(on.a, 'VIEWER', [tenant])).client;
      expect(await lines(await customer(old))).toEqual([]);
      const client = await customer(next);
      expect(await lines(client)).toEqual([own]);
      expect(await usageOf(first, client)).toMatchObject({ past: [], days: [[day(2), 5]] });
      expect((await exportFile(client, 'usage', { tenant: old })).status).toBe(403);
    });
  });

  it.runIf(database === 'PostgreSQL').for([
    ['', 'bytes'],
    ['tenantId: "acme"', 'tenant_bytes'],
  ])(
    'reads a later page by usage straight from an index: %s',
    async ([filter, index], { expect }) => {
      const after = Buffer.from('[500,"8986"]').toString('base64url');
      const statements = await statementsOf(() =>
        on.a.data(
          `{ cards(filter: { ${filter} }, order: MOST_USAGE, after: "${after}") { nodes { id } } }`,
        ),
      );
      const plan = await on.servers[0]!.application.database.transaction(async (transaction) => {
        await transaction.query('set local enable_sort = off');
        return transaction.query(
          `explain ${statements.find((text) => text.includes('cycle_bytes'))}`,
        );
      });
      expect(JSON.stringify(plan)).toMatch(
        new RegExp(`Backward using stop_resume_card_${index}_index.*Index Cond: [^}]*ROW`),
      );
    },
  );

  it('keeps days in monthly partitions, and totals after they are dropped', async ({ expect }) => {
    const { first } = await fleetOf({});
    await report(first, 900, noon(100));
    await overrideSetting([on.a, on.b], 'stop_resume.records.upkeep_seconds', 1);
    const partition = `stop_resume_usage_day_${day(100).slice(0, 7).replace('-', '_')}`;
    const exists = async () =>
      (await on.sql('select from pg_class where relname = $1', [partition])).length > 0;
    await until('the month has its partition', exists);
    expect(await on.sql(`select bytes from ${partition}`)).toEqual([{ bytes: 900 }]);
    await overrideSetting([on.a, on.b], 'stop_resume.usage.kept_months', 1);
    await until('the month is dropped', async () => !(await exists()));
    expect(await usageOf(first)).toMatchObject({ days: [], past: [[expect.any(String), 900]] });
  });
});
