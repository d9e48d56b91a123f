import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import { expect, it } from 'vitest';
import WebSocket from 'ws';
import { notifications } from '../../modules/notifications/index.ts';
import { ADMIN_TOKEN, type Client, type Untyped } from '../support/client.ts';
import {
  deploy,
  describeOnBoth,
  describeOnPostgres,
  startInstance,
} from '../support/deployment.ts';
import { Hotel, may } from '../support/hotel.ts';
import { createKey, overrideSetting } from '../support/platform-api.ts';
import { databaseProxy } from '../support/proxy.ts';
import { stuckTransaction } from '../support/stuck.ts';
import { STREAMING, type Stream } from '../support/transports.ts';
import { until } from '../support/until.ts';

const CHANGED = `subscription ($tenantId: ID, $after: String) {
  notificationChanged(tenantId: $tenantId, after: $after) {
    cursor notificationId tenantId state previousState notification { state }
  }
}`;
const STOCK_CHANGED = `subscription ($hotelId: ID, $after: String) {
  stockChanged(hotelId: $hotelId, after: $after) { cursor hotelId nights { date total used } }
}`;
// The default channel has no file, so each report goes through these.
const STATES = ['READY', 'CLAIMED', 'PAUSED_CONFIGURATION'];

const failure = (tenantId: string) =>
  ({
    tenantId,
    tenantName: '租'.repeat(500),
    executionIdentity: randomUUID(),
    outcome: 'FINAL_TECHNICAL_FAILURE',
    subject: 'a subject',
    stage: 'parse',
    reason: 'TIMEOUT',
    recordId: 'r1',
  }) as const;

async function report(client: Client, tenantId: string): Promise<string> {
  const { failureReport } = await client.data(
    `mutation ($input: FailureReportInput!) {
      failureReport(input: $input) { ... on FailureReported { notification { id } } }
    }`,
    { input: failure(tenantId) },
  );
  return failureReport.notification.id;
}

const cursorOf = async (client: Client) => (await client.data('{ eventCursor }')).eventCursor;
const follow = STREAMING['graphql-ws'];
const eventsOf = ({ results }: Stream): Untyped[] =>
  results.map(({ data }) => Object.values(data)[0]);
const take = (stream: Stream, count: number) => stream.at(count - 1).then(() => eventsOf(stream));
const openCount = (client: Client) => client.metric('ballast_subscriptions');

