import { afterAll, beforeAll, expect, it } from 'vitest';
import { bundledModules } from '../../modules/index.ts';
import { payments } from '../../modules/payments/index.ts';
import { RedisBuckets } from '../../modules/ticketing/buckets/redis-store.ts';
import { defineModule } from '../../server/index.ts';
import { clearKey, openDesk, openKeys, order } from '../idempotency/orders-api.ts';
import { orders } from '../idempotency/orders-module.ts';
import { act, kept, open, reaches, shop } from '../payments/shop.ts';
import { sandboxFleet } from '../stop-resume/polling-fleet.ts';
import { newCard, report } from '../stop-resume/reports-api.ts';
import { useAlipay } from '../support/alipay.ts';
import { mutate, TestCarrier } from '../support/carrier.ts';
import { ALLOW_LOOPBACK, Client, SECRETS, type Untyped } from '../support/client.ts';
import { anyDatabase, createStore, startInstance } from '../support/deployment.ts';
import { alertsAbout, historyOf, startFleet, switchCard } from '../support/fleet.ts';
import { countTypes } from '../support/hotel.ts';
import { describeWithMovableClock, movableClock } from '../support/movable-clock.ts';
import {
  ACCEPTS,
  gapsBetween,
  hang,
  holding,
  inTurn,
  openChannel,
  setDelivery,
} from '../support/outbox.ts';
import { overrideSetting, setEverywhere } from '../support/platform-api.ts';
import { createDatabase, sql, startPrivatePostgres } from '../support/postgres.ts';
import { spawnBallast } from '../support/process.ts';
import { connect, tokenCarrier } from '../support/protocol-carriers.ts';
import { answer } from '../support/receiver.ts';
import { stuckTransaction } from '../support/stuck.ts';
import { STREAMING } from '../support/transports.ts';
import { until } from '../support/until.ts';
import { startValkey } from '../support/valkey.ts';

// Longer than a test waits, so that what stalls for a step fails it.
const HOUR = 3600;
// Below the 15 s after which PostgreSQL ends an idle transaction.
const SHORT_LEASE_SECONDS = 8;

const CLAIMS_WAIT_TO_COMMIT = `
  create function wait_for_test() returns trigger language plpgsql set lock_timeout = 0
    as 'begin perform pg_advisory_xact_lock(1); return null; end';
  create constraint trigger wait_for_test after update on notifications_notification
    initially deferred for each row when (new.state = 'CLAIMED') execute function wait_for_test()`;
const FIRST_START_TIMES_OUT = `
  create sequence starts;
  create function cancel_first_start() returns trigger language plpgsql
    as 'begin if nextval(''starts'') = 1 then raise query_canceled; end if; return null; end';
  create trigger cancel_first_start after insert on notifications_attempt execute function cancel_first_start()`;

type Clock = ReturnType<typeof movableClock>;
type Server = Awaited<ReturnType<typeof startInstance>>;

/** Jobs that note when they start, and then wait for `gate`. */
const timer = defineModule({
  name: 'timer',
  create: ({ jobs, database, alert }) => ({
    alert,
    starts: [] as { name: string; at: number }[],
    ticks: 0,
    gate: Promise.resolve(),
    enqueue: (name: string, delaySeconds = 0) =>
      database.transaction((transaction) =>
        jobs.enqueue(transaction, 'timer.once', { name }, { delaySeconds }),
      ),
  }),
  jobs: (service) => [
    {
      name: 'timer.once',
      concurrency: 5,
      async run({ name }: { name: string }) {
        service.starts.push({ name, at: performance.now() });
        await service.gate;
      },
    },
    {
      name: 'timer.tick',
      everySeconds: () => 1,
      run: async () => {
        service.ticks++;
      },
    },
  ],
});
const MODULES = [...bundledModules, orders, shop, timer];

