import { afterAll, beforeAll, expect, it } from 'vitest';
import { limiterWindows } from '../../migrations/gateway/0001-limiter-windows.ts';
import { limiterClock } from '../../migrations/gateway/0004-limiter-clock.ts';
import { LIMITER_FUNCTIONS } from '../../migrations/gateway/0007-pace.ts';
import { limiterEntities } from '../../modules/gateway/limiter/entities.ts';
import { PostgresWindows } from '../../modules/gateway/limiter/postgres-store.ts';
import { RedisWindows } from '../../modules/gateway/limiter/redis-store.ts';
import { COLD_START_BLOCK_MS, type WindowStore } from '../../modules/gateway/limiter/store.ts';
import { createLogger } from '../../server/core/logger.ts';
import { Application } from '../../server/host/application.ts';
import { defineModule, query, readConfig } from '../../server/index.ts';
import { RedisUnreachable } from '../../server/public/database.ts';
import {
  createStore,
  describeOnBoth,
  describeOnPostgres,
  describeOnPrivateValkey,
  describeOnValkey,
} from '../support/deployment.ts';
import type { Env } from '../support/process.ts';
import { databaseProxy } from '../support/proxy.ts';
import { until } from '../support/until.ts';
import { startValkey } from '../support/valkey.ts';
import { askOf, concurrentRounds, newClaim, roundOf, START, windowRules } from './window-rules.ts';

const log = createLogger('silent');
const limiter = defineModule({
  name: 'gateway',
  entities: limiterEntities,
  migrations: [
    limiterWindows,
    limiterClock,
    { name: '0007-pace', up: LIMITER_FUNCTIONS, down: [] },
  ],
  create: ({ database, redis }): WindowStore =>
    redis ? new RedisWindows(redis) : new PostgresWindows(database),
});

/** One instance's connection to the store that `env` names. */
async function connect(env: Env) {
  const config = readConfig(env);
  const application = new Application([limiter], log, config);
  const { database, redis } = application;
  if (redis) await redis.open();
  else {
    await database.open(config, application.entities, log);
    await application.migrator.up();
  }
  return {
    database,
    redis,
    store: application.serviceOf(limiter),
    sql: (text: string) => query<Record<string, unknown>>(database.fork(), text),
    [Symbol.asyncDispose]: async () => (redis ? redis.close() : database.store.close()),
  };
}

async function one(store: WindowStore, clock?: number, claim = newClaim(5)) {
  return (await store.decide(roundOf([askOf([claim], 1)]), clock)).decisions[0]!;
}

async function expectColdStartBlock(store: WindowStore, from: number) {
  const asks = [
    askOf([newClaim(5)], 1),
    askOf([newClaim(5, { enforced: false })], 1),
    askOf([newClaim(5)], 1, { exempt: true }),
  ];
  expect((await store.decide(roundOf(asks), from)).decisions).toMatchObject([
    { granted: 0, withinLimits: 0, retryAfterMs: COLD_START_BLOCK_MS },
    { granted: 1, withinLimits: 0, retryAfterMs: 0 },
    { granted: 1, withinLimits: 1, retryAfterMs: 0 },
  ]);
  expect(await one(store, from + COLD_START_BLOCK_MS - 1)).toMatchObject({
    granted: 0,
    retryAfterMs: 1,
  });
  expect(await one(store, from + COLD_START_BLOCK_MS)).toMatchObject({ granted: 1 });
}