describeOnBoth('the event feed', (kind) => {
  const on = deploy(kind);

  it.for(Object.entries(STREAMING))(
    'gives every change in order, once, and resumes anywhere, over %s',
    async ([, open]) => {
      const tenantId = randomUUID();
      const after = await cursorOf(on.a);
      using live = open(on.b, CHANGED, { tenantId, after });
      const ids = await Promise.all(
        Array.from({ length: 20 }, (_, index) => report(index % 2 ? on.a : on.b, tenantId)),
      );
      const events = await take(live, 60);
      for (const id of ids) {
        const own = events.filter(({ notificationId }) => notificationId === id);
        expect(own.map(({ state }) => state)).toEqual(STATES);
        expect(own.map(({ previousState }) => previousState)).toEqual([null, 'READY', 'CLAIMED']);
      }
      using resumed = open(on.a, CHANGED, { tenantId, after: events[24].cursor });
      const cursors = (list: Untyped[]) => list.map(({ cursor }) => cursor);
      expect(cursors(await take(resumed, 35))).toEqual(cursors(events.slice(25)));
    },
  );

  it('starts from now without a cursor, and reads each event afresh', async () => {
    const tenantId = randomUUID();
    const id = await report(on.a, tenantId);
    const state = `{ notification(tenantId: "${tenantId}", id: "${id}") { state } }`;
    await expect.poll(() => on.a.data(state)).toEqual({ notification: { state: STATES[2] } });
    using live = follow(on.a, CHANGED.replace('{ state }', '{ channel }'), { tenantId });
    await until('it is subscribed', async () => {
      await report(on.a, tenantId);
      return live.results.length > 0;
    });
    expect(eventsOf(live).map(({ notificationId }) => notificationId)).not.toContain(id);

    const own = () => eventsOf(live).filter(({ notificationId }) => notificationId === id);
    const name = randomUUID();
    await on.a.data(`mutation {
      channelCreate(input: { name: "${name}", kind: SLACK, url: "https://127.0.0.1:1", enabled: false }) { __typename }
    }`);
    for (const [round, channel] of ['default', name].entries()) {
      await on.a.data(`mutation {
        notificationRetry(input: { tenantId: "${tenantId}", id: "${id}", channel: "${channel}" }) { __typename }
      }`);
      await expect.poll(() => own().length).toBe(3 * round + 3);
      expect(own().at(-1).notification).toEqual({ channel });
    }
  });

  it("shows a limited key nothing of another tenant's", async () => {
    const [own, foreign] = [randomUUID(), randomUUID()];
    const { client } = await createKey(on.a, 'VIEWER', [own]);
    const after = await cursorOf(client);
    using all = follow(client, CHANGED, { after });
    using asking = follow(client, CHANGED, { tenantId: foreign });
    for (const tenantId of [foreign, own]) await report(on.b, tenantId);
    expect((await take(all, 3)).map(({ tenantId }) => tenantId)).toEqual([own, own, own]);
    expect((await asking.at(0)).errors?.[0]?.extensions.code).toBe('FORBIDDEN');
  });

  it('coalesces stock changes, and ends on the true counts', async () => {
    const after = await cursorOf(on.a);
    const hotel = await Hotel.stocked(on.a, 99, 0);
    for (let count = 0; count < 10; count++) await hotel.deduct();
    await hotel.place('k');
    await cursorOf(on.a);
    using live = follow(on.b, STOCK_CHANGED, { hotelId: hotel.id, after });
    const nights = () => eventsOf(live).flatMap((event) => event.nights);
    await expect.poll(() => nights().at(-1)).toEqual({ date: may(1), total: 99, used: 11 });
    expect(nights()).toContainEqual({ date: may(2), total: 0, used: 0 });
    expect(nights().length).toBeLessThan(10);
    await hotel.releaseHold('k');
    await expect.poll(() => nights().at(-1)).toMatchObject({ used: 10 });
  });

  it('refuses a cursor that is malformed, foreign, or past the retention', async () => {
    const codeFor = async (after: string) => {
      using stream = follow(on.a, CHANGED, { after });
      return (await stream.at(0)).errors?.[0]?.extensions.code;
    };
    const old = await cursorOf(on.a);
    expect(await codeFor('yesterday')).toBe('VALIDATION_FAILED');
    expect(await codeFor('000000000000.0')).toBe('CURSOR_EXPIRED');
    expect(await codeFor(`${old}000`.replace('.', '.1'))).toBe('CURSOR_EXPIRED');
    await Hotel.stocked(on.a, 1);
    await cursorOf(on.a);
    await overrideSetting([on.a], 'platform.events.retention_seconds', 1);
    await expect.poll(() => on.sql('select from platform_event')).toEqual([]);
    expect(await codeFor(old)).toBe('CURSOR_EXPIRED');
    using fresh = follow(on.a, CHANGED, { after: await cursorOf(on.a) });
    await report(on.a, randomUUID());
    expect(await take(fresh, 1)).toContainEqual(expect.objectContaining({ state: 'READY' }));
  });
});

