import { join } from 'node:path';
import { it } from 'vitest';
import { clearKey, clockPasses, openDesk, openKeys, order } from '../idempotency/orders-api.ts';
import { type OrderMutation, withOrders } from '../idempotency/orders-module.ts';
import { Client } from '../support/client.ts';
import { createStore, describeOnPostgres, startInstance } from '../support/deployment.ts';
import { auditEvents, resetSetting, setEverywhere } from '../support/platform-api.ts';
import { sql } from '../support/postgres.ts';
import { cleanEnv, startProgram } from '../support/process.ts';
import { databaseProxy } from '../support/proxy.ts';
import { until } from '../support/until.ts';

const MAIN = join(import.meta.dirname, '../idempotency/orders-main.ts');
const LEASE = 'idempotency.claim.lease_seconds';
const PLACED = { result: { __typename: 'Order' } };

/** An instance on a database of its own. */
async function startSite() {
  const started = new AsyncDisposableStack();
  const store = started.use(await createStore('PostgreSQL'));
  const proxy = started.use(await databaseProxy(store.url));
  const env = { ...store.env, DATABASE_URL: proxy.url };
  const { client } = started.use(await startInstance(env, withOrders));
  const on = { sql: (text: string, values?: unknown[]) => sql(store.url, text, values) };
  return {
    ...on,
    client,
    proxy,
    async spawnWorker() {
      const worker = started.use(
        startProgram(process.execPath, [MAIN, 'serve'], {
          env: cleanEnv({ ...store.env, PORT: '0' }),
        }),
      );
      const [, url] = await worker.printed(/ready at (\S+)\/graphql/);
      return { ...worker, client: new Client(url!) };
    },
    /** Starts work that waits to be released. The plain mutations get the header. */
    async hold(worker: Client, mutation: OrderMutation) {
      const desk = started.use(await openDesk(on, 'hold'));
      const key = mutation.startsWith('plain') ? desk.key : undefined;
      const first = order(worker, mutation, desk.input, key).catch(() => undefined);
      await desk.isRunning();
      return { ...desk, first, repeat: () => order(client, mutation, desk.input, key) };
    },
    leasesRunOut: () =>
      until('every lease has run out', async () => {
        const leased = 'select from idempotency_claim where lease_ends_at > clock_timestamp()';
        return (await on.sql(leased)).length === 0;
      }),
    [Symbol.asyncDispose]: () => started.disposeAsync(),
  };
}

/** Signals a process that is in the middle of work of every crash rule, and outwaits its leases. */
async function interrupt(site: Awaited<ReturnType<typeof startSite>>, signal: NodeJS.Signals) {
  await setEverywhere([site.client], LEASE, 2);
  const worker = await site.spawnWorker();
  const hold = (...names: OrderMutation[]) =>
    Promise.all(names.map((name) => site.hold(worker.client, name)));
  const inTransaction = await hold('plain', 'byExpression');
  const once = await hold('plainOnce', 'once');
  const repeatable = await hold('plainRepeatable', 'repeatable');
  void worker.kill(signal);
  await site.leasesRunOut();
  await resetSetting(site.client, LEASE);
  return { worker, inTransaction, once, repeatable };
}

describeOnPostgres('idempotent work that is interrupted', () => {
  it.concurrent('follows its crash rule after kill -9', async ({ expect }) => {
    await using site = await startSite();
    const { inTransaction, once, repeatable } = await interrupt(site, 'SIGKILL');
    for (const work of [...inTransaction, ...repeatable]) {
      const second = await work.repeat();
      expect(second).toMatchObject(PLACED);
      expect((await work.repeat()).body).toEqual(second.body);
      expect(work.runs()).toBe(2);
    }
    for (const work of inTransaction) expect(await work.committed()).toBe(1);

    for (const work of once) {
      expect([(await work.repeat()).code, work.runs()]).toEqual(['OUTCOME_UNKNOWN', 1]);
      const [unknown] = await openKeys(site.client, work.key);
      expect(unknown.state).toBe('UNKNOWN');
      expect(await clearKey(site.client, unknown.id)).toBe('IdempotencyKey');
      expect(await auditEvents(site.client, { target: unknown.id })).toHaveLength(1);
      expect(await work.repeat()).toMatchObject(PLACED);
    }
  });

  it.concurrent('follows its crash rule after a pause past its lease', async ({ expect }) => {
    await using site = await startSite();
    const { worker, inTransaction, once, repeatable } = await interrupt(site, 'SIGSTOP');
    // One is taken over during the pause. The other is not, and must not commit either.
    const taken = [inTransaction[0]!, ...repeatable];
    const answers = await Promise.all(taken.map((work) => work.repeat()));
    expect(answers).toMatchObject(taken.map(() => PLACED));
    for (const work of once) expect((await work.repeat()).code).toBe('OUTCOME_UNKNOWN');

    void worker.kill('SIGCONT');
    for (const work of [...inTransaction, ...once, ...repeatable]) work.release();
    for (const work of inTransaction) {
      expect((await work.first)?.code).toBe('UNAVAILABLE');
      expect(await work.repeat()).toMatchObject(PLACED);
      expect(await work.committed()).toBe(1);
    }
    for (const [index, work] of taken.entries()) {
      await work.first;
      expect((await work.repeat()).body).toEqual(answers[index]!.body);
    }
    // A late result ends the doubt.
    for (const work of once) {
      const late = await work.first;
      expect([(await work.repeat()).body, work.runs()]).toEqual([late?.body, 1]);
    }
  });

  it.concurrent('is replayed after a commit whose answer was lost', async ({ expect }) => {
    await using site = await startSite();
    for (const mutation of ['plain', 'byExpression'] as const) {
      const work = await site.hold(site.client, mutation);
      site.proxy.loseCommitAnswerOf('sealed_result = ');
      work.release();
      expect((await work.first)?.code).toBe('UNAVAILABLE');
      expect(await work.repeat()).toMatchObject(PLACED);
      expect([work.runs(), await work.committed()]).toEqual([1, 1]);
    }
  });

  it.concurrent('renews the lease of long work, until it counts as hung', async ({ expect }) => {
    await using site = await startSite();
    await setEverywhere([site.client], LEASE, 3);
    await setEverywhere([site.client], 'idempotency.header.expiry_seconds', 3600);
    const long = await site.hold(site.client, 'plain');
    const hung = await site.hold(site.client, 'plain');
    const hungOnce = await site.hold(site.client, 'plainOnce');
    const [first] = await site.sql('select max(lease_ends_at) as ends from idempotency_claim');
    await clockPasses(site, first.ends);
    for (const work of [long, hung, hungOnce]) expect((await work.repeat()).status).toBe(409);
    long.release();
    expect(await long.first).toMatchObject(PLACED);

    await setEverywhere([site.client], 'idempotency.claim.max_run_seconds', 1);
    await site.leasesRunOut();
    await resetSetting(site.client, LEASE);
    expect(await hung.repeat()).toMatchObject(PLACED);
    expect((await hungOnce.repeat()).code).toBe('OUTCOME_UNKNOWN');
    // However long the work took, the doubt lasts for the whole expiry.
    expect(
      await site.sql(
        `select round(extract(epoch from expires_at - lease_ends_at))::int as seconds
         from idempotency_claim where label = $1`,
        [hungOnce.key],
      ),
    ).toEqual([{ seconds: 3600 }]);
    hung.release();
    expect([(await hung.first)?.code, await hung.committed()]).toEqual(['UNAVAILABLE', 1]);
  });
});