describeOnBoth('the limiter store', (kind) => {
  const started = new AsyncDisposableStack();
  let a: Awaited<ReturnType<typeof connect>>;
  let b: typeof a;
  beforeAll(async () => {
    const { env } = started.use(await createStore(kind));
    a = started.use(await connect(env));
    b = kind === 'embedded' ? a : started.use(await connect(env));
  });
  afterAll(() => started.disposeAsync());

  it('grants at once in a new database', async () => {
    expect(await one(a.store)).toMatchObject({ granted: 1 });
  });

  concurrentRounds(() => [a.store, b.store]);
  windowRules(() => a.store);

  it('clears away windows long unused, but none that still holds a slot', async () => {
    const [idle, held] = [newClaim(1), newClaim(1, { holdMs: 7_200_000 })];
    await a.store.decide(roundOf([askOf([idle, held], 1)]), START);
    const rows = (table: string) => a.sql(`select from ${table} where key = '${idle.key}'`);
    const later = START + 3_600_000;
    await until('the idle window is gone', async () => {
      await a.store.decide(
        roundOf(Array.from({ length: 50 }, () => askOf([newClaim(1)], 0))),
        later,
      );
      return (await rows('gateway_limiter_window')).length === 0;
    });
    expect(await rows('gateway_limiter_run')).toEqual([]);
    expect(await one(a.store, later, held)).toMatchObject({ granted: 0 });
  });

  it('refuses for one window after a crash has emptied the unlogged tables', async () => {
    const tables = await a.sql(
      `select relname from pg_class where relpersistence = 'u' and relkind = 'r' and relname like 'gateway_limiter%'`,
    );
    expect(tables).toHaveLength(limiterEntities.length);
    await a.sql(`truncate ${tables.map(({ relname }) => String(relname)).join()}`);
    await expectColdStartBlock(b.store, START);
  });
});

describeOnPostgres('a limiter store that is away', () => {
  it('rejects rounds, and still has its slots afterwards', async () => {
    await using database = await createStore('PostgreSQL');
    await using proxy = await databaseProxy(database.url);
    await using instance = await connect({ DATABASE_URL: proxy.url });
    const claim = newClaim(1);
    await one(instance.store, START, claim);
    proxy.set('refusing');
    await expect(one(instance.store)).rejects.toMatchObject({ code: '08006' });
    proxy.set('open');
    const decision = await until('it is back', () =>
      one(instance.store, START + 1, claim).catch(() => undefined),
    );
    expect(decision).toMatchObject({ granted: 0, retryAfterMs: 999 });
  });
});

describeOnValkey('the limiter store', (url) => {
  const started = new AsyncDisposableStack();
  const stores: WindowStore[] = [];
  beforeAll(async () => {
    for (const _ of 'ab') stores.push(started.use(await connect({ REDIS_URL: url })).store);
    await stores[0]!.open();
  });
  afterAll(() => started.disposeAsync());

  it('grants once it is open', async () => {
    expect(await one(stores[0]!)).toMatchObject({ granted: 1 });
  });

  concurrentRounds(() => stores);
  windowRules(() => stores[0]!);
});

describeOnPrivateValkey('the limiter store', () => {
  it('refuses for one window when it is new, and again after a flush', async () => {
    await using valkey = await startValkey();
    await using instance = await connect({ REDIS_URL: valkey.url });
    await expectColdStartBlock(instance.store, START);
    await valkey.flush();
    await expectColdStartBlock(instance.store, START + 5000);
  });

  it('rejects while it is away, and takes a restart from a snapshot for a loss', async () => {
    await using valkey = await startValkey();
    await using instance = await connect({ REDIS_URL: valkey.url });
    await one(instance.store, START);
    await valkey.command('save');
    await valkey.stop();
    await expect(one(instance.store)).rejects.toThrow(RedisUnreachable);
    await valkey.start();
    await until('it has reconnected', () => instance.redis!.isReachable());
    expect(await valkey.command('exists', 'ballast:gateway:limiter:marker')).toBe(1);
    await expectColdStartBlock(instance.store, START + 5000);
  });

  it('lets a window expire, but not before its slots', async () => {
    await using valkey = await startValkey();
    await using instance = await connect({ REDIS_URL: valkey.url });
    const claim = newClaim(1, { holdMs: 7_200_000 });
    await instance.store.decide(roundOf([askOf([claim], 1, { exempt: true })]));
    await one(instance.store, undefined, { ...claim, holdMs: 1000 });
    expect(
      await valkey.command('pttl', `ballast:gateway:limiter:window:${claim.key}`),
    ).toBeGreaterThan(7_000_000);
  });
});
