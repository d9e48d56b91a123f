import { expect, it } from 'vitest';
import { idempotency } from '../../modules/idempotency/index.ts';
import { defineModule } from '../../server/index.ts';
import { mutate } from '../support/carrier.ts';
import type { Client } from '../support/client.ts';
import { describeOnPostgres } from '../support/deployment.ts';
import { findings } from '../support/doctor.ts';
import { startFleet, switchCard } from '../support/fleet.ts';
import { Hotel } from '../support/hotel.ts';
import { openChannel } from '../support/outbox.ts';
import {
  outsideCalls,
  pauseOutsideCalls,
  resumeOutsideCalls,
} from '../support/outside-calls-api.ts';
import { setEverywhere } from '../support/platform-api.ts';
import { sql } from '../support/postgres.ts';
import { runBallast, spawnBallast } from '../support/process.ts';
import { startCluster } from '../support/replication.ts';
import { STREAMING } from '../support/transports.ts';
import { until } from '../support/until.ts';

const STOCK_CHANGED = 'subscription ($after: String) { stockChanged(after: $after) { cursor } }';
const PAUSED = { paused: true, cause: 'FAILOVER' };

const cursorOf = async (client: Client) => (await client.data('{ eventCursor }')).eventCursor;
const stateOf = (client: Client) => outsideCalls(client).catch(() => undefined);
const codeOf = async (
  stream: { at(index: number): Promise<{ errors?: { extensions: object }[] }> },
  index: number,
) => (await stream.at(index)).errors?.[0]?.extensions;

async function openAlertChannel(...admins: Client[]) {
  const channel = await openChannel(admins[0]!);
  await setEverywhere(admins, 'notifications.routing.alert_channel', channel.name);
  return channel;
}

