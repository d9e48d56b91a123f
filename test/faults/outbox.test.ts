import { expect, it } from 'vitest';
import { Client } from '../support/client.ts';
import { createStore, describeOnPostgres, startInstance } from '../support/deployment.ts';
import {
  hang,
  holding,
  inTurn,
  type Kind,
  openChannel,
  recordIdOf,
  setDelivery,
} from '../support/outbox.ts';
import { sql } from '../support/postgres.ts';
import { spawnBallast } from '../support/process.ts';
import { databaseProxy } from '../support/proxy.ts';
import { answer } from '../support/receiver.ts';
import { stuckTransaction, watch } from '../support/stuck.ts';
import { until } from '../support/until.ts';

const ACCEPTED_WEBHOOKS = 'ballast_notifications_sends_total{kind="WEBHOOK",outcome="ACCEPTED"}';
const SHORT_LEASE = { timeout_seconds: 2, lease_seconds: 3 };
// Only a channel with a rate commits a claim before its start.
const PACED = { kind: 'SLACK' } as const;
const CLAIMS_WAIT_TO_COMMIT = `
  create function wait_for_test() returns trigger language plpgsql
    as 'begin perform pg_advisory_xact_lock(1); return null; end';
  create constraint trigger wait_for_test after update on notifications_notification
    initially deferred for each row when (new.state = 'CLAIMED') execute function wait_for_test()`;
const WAITS_FOR_ROW = `
  select from pg_stat_activity where datname = current_database() and wait_event = 'transactionid'`;

/** A process alone on its database, so that whatever is claimed is claimed by it. */
async function startWorker(settings: Record<string, number> = SHORT_LEASE) {
  const started = new AsyncDisposableStack();
  const store = started.use(await createStore('PostgreSQL'));
  const server = started.use(await spawnBallast(store.env));
  const admin = new Client(server.url);
  await setDelivery([admin], { poll_seconds: 3600, ...settings });
  const holds = (what: string, text: string) =>
    until(what, async () => (await sql(store.url, text)).length > 0);
  return {
    ...server,
    admin,
    databaseUrl: store.url,
    signal: (signal: NodeJS.Signals) => void server.kill(signal),
    /** Another instance on the same database. */
    startPeer: async () => started.use(await startInstance(store.env)).client,
    /** Stops a worker at the commit of a claim, before it has begun any start. */
    async blockClaims() {
      await sql(store.url, CLAIMS_WAIT_TO_COMMIT);
      return stuckTransaction(store.url, 'select pg_advisory_xact_lock(1)');
    },
    /** Starting a send writes an attempt, so this stops a worker between its claim and its start. */
    blockStarts: () =>
      stuckTransaction(store.url, 'lock table notifications_attempt in exclusive mode'),
    waitsFor: (lock: string, statement: string) =>
      holds(
        `"${statement}" waits`,
        `select from pg_stat_activity where datname = current_database()
         and wait_event = '${lock}' and query like '${statement}%'`,
      ),
    leaseHasPassed: (seconds: number) =>
      holds(
        'the lease has passed',
        `select from pg_stat_activity where datname = current_database()
         and state = 'idle in transaction' and state_change < now() - interval '${seconds} s'`,
      ),
    [Symbol.asyncDispose]: () => started.disposeAsync(),
  };
}