describeOnPostgres('the event feed under stress', () => {
  const on = deploy('PostgreSQL');

  it('neither skips a slow transaction nor waits for it', async () => {
    const tenantId = randomUUID();
    using live = follow(on.b, CHANGED, { tenantId, after: await cursorOf(on.b) });
    const { application } = on.servers[0]!;
    const ids = await application.database.transaction(async (transaction) => {
      const slow = await application
        .serviceOf(notifications)
        .report(failure(tenantId), transaction);
      const quick = await report(on.a, tenantId);
      await take(live, 3);
      return [quick, slow.notification!.id];
    });
    const events = await take(live, 6);
    expect(events.map(({ notificationId }) => notificationId)).toEqual(
      ids.flatMap((id) => [id, id, id]),
    );
  });

  it('catches up from the database on an instance that started later', async () => {
    const tenantId = randomUUID();
    const after = await cursorOf(on.a);
    await Promise.all(Array.from({ length: 200 }, () => report(on.a, tenantId)));
    await using late = await startInstance(on.env);
    using stream = follow(late.client, CHANGED.replace('notification { state }', ''), {
      tenantId,
      after,
    });
    await report(on.b, tenantId);
    const events = await take(stream, 603);
    expect(new Set(events.map((one) => one.notificationId + one.state)).size).toBe(603);
  });

  it('goes on when its LISTEN connection dies silently, and replaces it', async () => {
    await using proxy = await databaseProxy(on.databaseUrl);
    await using behind = await startInstance({ ...on.env, DATABASE_URL: proxy.url });
    const hotel = new Hotel(on.a);
    using live = follow(behind.client, STOCK_CHANGED, { after: await cursorOf(behind.client) });
    await expect.poll(() => proxy.connectionsThatSent('listen ballast').length).toBe(1);
    const [listener] = proxy.connectionsThatSent('listen ballast');
    listener!.silent = true;
    await hotel.set({ total: 7 });
    expect(await take(live, 1)).toMatchObject([{ hotelId: hotel.id }]);
    await expect.poll(() => proxy.connectionsThatSent('listen ballast').length).toBe(2);
  });

  async function subscribeRaw(query: string) {
    const socket = new WebSocket(
      `${on.a.url.replace('http', 'ws')}/graphql`,
      'graphql-transport-ws',
    );
    await once(socket, 'open');
    const send = (message: object) => socket.send(JSON.stringify(message));
    send({ type: 'connection_init', payload: { authorization: `Bearer ${ADMIN_TOKEN}` } });
    await once(socket, 'message');
    send({ type: 'subscribe', id: '1', payload: { query } });
    return socket;
  }

  function subscribeSse(query: string) {
    const headers = {
      accept: 'text/event-stream',
      authorization: `Bearer ${ADMIN_TOKEN}`,
      'content-type': 'application/json',
    };
    // With a listener that reads nothing, the response is not drained.
    const sent = request(`${on.a.url}/graphql`, { method: 'POST', headers }, () => {});
    return sent.on('error', () => {}).end(JSON.stringify({ query }));
  }

  it('forgets a client that closes while it is subscribing', async () => {
    await expect.poll(() => openCount(on.a)).toBe(0);
    await using stuck = await stuckTransaction(on.databaseUrl, 'lock table platform_event_feed');
    const [socket, sse] = [await subscribeRaw(CHANGED), subscribeSse(CHANGED)];
    await expect.poll(() => openCount(on.a)).toBe(2);
    socket.terminate();
    sse.destroy();
    await expect.poll(() => on.a.metric('ballast_websockets')).toBe(0);
    await stuck.end();
    await expect.poll(() => openCount(on.a)).toBe(0);
  });

  it('drops a client that stops reading, and serves the others', async () => {
    await overrideSetting([on.a], 'platform.limits.stalled_subscriber_seconds', 1);
    const tenantId = randomUUID();
    const after = await cursorOf(on.a);
    const copies = Array.from({ length: 300 }, (_, index) => `c${index}: content`).join(' ');
    const bulky = `subscription {
      notificationChanged(tenantId: "${tenantId}", after: "${after}") { notification { ${copies} } }
    }`;
    const [socket, sse] = [await subscribeRaw(bulky), subscribeSse(bulky)];
    socket.pause();
    using reader = follow(on.a, CHANGED, { tenantId, after });
    await expect.poll(() => openCount(on.a)).toBe(3);
    await Promise.all(Array.from({ length: 30 }, () => report(on.b, tenantId)));
    expect(await take(reader, 90)).toHaveLength(90);
    await expect.poll(() => openCount(on.a)).toBe(1);
    await expect.poll(() => on.a.metric('ballast_websockets')).toBe(1);
    socket.terminate();
    sse.destroy();
  });
});
