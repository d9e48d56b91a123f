import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { expect, it } from 'vitest';
import { startSandboxCarrier } from '../../modules/gateway/sandbox/carrier.ts';
import { Random } from '../../server/testing/faults/random.ts';
import { TestCarrier } from '../support/carrier.ts';
import { ALLOW_LOOPBACK, Client, SECRETS } from '../support/client.ts';
import { hurrySwitches } from '../support/fleet.ts';
import { BILLING_DAY, ModelCard, TIME_ZONE } from '../support/fleet-model.ts';
import { FleetRun } from '../support/fleet-run.ts';
import { describeWithMovableClock, movableClock } from '../support/movable-clock.ts';
import { createKey, setSetting } from '../support/platform-api.ts';
import { createDatabase, sql, startPrivatePostgres } from '../support/postgres.ts';
import { spawnBallast } from '../support/process.ts';
import { until } from '../support/until.ts';

const SEED = Number(process.env.SEED ?? randomInt(2 ** 31));
const DAY_SECONDS = 86_400;
const DAYS = 120;
const STEPS_A_DAY = 8;
const CUSTOMERS = 3;
const CRASH_EVERY_DAYS = 30;

const REVIEWS_LEFT = `select from stop_resume_card where review_at <= now() union all
  select from pgboss.job where name = 'stop-resume.pool-review' and state < 'completed'`;

/** The sandbox knows only active and stopped cards. This answers for those never activated. */
async function startFront(sandboxUrl: string, isDormant: (iccid: string) => boolean) {
  const server = createServer((request, response) => {
    const answer = async () => {
      const body = await text(request);
      if (request.url!.endsWith('QUERY_STATUS') && isDormant(JSON.parse(body).iccid))
        return JSON.stringify({ code: 0, data: { state: null, carrierState: 'INVENTORY' } });
      return (await fetch(sandboxUrl + request.url, { method: 'POST', body })).text();
    };
    response.setHeader('content-type', 'application/json');
    answer().then(
      (reply) => response.end(reply),
      () => response.destroy(),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(server, {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
  });
}

describeWithMovableClock('a fleet over four months', 'PostgreSQL', () => {
  it('ends each card as its reasons say, and sends no stop twice', {
    timeout: 500_000,
  }, async () => {
    console.log(`To repeat this run: SEED=${SEED} npm run test:system -- fleet-model`);
    await using started = new AsyncDisposableStack();
    const clock = started.use(movableClock());
    const now = () => clock.now().getTime();
    // From noon in the cycles' time zone, so that no day ends between the model and the database.
    clock.move(Math.round((Date.UTC(clock.now().getUTCFullYear() + 1, 0, 10, 4) - now()) / 1000));
    const postgres = (await startPrivatePostgres({ fsync: false, env: clock.env }))!;
    started.defer(() => postgres.stop());
    const database = await createDatabase(postgres.url);
    const watcher = started.adopt(new pg.Pool({ connectionString: database.url }), (pool) =>
      pool.end(),
    );
    const env = { ...SECRETS, ...ALLOW_LOOPBACK, DATABASE_URL: database.url };
    const sandbox = started.use(await startSandboxCarrier({ latencyMs: 30 }));
    const front = started.use(await startFront(sandbox.url, (iccid) => iccid.endsWith('0')));
    let server = await spawnBallast(env);
    started.defer(() => server[Symbol.asyncDispose]());

    const admin = new Client(server.url);
    await hurrySwitches([admin]);
    await setSetting(admin, 'stop_resume.confirm.settle_seconds', 2);
    const billing = { billingDay: BILLING_DAY, timeZone: TIME_ZONE };
    const carrier = await TestCarrier.create(admin, { baseUrl: front.url, ...billing });
    const site = { admin, sandbox, carrierId: carrier.id, now };
    const runs: FleetRun[] = [];
    for (let index = 0; index < CUSTOMERS; index++) {
      const tenantId = `customer-${index}`;
      const { token } = await createKey(admin, 'OPERATOR', [tenantId]);
      const customer = { tenantId, token, stem: `898600000000000001${index}` };
      runs.push(new FleetRun(site, new Random(SEED, tenantId), customer));
    }

    async function agree(run: FleetRun) {
      await until(
        'the cards are reviewed',
        async () => (await watcher.query(REVIEWS_LEFT)).rowCount === 0,
      );
      await until(
        'the switches have ended',
        async () => (await run.actual()).unfinished.length === 0,
      ).catch(() => {});
      run.takeOverCrossings();
      expect(
        await run.actual(),
        `seed ${SEED}, after:\n${run.log.slice(-12).join('\n')}\n`,
      ).toEqual(run.expected());
    }
    const all = (act: (run: FleetRun) => Promise<void>) => Promise.all(runs.map(act));
    const random = new Random(SEED, 'days');

    /** The kill meets readings, reviews and calls under way. The readings are then sent again. */
    async function crash() {
      const reports = runs.map((run) => run.measure(5000));
      const sent = Promise.allSettled(reports.map((report) => report()));
      const calls = sandbox.calls.length;
      const ends = performance.now() + random.between(10, 400);
      while (performance.now() < ends && sandbox.calls.length === calls) await sleep(2);
      await server.kill('SIGKILL');
      await sent;
      // Long enough for the dead instance's leases to end.
      clock.move(600);
      server = await spawnBallast(env);
      site.admin = new Client(server.url);
      await Promise.all(reports.map((report) => report()));
      for (const run of runs) run.follow();
      await all(agree);
    }

    await all((run) => run.create());
    const calendar = new ModelCard('', 'ACTIVE');
    let crashes = 0;
    for (let day = 0; day < DAYS; ) {
      await all(async (run) => {
        for (let step = 0; step < STEPS_A_DAY; step++) {
          await run.step();
          await agree(run);
        }
      });
      if (day >= crashes * CRASH_EVERY_DAYS) {
        crashes++;
        await crash();
      }
      const days = random.between(4, 14);
      const cycleEnd = calendar.cycle(now()).to;
      for (const run of runs) run.beforeDaysPass();
      clock.move(days * DAY_SECONDS);
      day += days;
      await all((run) => run.afterDaysPass(now() >= cycleEnd));
      await all(agree);
    }

    const cards = runs.flatMap((run) => run.cards);
    for (const { iccid, state, reasons, calls } of cards) {
      if (state === 'UNKNOWN') expect(calls).toEqual([]);
      else expect(sandbox.stateOf(iccid)).toBe(state);
      expect(reasons.size > 0 && state === 'ACTIVE').toBe(false);
    }
    const own = await sql(database.url, `select from stop_resume_request where origin = 'BALLAST'`);
    console.log(
      `${crashes} crashes, ${cards.flatMap(({ calls }) => calls).length} calls, ${own.length} requests of Ballast's own`,
    );
    expect(own.length).toBeGreaterThan(10);
  });
});