function limiterTests(on: { clock: Clock; a: Client; b: Client }) {
  async function fullWindow() {
    // The widest window, so that a slow machine cannot outlast it.
    await setEverywhere([on.a, on.b], 'gateway.limiter.guard_ms', 1000);
    const carrier = await TestCarrier.create(on.a);
    await carrier.group({ maxQps: 4 });
    await mutate(on.b, 'carrierUpdate', { id: carrier.id, name: 'known to both' });
    const burst = (maxWaitMs: number) =>
      Promise.all([on.a, on.b, on.a, on.b].map((via) => carrier.via(via).acquire({ maxWaitMs })));
    const askedAt = performance.now();
    expect(countTypes(await burst(30_000))).toEqual({ Permit: 4 });
    return { carrier, burst, askedAt };
  }

  it('opens a full window on time, and not sooner, after the clock is set back by 90 s', async () => {
    const { carrier, burst, askedAt } = await fullWindow();
    on.clock.move(-90);
    expect(await carrier.acquire({ maxWaitMs: 30_000 })).toMatchObject({ __typename: 'Permit' });
    expect(performance.now() - askedAt).toBeGreaterThan(2000);
    expect(countTypes(await burst(30_000))).toEqual({ Permit: 4 });
  });

  it('allows no second burst when the clock is set forward', async () => {
    const { carrier, burst } = await fullWindow();
    const movedAt = performance.now();
    on.clock.move(90);
    const permits = [on.a, on.b].map(async (via) => {
      expect(await carrier.via(via).acquire({ maxWaitMs: 30_000 })).toHaveProperty('id');
      return performance.now() - movedAt;
    });
    expect(Math.min(...(await Promise.all(permits)))).toBeGreaterThan(1000);
    expect(countTypes(await burst(30_000))).toEqual({ Permit: 4 });
  });
}

describeWithMovableClock('a clock that is set', 'Valkey', () => {
  const on = {} as { clock: Clock; a: Client; b: Client; server: Server };
  const started = new AsyncDisposableStack();
  beforeAll(async () => {
    on.clock = started.use(movableClock());
    const valkey = started.use(await startValkey({ env: on.clock.env }));
    const store = started.use(await createStore(anyDatabase()));
    on.server = started.use(await startInstance({ ...store.env, REDIS_URL: valkey.url }));
    on.a = on.b = on.server.client;
  });
  afterAll(() => started.disposeAsync());

  limiterTests(on);

  it('counts seats again within the life of an empty bucket', async () => {
    const buckets = new RedisBuckets(on.server.application.redis!);
    const draw = { runId: 'run', journey: '0-1', holder: 'buyer', needs: { second: 1 } };
    expect(await buckets.take(draw)).toBe('load');
    on.clock.move(-HOUR);
    await buckets.fill(draw, { second: 0 });
    await expect.poll(() => buckets.take(draw)).toBe('load');
  });
});