describeOnPostgres('a sender that dies, stalls or stops', () => {
  it.concurrent('leaves UNKNOWN what it was sending at kill -9, and loses no claim', async () => {
    await using worker = await startWorker();
    await using sending = await openChannel(worker.admin, { respond: inTurn(hang, answer(200)) });
    await using claimed = await openChannel(worker.admin, PACED);
    const sendingId = await sending.report();
    await sending.received(1);
    await using block = await worker.blockStarts();
    const claimedId = await claimed.report();
    await worker.waitsFor('relation', 'with started');
    await worker.kill('SIGKILL');
    await block.end();

    const peer = await worker.startPeer();
    sending.admin = peer;
    claimed.admin = peer;
    expect(await claimed.reaches(claimedId, 'ACCEPTED')).toMatchObject({ attemptCount: 1 });
    expect(await sending.reaches(sendingId, 'UNKNOWN')).toMatchObject({
      dueAt: null,
      attempts: [{ outcome: 'UNKNOWN', finishedAt: null }],
    });
    expect([sending.requests.length, claimed.requests.length]).toEqual([1, 1]);
  });

  it.concurrent('changes no state after a stall while sending, and keeps its result', async () => {
    await using worker = await startWorker();
    await using channel = await openChannel(worker.admin, {
      respond(response) {
        worker.signal('SIGSTOP');
        response.end();
      },
    });
    // The stall may come before the reply to this.
    const reported = channel.report();
    await channel.received(1);
    const id = channel.requests[0]!.headers['webhook-id'] as string;
    channel.admin = await worker.startPeer();
    const { updatedAt } = await channel.reaches(id, 'UNKNOWN');
    worker.signal('SIGCONT');
    await reported;
    expect(await channel.hasFirstResult(id)).toMatchObject({
      state: 'UNKNOWN',
      updatedAt,
      attempts: [{ late: true, outcome: 'ACCEPTED', httpStatus: 200 }],
    });
    expect(channel.requests).toHaveLength(1);
  });

  it.concurrent('starts nothing with a claim that another has taken over', async () => {
    await using worker = await startWorker();
    await using channel = await openChannel(worker.admin, PACED);
    await using block = await worker.blockClaims();
    const id = await channel.report();
    await worker.waitsFor('advisory', 'commit');
    worker.signal('SIGSTOP');
    await block.end();
    channel.admin = await worker.startPeer();
    await channel.reaches(id, 'ACCEPTED');
    worker.signal('SIGCONT');
    await worker.kill('SIGTERM');
    expect(await channel.read(id)).toMatchObject({ state: 'ACCEPTED', attemptCount: 1 });
    expect(channel.requests).toHaveLength(1);
  });

  it.concurrent('hides nothing that it is pausing from a retry after the channel is on', async () => {
    await using worker = await startWorker({});
    await using channel = await openChannel(worker.admin, { enabled: false });
    await using block = await worker.blockClaims();
    const id = await channel.report();
    await worker.waitsFor('advisory', 'commit');
    const retry = watch(channel.update({ enabled: true }).then(() => channel.retryAll()));
    await until(
      'the operator is done, or waits for the pause',
      async () => retry.settled || (await sql(worker.databaseUrl, WAITS_FOR_ROW)).length > 0,
    );
    await block.end();
    expect(await retry.promise).toBe(1);
    expect(await channel.reaches(id, 'ACCEPTED')).toMatchObject({ attemptCount: 1 });
  });

  it.concurrent('puts nothing in doubt by a stall in the middle of a start', async () => {
    await using worker = await startWorker();
    await using paced = await openChannel(worker.admin, PACED);
    await using unpaced = await openChannel(worker.admin);
    await using block = await worker.blockStarts();
    const ids = await Promise.all([paced.report(), unpaced.report()]);
    await worker.waitsFor('relation', 'with started');
    await worker.waitsFor('relation', 'with recursive');
    worker.signal('SIGSTOP');
    await block.end();
    await worker.leaseHasPassed(SHORT_LEASE.lease_seconds);
    worker.signal('SIGCONT');
    for (const [index, channel] of [paced, unpaced].entries()) {
      const notification = await channel.hasFirstResult(ids[index]!);
      expect(notification).toMatchObject({ state: 'ACCEPTED', attemptCount: 1 });
      expect(channel.requests).toHaveLength(1);
    }
  });

  it.concurrent('finishes on SIGTERM the sends under way, and starts no others', async () => {
    await using worker = await startWorker({ max_in_flight: 2 });
    const { respond, release } = holding();
    await using channel = await openChannel(worker.admin, { respond });
    await channel.reportMany(3);
    await channel.received(2);
    const exited = worker.kill('SIGTERM');
    await worker.printed(/"stopping"/);
    release();
    expect(await exited).toMatchObject({ code: 0 });
    expect(
      await sql(worker.databaseUrl, 'select state from notifications_notification order by state'),
    ).toEqual([{ state: 'ACCEPTED' }, { state: 'ACCEPTED' }, { state: 'READY' }]);
    expect(channel.requests).toHaveLength(2);
  });

  it.concurrent('records an answer and an alert that came while the database was away', async () => {
    await using store = await createStore('PostgreSQL');
    await using proxy = await databaseProxy(store.url);
    await using server = await startInstance({ ...store.env, DATABASE_URL: proxy.url });
    const { respond, release } = holding();
    await using channel = await openChannel(server.client, { respond });
    const id = await channel.report();
    await channel.received(1);
    proxy.set('refusing');
    release();
    await until('the answer has come', () => server.client.metric(ACCEPTED_WEBHOOKS));
    await server.application.alerts.raise({ module: 'shop', key: 'shop.down', message: 'Help.' });
    proxy.set('open');
    await until('the database is back', () => channel.read(id).catch(() => undefined));
    expect(await channel.reaches(id, 'ACCEPTED')).toMatchObject({ attempts: [{ late: false }] });
    const alerts = `select from notifications_notification where execution_identity = 'shop.down'`;
    await until('the alert is queued', async () => (await sql(store.url, alerts)).length === 1);
    expect(channel.requests).toHaveLength(1);
  });
});

describeOnPostgres('a backlog', () => {
  it('of 5,000 on all six kinds is drained by two instances, with none sent twice', async () => {
    const backlog = { WEBHOOK: 2497, RELAY: 2497, WECOM: 1, DINGTALK: 1, FEISHU: 2, SLACK: 2 };
    await using started = new AsyncDisposableStack();
    const store = started.use(await createStore('PostgreSQL'));
    const a = started.use(await startInstance(store.env)).client;
    const b = started.use(await startInstance(store.env)).client;
    const channels = [];
    for (const [kind, count] of Object.entries(backlog) as [Kind, number][]) {
      const channel = started.use(await openChannel(a, { kind, enabled: false }));
      await channel.reportMany(count, [a, b]);
      await channel.update({ enabled: true });
      channels.push({ ...channel, count });
    }
    await Promise.all(channels.map((channel) => channel.retryAll()));
    for (const { count, requests, received, allReach } of channels) {
      await received(count);
      await allReach(count, 'ACCEPTED');
      expect([requests.length, new Set(requests.map(recordIdOf)).size]).toEqual([count, count]);
    }
    for (const instance of [a, b])
      expect(await instance.metric(ACCEPTED_WEBHOOKS)).toBeGreaterThan(0);
  });
});
