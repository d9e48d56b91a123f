import { expect, it } from 'vitest';
import { BallastClient } from '../../server/client/index.ts';
import { ADMIN_TOKEN, Client, type Untyped } from '../support/client.ts';
import { cuttingProxy } from '../support/cutting-proxy.ts';
import { describeOnPostgres } from '../support/deployment.ts';
import { DEDUCT, Hotel, may } from '../support/hotel.ts';
import { KEY_CREATE, setSetting } from '../support/platform-api.ts';
import { freePort } from '../support/ports.ts';
import { sql } from '../support/postgres.ts';
import { spawnBallast } from '../support/process.ts';
import { startCluster } from '../support/replication.ts';
import { until } from '../support/until.ts';

const MUTATIONS = 1000;
const CALLERS = 16;
const PLACE = `mutation ($input: HoldPlaceInput!) { holdPlace(input: $input) { __typename } }`;
const HOLDS = `subscription ($id: ID) { holdChanged(hotelId: $id) { hold { key } } }`;

const byText = (a: string, b: string) => a.localeCompare(b);

describeOnPostgres('the client', () => {
  it('has 1,000 mutations take effect once, and sees each event once, through kills and a failover', async () => {
    await using cluster = await startCluster();
    await using started = new AsyncDisposableStack();
    const ports = [await freePort(), await freePort()];
    const start = async (index: number) => {
      const env = { ...cluster.env, BALLAST_MODULES: 'inventory,idempotency' };
      return started.use(await spawnBallast({ ...env, PORT: String(ports[index]) }));
    };
    let instances = await Promise.all([0, 1].map(start));
    const admin = new Client(instances[0]!.url);
    // A killed instance's keys are free again when their leases end.
    await setSetting(admin, 'idempotency.claim.lease_seconds', 3);
    const hotel = await Hotel.stocked(admin, MUTATIONS, MUTATIONS);
    using a = await cuttingProxy(instances[0]!.url);
    using b = await cuttingProxy(instances[1]!.url);

    const ending = new AbortController();
    started.defer(() => ending.abort());
    const seen = { replays: 0, reconnections: 0, keys: [] as string[] };
    const client = new BallastClient({
      url: [a.url, b.url],
      token: ADMIN_TOKEN,
      deadlineMs: 120_000,
      signal: ending.signal,
      async fetch(url, init) {
        const response = await fetch(url, init);
        if (response.headers.has('idempotent-replayed')) seen.replays++;
        return response;
      },
    });
    const onRetry = () => seen.reconnections++;
    const events = client.subscribe<Untyped>(HOLDS, { id: hotel.id }, { onRetry });
    await events.ready;
    const reading = (async () => {
      for await (const { holdChanged } of events) {
        if (holdChanged.hold.key === 'last') return;
        seen.keys.push(holdChanged.hold.key);
      }
    })();

    const placed: string[] = [];
    const created: string[] = [];
    const place = async (key: string) => {
      const stay = { roomTypeId: 'double', checkIn: may(2), checkOut: may(3), qty: 1 };
      const data = await client.mutate(PLACE, { input: { hotelId: hotel.id, key, ...stay } });
      expect(data).toEqual({ holdPlace: { __typename: 'HoldChange' } });
    };
    // Of five: two holds and a deduct, which have ids, and two API keys, which each run would add.
    const mutate = async (number: number) => {
      const name = `number ${number}`;
      if (number % 5 < 2) {
        await place(name);
        placed.push(name);
      } else if (number % 5 === 2) {
        const { stockDeduct } = await client.mutate(DEDUCT, { input: hotel.op() });
        expect(stockDeduct.__typename).toBe('StockChange');
      } else {
        const data: Untyped = await client.mutate(KEY_CREATE, { input: { name, role: 'VIEWER' } });
        created.push(`${data.apiKeyCreate.apiKey.id} ${name}`);
      }
    };

    // Each fault comes while callers are at work, and the last of them wait until it is over.
    let [begun, allowed] = [0, 0];
    const callers = Array.from({ length: CALLERS }, async () => {
      while (begun < MUTATIONS && !ending.signal.aborted) {
        if (begun < allowed) await mutate(begun++);
        else await until('more may begin', () => allowed > begun || begun >= MUTATIONS);
      }
    });
    const at = async (count: number, fault: () => unknown) => {
      allowed = count + 150;
      await until(`${count} mutations have begun`, () => begun >= count);
      await fault();
    };
    const killBoth = async () => {
      await Promise.all(instances.map((instance) => instance.kill('SIGKILL')));
      instances = await Promise.all([0, 1].map(start));
    };
    const faults = async () => {
      await at(20, () => [a, b].map((proxy) => proxy.loseAnswers('apiKeyCreate', 5)));
      // First, as the feed's cursors end if an instance that was just alive cannot vouch for its commits.
      await at(200, () => cluster.switchOver());
      await at(450, async () => {
        await instances[0]!.kill('SIGKILL');
        instances[0] = await start(0);
      });
      await at(650, killBoth);
      await at(850, () => instances[1]!.kill('SIGKILL'));
    };
    await Promise.all([...callers, faults(), Promise.race([reading, Promise.all(callers)])]);
    await place('last');
    await reading;

    expect([placed.length, created.length]).toEqual([400, 400]);
    expect(await hotel.via(admin).used()).toEqual([200, 401]);
    const keys = await sql(
      cluster.replica.url,
      `select id || ' ' || name as key from platform_api_key`,
    );
    expect(keys.map(({ key }) => key).sort(byText)).toEqual(created.sort(byText));
    expect(seen.keys.sort(byText)).toEqual(placed.sort(byText));
    expect(seen.replays).toBeGreaterThan(0);
    expect(seen.reconnections).toBeGreaterThan(1);
    const claims = 'select distinct operation from idempotency_claim';
    expect(await sql(cluster.replica.url, claims)).toEqual([{ operation: 'apiKeyCreate' }]);
  });
});