describeWithMovableClock('a clock that is set', 'PostgreSQL', () => {
  const on = {} as { clock: Clock; a: Client; b: Client; servers: Server[]; url: string };
  const started = new AsyncDisposableStack();
  let postgresUrl: string;
  const envOf = (DATABASE_URL: string) => ({ ...SECRETS, ...ALLOW_LOOPBACK, DATABASE_URL });
  const timers = () => on.servers.map(({ application }) => application.serviceOf(timer));
  const startsOf = (wanted: string) =>
    timers().flatMap(({ starts }) => starts.filter(({ name }) => name === wanted));
  const set = (key: string, value: number) => setEverywhere([on.a, on.b], key, value);
  /** What a test has just written is then older than the instances' last look at the clock. */
  async function move(seconds: number) {
    await catchUp();
    on.clock.move(seconds);
  }
  async function catchUp() {
    await Promise.all(on.servers.map(({ application }) => application.clock.catchUp()));
  }
  /** No instance can move any wait until the result is disposed of. */
  async function moveUnnoticed(seconds: number) {
    await catchUp();
    const held = await stuckTransaction(on.url, 'select from platform_clock for update');
    on.clock.move(seconds);
    return { [Symbol.asyncDispose]: () => held.end().then(catchUp) };
  }
  async function withTrigger(name: string, definition: string) {
    await sql(on.url, definition);
    return {
      async [Symbol.asyncDispose]() {
        await sql(on.url, `drop function ${name} cascade`);
      },
    };
  }

  beforeAll(async () => {
    on.clock = started.use(movableClock());
    const postgres = (await startPrivatePostgres({ fsync: false, env: on.clock.env }))!;
    started.defer(() => postgres.stop());
    postgresUrl = postgres.url;
    on.url = (await createDatabase(postgres.url)).url;
    const start = async () => started.use(await startInstance(envOf(on.url), MODULES));
    on.servers = [await start(), await start()];
    // PostgreSQL's own timeouts follow its clock, so a step may end a statement.
    [on.a, on.b] = [on.servers[0]!.client.insistent, on.servers[1]!.client.insistent];
  });
  afterAll(() => started.disposeAsync());
  const alipay = useAlipay(on);

  limiterTests(on);

  it.each([-HOUR, HOUR])('keeps the delay of a job, once, through a step of %i s', async (step) => {
    const queuedAt = performance.now();
    await timers()[0]!.enqueue(`delayed ${step}`, 5);
    await move(step);
    const [first] = await until('the job starts', () => {
      const starts = startsOf(`delayed ${step}`);
      return starts.length > 0 && starts;
    });
    expect(first!.at - queuedAt).toBeGreaterThan(4500);
  });

  it('goes on with recurring jobs and live figures after it is set back', async () => {
    const ticks = () => timers().reduce((sum, one) => sum + one.ticks, 0);
    const grows = async (count: () => number, by: number) => {
      const before = count();
      await expect.poll(count).toBeGreaterThanOrEqual(before + by);
    };
    using live = STREAMING.SSE(on.a, 'subscription { liveQps { at } }');
    await grows(ticks, 3);
    // As if it had been running for that hour.
    await sql(
      on.url,
      `insert into pgboss.job (name, state, singleton_on)
       select 'timer.tick', 'completed', date_trunc('second', now() at time zone 'UTC') - ago * interval '1 s'
       from generate_series(1, ${HOUR}) as ago on conflict do nothing`,
    );
    await move(-HOUR);
    await Promise.all([grows(ticks, 3), grows(() => live.results.length, 15)]);
  });

  it("keeps a channel's pace and a retry's wait, whichever way it is set", async () => {
    await setDelivery([on.a, on.b], { retry_base_seconds: 3 });
    await using paced = await openChannel(on.a, { kind: 'WECOM' });
    await using failing = await openChannel(on.a, {
      respond: inTurn(answer(429), ACCEPTS.WEBHOOK),
    });
    await paced.reportMany(3);
    const id = await failing.report();
    await Promise.all([paced.allReach(1, 'ACCEPTED'), failing.reaches(id, 'RETRY_WAIT')]);
    await move(-HOUR);
    await paced.allReach(2, 'ACCEPTED');
    await move(HOUR);
    await Promise.all([paced.allReach(3, 'ACCEPTED'), failing.reaches(id, 'ACCEPTED')]);
    expect(Math.min(...gapsBetween(paced.requests.map(({ at }) => at)))).toBeGreaterThan(2500);
  });

  it('takes no lease from work that is under way when it is set forward', async () => {
    await set('gateway.call.timeout_seconds', 60);
    const held = holding();
    await using channel = await openChannel(on.a, { respond: held.respond, dropsDuplicates: true });
    await using fleet = await startFleet(on.a);
    await using desk = await openDesk({ sql: (text, values) => sql(on.url, text, values) }, 'hold');
    const gate = Promise.withResolvers<void>();
    using _open = { [Symbol.dispose]: gate.resolve };
    for (const one of timers()) one.gate = gate.promise;
    await timers()[0]!.enqueue('long');
    await until('the job runs', () => startsOf('long').length);
    const ordering = order(on.a, 'once', desk.input);
    fleet.sandbox.configure({ latencyMs: 8000 });
    await switchCard(on.a, 'STOP', { iccid: fleet.iccid });
    const id = await channel.report();
    await Promise.all([channel.received(1), fleet.reaches('RUNNING'), desk.isRunning()]);

    await move(HOUR);
    const repeating = order(on.b, 'once', desk.input);
    // Its event makes the dispatchers look for expired leases.
    await channel.report();
    const { records } = await fleet.reaches('SUCCEEDED');
    expect(records).toMatchObject([{ outcome: 'SUCCEEDED' }]);
    expect((await repeating).body.errors?.[0]?.message).toContain('is still');
    held.release();
    desk.release();
    expect((await channel.hasFirstResult(id)).attempts).toMatchObject([{ late: false }]);
    expect((await ordering).result).toMatchObject({ __typename: 'Order' });
    expect(startsOf('long')).toHaveLength(1);
  });

  it('takes an answer that comes in time, before a step forward is noticed', async () => {
    const held = holding();
    await using channel = await openChannel(on.a, { respond: held.respond });
    const id = await channel.report();
    await channel.received(1);
    await using _step = await moveUnnoticed(HOUR);
    held.release();
    expect(await channel.hasFirstResult(id)).toMatchObject({
      state: 'ACCEPTED',
      attempts: [{ late: false }],
    });
  });

  it('sends what it has claimed, before a step forward is noticed', async () => {
    await using channel = await openChannel(on.a, { kind: 'SLACK' });
    await using _trigger = await withTrigger('wait_for_test', CLAIMS_WAIT_TO_COMMIT);
    await using claims = await stuckTransaction(on.url, 'select pg_advisory_xact_lock(1)');
    const id = await channel.report();
    await claims.blocksSomeone();
    await using _step = await moveUnnoticed(HOUR);
    await claims.end();
    expect(await channel.reaches(id, 'ACCEPTED')).toMatchObject({ attemptCount: 1 });
  });

  it("starts a send again that PostgreSQL's own timeout has ended", async () => {
    await overrideSetting([on.a, on.b], 'notifications.delivery.lease_seconds', 600);
    await using channel = await openChannel(on.a, { kind: 'SLACK' });
    await using _trigger = await withTrigger('cancel_first_start', FIRST_START_TIMES_OUT);
    await channel.reaches(await channel.report(), 'ACCEPTED');
    expect(await sql(on.url, 'select last_value::int from starts')).toEqual([{ last_value: 2 }]);
    expect(channel.requests).toHaveLength(1);
  });

  it('commits work under its key, before a step forward is noticed', async () => {
    await overrideSetting([on.a, on.b], 'idempotency.claim.lease_seconds', SHORT_LEASE_SECONDS);
    const database = { sql: (text: string, values?: unknown[]) => sql(on.url, text, values) };
    await using desk = await openDesk(database, 'hold');
    await using broken = await openDesk(database, 'hold');
    const ordering = order(on.a, 'byExpression', desk.input);
    const breaking = order(on.a, 'once', broken.input);
    await Promise.all([desk.isRunning(), broken.isRunning()]);
    {
      // Past the lease. A step of an hour could also end the work's idle transaction.
      await using _step = await moveUnnoticed(SHORT_LEASE_SECONDS + 1);
      desk.release();
      broken.release('break');
      expect((await ordering).result).toMatchObject({ __typename: 'Order' });
      await breaking;
    }
    expect([desk.runs(), await desk.committed()]).toEqual([1, 1]);
    expect(await openKeys(on.b, broken.key)).toMatchObject([{ state: 'UNKNOWN' }]);
  });

  it('lets nobody clear the key of running work when it is set forward', async () => {
    await using desk = await openDesk({ sql: (text, values) => sql(on.url, text, values) }, 'hold');
    const ordering = order(on.a, 'once', desk.input);
    await desk.isRunning();
    const [key] = await openKeys(on.b, desk.key);
    await move(HOUR);
    expect(await clearKey(on.b, key.id)).toBe('ConflictError');
    desk.release();
    await ordering;
  });

  it.each([-HOUR, HOUR])(
    'keeps the waits of a transaction that is open through a step of %i s',
    async (step) => {
      await using before = await openChannel(on.a);
      await using over = await openChannel(on.a);
      await using after = await openChannel(on.a);
      const wait = `update notifications_channel
        set next_send_at = clock_timestamp() + make_interval(secs => $2) where name = $1`;
      await using open = await stuckTransaction(on.url, wait, [before.name, 600]);
      await open.query(wait, [over.name, 0]);
      // A later transaction ends first, so the open one is not among the newest.
      await sql(on.url, 'select pg_current_xact_id()');
      await move(step);
      await open.query(wait, [after.name, 600]);
      let isMoved = false;
      const moving = catchUp().finally(() => {
        isMoved = true;
      });
      const waiting = `select from pg_stat_activity
        where query like '%pg_snapshot_xmin%' and pid <> pg_backend_pid()`;
      await until('the step is seen', async () => isMoved || (await sql(on.url, waiting)).length);
      await open.commit();
      await moving;
      const left = await sql(
        on.url,
        `select round(extract(epoch from next_send_at - now()) / 600)::int * 10 as minutes
         from notifications_channel where name = any($1) order by array_position($1, name)`,
        [[before.name, over.name, after.name]],
      );
      expect(left.map(({ minutes }) => minutes)).toEqual([10, 0, 10]);
    },
  );

  it.each([-HOUR, HOUR])("keeps a refund's answer through a step of %i s", async (step) => {
    const gate = Promise.withResolvers<void>();
    const calls: string[] = [];
    const provider = {
      mark: `slow${step}`,
      isOn: async () => true,
      pay: async () => 'https://pay.example',
      query: async ({ id, amount }: Untyped) => ({
        state: 'PAID',
        paymentId: id,
        amount,
        tradeId: id,
      }),
      async queryRefund() {
        calls.push('query');
        return { state: 'OWED', problem: 'It is not made.' };
      },
      async refund() {
        calls.push('refund');
        await gate.promise;
        return { state: 'REFUSED', problem: 'The trade is too old.' };
      },
    };
    for (const { application } of on.servers)
      application.serviceOf(payments).providers.register(provider as Untyped);
    const payment = await open(on.a, { provider: provider.mark, expiresAt: +on.clock.now() + 6e5 });
    await act(on.a, 'ask', payment);
    await act(on.a, 'refund', { paymentId: payment.id, key: 'a', amount: 100 });
    await until('the refund is sent', () => calls.length);
    await move(step);
    await catchUp();
    gate.resolve();
    await reaches(on.a, payment, ({ refunds }) => refunds[0].state === 'REFUSED');
    expect(calls).toEqual(['refund']);
  });

  it('lets nobody settle a refund that is being sent when it is set forward', async () => {
    // Alipay's stand-in has the true time.
    await move(Math.round((Date.now() - on.clock.now().getTime()) / 1000));
    const { payment, refund } = await kept(on.a, alipay);
    alipay.fail(payment.payUrl, 'alipay.trade.refund', 'hang');
    await refund('a', 100);
    const { refunds } = await reaches(on.a, payment, () => alipay.callsAbout(payment.payUrl)[0]);
    await move(HOUR);
    const settled = await mutate(on.b, 'paymentRefundSettle', { id: refunds[0].id, note: 'Paid' });
    expect(settled.message).toContain('is being sent');
  });

  it('keeps a key through a step forward that is longer than its life', async () => {
    await using desk = await openDesk({ sql: (text, values) => sql(on.url, text, values) });
    const { result } = await order(on.a, 'byExpression', desk.input);
    await move(48 * HOUR);
    expect((await order(on.b, 'byExpression', desk.input)).result).toEqual(result);
    expect(desk.runs()).toBe(1);
  });

  it("keeps a carrier's token and an alert's quiet period when it is set forward", async () => {
    const local = tokenCarrier(HOUR);
    // The carrier wants the true time, from which earlier tests have moved the database's clock.
    local.definition.auth.fetch.json.at = Date.now();
    await using carrier = await connect(on.a, local);
    const callAndAlert = async () => {
      expect(await carrier.call()).toMatchObject({ __typename: 'CarrierReply' });
      await timers()[0]!.alert('timer.noisy', 'Trouble with timer.noisy.');
    };
    await callAndAlert();
    await move(2 * HOUR);
    await callAndAlert();
    expect(carrier.sent().filter((path) => path === 'token')).toHaveLength(1);
    expect(await alertsAbout(on.a, 'timer.noisy')).toHaveLength(1);
  });

  it('ends the waits of cards and keys on time after it is set back', async () => {
    await using fleet = await startFleet(on.a);
    await using polled = await sandboxFleet(on.a, 2);
    await using desk = await openDesk({ sql: (text, values) => sql(on.url, text, values) });
    const reported = await newCard(on.a);
    const tell = (action: string) =>
      report(on.a, { iccid: reported.iccid, action, finishedAt: on.clock.now().toISOString() });
    await mutate(on.a, 'carrierSwitchIntervalSet', { carrierId: fleet.carrier.id, seconds: 4 });
    await polled.poll('STATUS', 2);
    await polled.untilCalls(4);
    expect(await tell('STOP')).toMatchObject({ applied: true });
    await switchCard(on.a, 'STOP', { iccid: fleet.iccid });
    await fleet.reaches('SUCCEEDED');
    await order(on.a, 'brief', desk.input);

    await move(-HOUR);
    await switchCard(on.a, 'RESUME', { iccid: fleet.iccid });
    await fleet.reaches('SUCCEEDED', 'SUCCEEDED');
    expect(gapsBetween(fleet.switches().map(({ at }) => at))[0]).toBeGreaterThan(3500);
    const before = polled.sandbox.calls.length;
    const later = (await polled.untilCalls(before + 6)).slice(-4);
    expect(new Set(later.map(({ iccid }) => iccid)).size).toBe(2);
    expect(await tell('RESUME')).toMatchObject({ applied: true });
    await order(on.a, 'brief', desk.input);
    expect(desk.runs()).toBe(2);
  });

  it('stops a card whose new allowance was still to be checked when it was set back', async () => {
    await using fleet = await startFleet(on.a);
    const reading = {
      iccid: fleet.iccid,
      usedBytes: 600,
      measuredAt: on.clock.now().toISOString(),
    };
    await mutate(on.a, 'cardUsageReport', reading);
    {
      await using _ = await moveUnnoticed(-HOUR);
      // As an import leaves it, just before the step.
      const marked = `allowance_bytes = 500, review_at = now() + interval '1 hour'`;
      await sql(on.url, `update stop_resume_card set ${marked} where iccid = $1`, [fleet.iccid]);
    }
    await fleet.reaches('SUCCEEDED');
    expect(fleet.switches()).toMatchObject([{ operation: 'STOP_CARD' }]);
  });

  it('frees the leases of a dead instance, though it was set back while none ran', async () => {
    const env = envOf((await createDatabase(postgresUrl)).url);
    await using doomed = await spawnBallast(env);
    const first = new Client(doomed.url);
    await setDelivery([first], { timeout_seconds: 5, lease_seconds: 15 });
    await setEverywhere([first], 'gateway.call.timeout_seconds', 5);
    await setEverywhere([first], 'stop_resume.confirm.delay_seconds', 1);
    await using channel = await openChannel(first, { respond: hang });
    await using fleet = await startFleet(first);
    fleet.sandbox.configure({ script: [{ kind: 'hang-after' }] });
    await switchCard(first, 'STOP', { iccid: fleet.iccid });
    const id = await channel.report();
    await Promise.all([channel.received(1), until('the stop is sent', () => fleet.sent().length)]);
    await doomed.kill('SIGKILL');

    await move(-HOUR);
    await using next = await startInstance(env);
    channel.admin = next.client;
    await channel.reaches(id, 'UNKNOWN');
    await expect
      .poll(() => historyOf(next.client, fleet.iccid))
      .toMatchObject({ states: ['SUCCEEDED'], records: [{ outcome: 'UNKNOWN' }] });
    const abandoned =
      "select from pgboss.job where name = 'stop-resume.switch' and state = 'active'";
    await expect.poll(() => sql(env.DATABASE_URL, abandoned)).toEqual([]);
    expect([channel.requests.length, fleet.sent().length]).toEqual([1, 1]);
  });
});