describeOnPostgres('a failover', () => {
  it.each(['a job', 'an idempotent job'])(
    'runs %s again that was under way, as what it had written may be lost',
    async (kind) => {
      const [started, cut, written, promoted] = Array.from({ length: 4 }, () =>
        Promise.withResolvers<void>(),
      );
      const chores = defineModule({
        name: 'chores',
        requires: { idempotency },
        create: (context) => ({ context }),
        jobs({ context }) {
          const name = 'chores.write';
          async function run() {
            started!.resolve();
            await cut!.promise;
            await context.database.transaction((one) =>
              one.query('insert into chore default values'),
            );
            written!.resolve();
            await promoted!.promise;
          }
          if (kind === 'a job') return [{ name, run }];
          const once = {
            name,
            key: () => 'chore',
            expirySeconds: 3600,
            commitsItself: 'repeatable',
          } as const;
          return [context.deps.idempotency.consumer(once, run)];
        },
      });
      await using cluster = await startCluster();
      await sql(cluster.primary.url, 'create table chore ()');
      const server = await cluster.startInstance([idempotency, chores]);
      const { database, jobs } = server.application.serviceOf(chores).context;
      await database.transaction((transaction) => jobs.enqueue(transaction, 'chores.write', {}));
      await started!.promise;
      await cluster.stopReplicating();
      cut!.resolve();
      await written!.promise;
      await cluster.failOver();
      expect(await sql(cluster.replica.url, 'select from chore')).toEqual([]);
      promoted!.resolve();
      await expect.poll(() => sql(cluster.replica.url, 'select from chore')).toHaveLength(1);
    },
  );

  it('that loses commits pauses outside calls before anything is sent again, and only its alert leaves', async () => {
    await using cluster = await startCluster();
    const [a, b] = [await cluster.startInstance(), await cluster.startInstance()];
    await using channel = await openAlertChannel(a.client, b.client);
    await using fleet = await startFleet(a.client);
    const card = { iccid: fleet.iccid };

    // The replica knows of ten messages and a stop that wait, and never hears that they went out.
    await pauseOutsideCalls([a, b]);
    await channel.reportMany(10);
    await switchCard(a.client, 'STOP', card);
    await cluster.stopReplicating();
    await resumeOutsideCalls(a.client);
    await channel.allReach(10, 'ACCEPTED');
    await fleet.reaches('SUCCEEDED');
    await switchCard(a.client, 'RESUME', { ...card, source: 'MANUAL' });
    await fleet.reaches('SUCCEEDED', 'SUCCEEDED');
    await cluster.failOver('update platform_outside_calls set paused_at = null, cause = null');

    await channel.received(11);
    expect(channel.requests[10]!.body).toContain('ballast outside-calls resume');
    for (const { client } of [a, b]) {
      await expect.poll(() => stateOf(client)).toMatchObject(PAUSED);
      await expect.poll(() => client.metric('ballast_outside_calls_paused')).toBe(1);
    }
    await expect.poll(() => channel.counts()).toEqual({ READY: 10, ACCEPTED: 1 });
    expect([channel.requests.length, fleet.sent()]).toEqual([11, ['STOP_CARD', 'START_CARD']]);

    await resumeOutsideCalls(b.client);
    await channel.allReach(11, 'ACCEPTED');
    const pauses = `select actor from platform_audit_event where after ->> 'cause' = 'FAILOVER'`;
    expect(await sql(cluster.replica.url, pauses)).toEqual([{ actor: 'ballast' }]);
  });

  it('that loses commits ends old cursors for good, tells subscribers, and reloads caches', async () => {
    await using cluster = await startCluster();
    const [a, b] = [await cluster.startInstance(), await cluster.startInstance()];
    await using fleet = await startFleet(a.client);
    const hotel = await Hotel.stocked(a.client, 1000);
    await mutate(a.client, 'carrierUpdate', { id: fleet.carrier.id, enabled: false });
    const before = await cursorOf(a.client);
    await cluster.stopReplicating();
    await mutate(a.client, 'carrierUpdate', { id: fleet.carrier.id, enabled: true });
    await until(
      'the carrier is on',
      async () => (await fleet.carrier.via(b.client).call()).__typename === 'CarrierReply',
    );
    using live = STREAMING['graphql-ws'](b.client, STOCK_CHANGED, { after: before });
    for (let count = 0; count < 5; count++) await hotel.deduct().then(() => live.at(count));
    const lost = (await live.at(4)).data.stockChanged.cursor;
    await cluster.failOver();

    expect(await codeOf(live, 5)).toMatchObject({ code: 'CURSOR_EXPIRED' });
    await expect.poll(() => stateOf(a.client)).toMatchObject(PAUSED);
    // The feed grows past the positions that were lost.
    for (let count = 0; count < 20; count++) await hotel.deduct();
    for (const after of [before, lost]) {
      using resumed = STREAMING['graphql-ws'](a.client, STOCK_CHANGED, { after });
      expect(await codeOf(resumed, 0)).toMatchObject({ code: 'CURSOR_EXPIRED' });
    }
    await resumeOutsideCalls(b.client);
    expect(await fleet.carrier.via(b.client).call()).toMatchObject({
      message: expect.stringMatching(/off|disabled/),
    });
  });

  it('gives a retryable error to a request whose first commit was lost under it', async () => {
    await using cluster = await startCluster();
    const { client } = await cluster.startInstance();
    await using fleet = await startFleet(client);
    const stop = { iccid: fleet.iccid, requestId: 'stop', source: 'MANUAL' } as const;
    fleet.sandbox.configure({ latencyMs: 3000 });
    await cluster.stopReplicating();
    const failure = switchCard(client, 'STOP', stop).catch((error: unknown) => error);
    await until('the stop has left', () => fleet.sent().length > 0);
    await cluster.failOver();
    expect(await failure).toMatchObject({ code: 'UNAVAILABLE', retryable: true });
    expect(await switchCard(client, 'STOP', stop)).toMatchObject({ state: 'QUEUED' });
  });

  it('that loses nothing pauses nothing, and cursors and subscribers go on', async () => {
    await using cluster = await startCluster();
    const [a, b] = [await cluster.startInstance(), await cluster.startInstance()];
    await using channel = await openAlertChannel(a.client, b.client);
    const hotel = await Hotel.stocked(a.client, 100_000);
    using live = STREAMING['graphql-ws'](b.client, STOCK_CHANGED, {
      after: await cursorOf(a.client),
    });
    let isBusy = true;
    const load = [a, b].map(async ({ client }) => {
      while (isBusy)
        await hotel
          .via(client)
          .deduct()
          .catch(() => {});
    });
    await live.at(3);
    await cluster.switchOver();
    await until('a report is taken', () => channel.report().catch(() => undefined));
    await channel.received(1);
    await live.at(live.results.length + 3);
    isBusy = false;
    await Promise.all(load);

    expect(live.results.flatMap(({ errors }) => errors ?? [])).toEqual([]);
    expect(await outsideCalls(b.client)).toMatchObject({ paused: false });
    expect(channel.requests[0]!.body).not.toContain('paused');
    const late = await cluster.startInstance();
    expect(await outsideCalls(late.client)).toMatchObject({ paused: false });
    await runBallast(['mark-restored'], cluster.env);
    await expect.poll(() => stateOf(a.client)).toMatchObject({ cause: 'MARKED_RESTORED' });
  });

  it('pauses if an instance that was alive never answers, and sends nothing meanwhile', async () => {
    await using cluster = await startCluster();
    const { client } = await cluster.startInstance();
    await using channel = await openAlertChannel(client);
    await using other = await spawnBallast(cluster.env);
    await other.kill('SIGKILL');
    await cluster.switchOver();
    const id = await until('a report is taken', () => channel.report().catch(() => undefined));
    await channel.received(1);
    expect(channel.requests.map(({ body }) => body.includes('paused'))).toEqual([true]);
    expect(await channel.read(id)).toMatchObject({ state: 'READY', attemptCount: 0 });
    expect(await outsideCalls(client)).toMatchObject(PAUSED);
  });
});

describeOnPostgres('a recovery to an earlier time', () => {
  it.each(['ran', 'was stopped'])(
    'has paused outside calls by the time that a new instance is ready, if the old one %s then',
    async (state) => {
      await using cluster = await startCluster();
      const old = await cluster.startInstance();
      await using channel = await openAlertChannel(old.client);
      if (state === 'was stopped') await old.stop();
      await cluster.stopReplicating();
      await old.stop();
      await cluster.failOver();
      expect(await findings(cluster.env)).toMatch(/warning outside calls: .*new timeline/);

      const { client } = await cluster.startInstance();
      expect(await outsideCalls(client)).toMatchObject(PAUSED);
      await channel.received(1);
      await resumeOutsideCalls(client);
      const next = await cluster.startInstance();
      expect(await outsideCalls(next.client)).toMatchObject({ paused: false });
    },
  );

  it('is noticed by a running instance even on the same timeline, as from a disk snapshot', async () => {
    await using cluster = await startCluster();
    const { client } = await cluster.startInstance();
    await cluster.stopReplicating();
    const beats = async (url: string) =>
      (await sql(url, 'select beat from platform_instance'))[0].beat;
    await until(
      'a heartbeat is lost',
      async () => (await beats(cluster.primary.url)) > (await beats(cluster.replica.url)),
    );
    await cluster.replica.restartAsPrimary();
    cluster.proxy.routeTo(cluster.replica.url);
    await cluster.primary.stop();
    await expect.poll(() => stateOf(client)).toMatchObject(PAUSED);
  });
});
