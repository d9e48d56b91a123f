import { randomUUID } from 'node:crypto';
import { createClient } from 'graphql-ws';
import { afterAll, describe, expect, it } from 'vitest';
import { WebSocket } from 'ws';
import { bundledModules } from '../../modules/index.ts';
import { useAlipay } from '../support/alipay.ts';
import { mutate } from '../support/carrier.ts';
import { KIND, newTrace, startCollector } from '../support/collector.ts';
import { anyDatabase, deploy, describeOnBoth } from '../support/deployment.ts';
import { startFleet, switchCard } from '../support/fleet.ts';
import { Hotel, may } from '../support/hotel.ts';
import { ADDRESSES, LOGIN, startMailServer } from '../support/mail-server.ts';
import { openChannel } from '../support/outbox.ts';
import { setEverywhere } from '../support/platform-api.ts';
import { registerPassenger, Train } from '../support/railway.ts';
import { answer, startReceiver } from '../support/receiver.ts';
import { lockNight, stuckTransaction } from '../support/stuck.ts';
import { STREAMING, TRANSPORTS } from '../support/transports.ts';
import { until } from '../support/until.ts';
import { errands } from './errands-module.ts';
import { TracedClient } from './traced-client.ts';

const PAGE = 'https://app.example';
const collector = await startCollector();
afterAll(() => collector[Symbol.asyncDispose]());
const VARIABLES = {
  ...collector.variables,
  // Only what a test asks for.
  OTEL_TRACES_SAMPLER: 'parentbased_always_off',
  BALLAST_CORS_ORIGINS: PAGE,
};
const everything = () => Buffer.concat(collector.requests.map(({ body }) => body)).toString();

describeOnBoth('tracing', (kind) => {
  const site = deploy(kind, [...bundledModules, errands], VARIABLES);

  describe('a request', () => {
    it("continues the caller's trace, with its operation, root fields and SQL", async () => {
      const client = new TracedClient(site.a);
      const query = 'query Overview { settings { key } apiKeys(first: 7) { nodes { id } } }';
      const response = await client.post('/graphql', { query }, { tracestate: 'vendor=a' });
      const { root, named, childrenOf } = await collector.traceOf(client.trace);
      expect(root).toMatchObject({
        traceId: client.trace.traceId,
        traceState: 'vendor=a',
        name: 'query Overview',
        kind: KIND.SERVER,
        failed: false,
        resource: { 'service.name': 'ballast' },
        attributes: {
          'graphql.operation.type': 'query',
          'graphql.operation.name': 'Overview',
          'http.response.status_code': 200,
          'ballast.request_id': response.headers.get('x-request-id'),
        },
      });
      expect(childrenOf(root).map(({ name }) => name)).toEqual(
        expect.arrayContaining(['Query.settings', 'Query.apiKeys']),
      );
      expect(named('SELECT platform_api_key')).toMatchObject({
        kind: KIND.CLIENT,
        parentSpanId: named('Query.apiKeys')!.spanId,
        attributes: { 'db.query.text': expect.stringMatching(/^select .* limit \?$/) },
      });
    });

    it.for(Object.keys(TRANSPORTS))('is traced over %s', async (transport) => {
      const client = new TracedClient(site.a);
      const { traceparent } = client.trace;
      await TRANSPORTS[transport]!(client, 'query Keys { settings { key } }', {}, { traceparent });
      const { names } = await collector.traceOf(client.trace);
      expect(names).toEqual(expect.arrayContaining(['query Keys', 'Query.settings']));
    });

    it.for(Object.entries(STREAMING))(
      'that subscribes over %s is exported once it is open',
      async ([, open]) => {
        const client = new TracedClient(site.a);
        const document = 'subscription Watch { notificationChanged { state } }';
        using stream = open(client, document, {}, { traceparent: client.trace.traceparent });
        const { names } = await collector.traceOf(client.trace);
        expect(names).toEqual(
          expect.arrayContaining(['subscription Watch', 'Subscription.notificationChanged']),
        );
        expect(stream.ended).toBe(false);
      },
    );

    it("over a socket takes its own traceparent, else the connection's, else the handshake's", async () => {
      const [own, connection, handshake] = [newTrace(), newTrace(), newTrace()];
      const ask = async (name: string, params: object, extensions?: Record<string, unknown>) => {
        const socket = createClient({
          url: `${site.a.url.replace('http', 'ws')}/graphql`,
          connectionParams: { authorization: `Bearer ${site.a.token}`, ...params },
          webSocketImpl: class extends WebSocket {
            constructor(url: string, protocol: string) {
              super(url, protocol, { headers: { traceparent: handshake.traceparent } });
            }
          },
        });
        await Array.fromAsync(
          socket.iterate({ query: `query ${name} { __typename }`, extensions }),
        );
      };
      await ask('Own', { traceparent: connection.traceparent }, { traceparent: own.traceparent });
      await ask('Connection', { traceparent: connection.traceparent });
      await ask('Handshake', {});
      const traces = await Promise.all(
        [own, connection, handshake].map((one) => collector.traceOf(one)),
      );
      expect(traces.map(({ root }) => root.name)).toEqual(
        ['Own', 'Connection', 'Handshake'].map((name) => `query ${name}`),
      );
    });

    it("to a route is named by the route's template", async () => {
      const hotel = await Hotel.stocked(site.a, 1);
      const client = new TracedClient(site.a);
      const operation = { date: may(1), qty: 1, opId: randomUUID() };
      await client.post(
        `/internal/resource/hotels/${hotel.id}/room-types/double/deduct?note=${hotel.id}`,
        operation,
      );
      const { root, names } = await collector.traceOf(client.trace);
      expect(root).toMatchObject({
        name: 'POST /internal/resource/hotels/{hotelId}/room-types/{roomTypeId}/deduct',
        attributes: { 'http.response.status_code': 200 },
      });
      expect(names).toContain('wait for commit');
      expect(everything()).not.toContain(hotel.id);
    });

    it('may send its traceparent from a page of another origin', async () => {
      const { headers } = await fetch(`${site.a.url}/graphql`, {
        method: 'OPTIONS',
        headers: {
          origin: PAGE,
          'access-control-request-method': 'POST',
          'access-control-request-headers': 'traceparent,tracestate',
        },
      });
      expect(headers.get('access-control-allow-headers')).toBe('traceparent,tracestate');
    });

    it('is answered, and not recorded, if its traceparent is unsampled or malformed', async () => {
      const { traceId, spanId } = newTrace();
      for (const traceparent of [
        `00-${traceId}-${spanId}-00`,
        `ff-${traceId}-${spanId}-01`,
        `00-${traceId}-${'0'.repeat(16)}-01`,
        `00-${traceId}-${spanId}-01-more`,
        traceId,
      ]) {
        const response = await site.a.post(
          '/graphql',
          { query: '{ __typename }' },
          { traceparent },
        );
        expect(response.status).toBe(200);
      }
      const later = new TracedClient(site.a);
      await later.data('{ __typename }');
      await collector.traceOf(later.trace);
      expect(collector.spansIn(traceId)).toEqual([]);
    });

    it('that is refused has its code', async () => {
      const client = new TracedClient(site.a.as('not-a-token-that-anyone-was-given'));
      await client.send('{ settings { key } }');
      expect((await collector.traceOf(client.trace)).root).toMatchObject({
        name: 'POST /graphql',
        failed: true,
        attributes: { 'error.type': 'UNAUTHENTICATED', 'http.response.status_code': 401 },
      });
    });

    it('has at most 1,000 spans, and counts the rest', async () => {
      const client = new TracedClient(site.a);
      await client.data('{ errandSteps(count: 1200) }');
      const { root, all } = await collector.traceOf(client.trace);
      expect(all).toHaveLength(1000);
      expect(root.attributes['ballast.spans_dropped']).toBeGreaterThan(200);
    });

    it('shows only the host of an outside call, which gets no traceparent', async () => {
      await using receiver = await startReceiver(answer(503));
      const client = new TracedClient(site.a);
      const secret = randomUUID();
      await client.data(`{ errandCall(url: "${receiver.url}/hooks/${secret}?key=${secret}") }`);
      expect((await collector.traceOf(client.trace)).named('POST 127.0.0.1')).toMatchObject({
        kind: KIND.CLIENT,
        failed: true,
        attributes: {
          'server.port': Number(new URL(receiver.url).port),
          'http.response.status_code': 503,
        },
      });
      expect(JSON.stringify(receiver.requests[0]!.headers)).not.toContain(client.trace.traceId);
      expect(everything()).not.toContain(secret);
    });
  });

  it('puts no token, variable, literal or error message into a span', async () => {
    const secret = `it's\\${randomUUID()}`;
    const literal = JSON.stringify(secret);
    const requests: [string, object?][] = [
      [`mutation { apiKeyCreate(input: { name: ${literal}, role: VIEWER }) { __typename } }`],
      ['query ($word: String!) { errandFail(word: $word) }', { word: secret }],
      ['query ($count: Int!) { errandSteps(count: $count) }', { count: secret }],
      [`{ errandSteps(count: ${literal}) }`],
      [`{ ${literal} }`],
    ];
    const traces = [];
    for (const [query, variables] of requests) {
      const client = new TracedClient(site.a);
      await client.send(query, variables);
      traces.push(await collector.traceOf(client.trace));
    }
    expect(traces[0]!.names).toEqual(
      expect.arrayContaining(['BEGIN', 'INSERT platform_api_key', 'COMMIT']),
    );
    expect(traces[1]!.named('SELECT')).toMatchObject({
      failed: true,
      attributes: { 'db.query.text': 'select ?::integer', 'error.type': '22P02' },
    });
    expect(traces.map(({ root }) => root.attributes['error.type'])).toEqual([
      undefined,
      'INTERNAL',
      'VALIDATION_FAILED',
      'GRAPHQL_VALIDATION_FAILED',
      'GRAPHQL_PARSE_FAILED',
    ]);
    expect(everything()).not.toContain(secret.slice(-36));
    expect(everything()).not.toContain(site.a.token);
  });

  it('makes a group commit a span of its own, linked to each of its requests', async () => {
    const hotel = await Hotel.stocked(site.a, 100);
    const clients = Array.from({ length: 30 }, () => new TracedClient(site.a));
    await Promise.all(clients.map((client) => hotel.via(client).deduct()));
    const batches = new Set<string>();
    for (const { trace } of clients) {
      const { named, all } = await collector.traceOf(trace);
      const batch = await collector.linkedTo(trace, 'group commit');
      batches.add(batch.spanId);
      expect(batch.parentSpanId).toBeUndefined();
      expect(batch.links).toHaveLength(batch.attributes['ballast.batch.size'] as number);
      expect(batch.links.map(({ spanId }) => spanId)).toContain(
        named('Mutation.stockDeduct')!.spanId,
      );
      expect(collector.spansIn(batch.traceId).map(({ name }) => name)).toContain('COMMIT');
      expect(named('wait for batch')).toBeDefined();
      expect(named('wait for commit')!.links).toEqual([
        { traceId: batch.traceId, spanId: batch.spanId },
      ]);
      expect(all.filter((span) => span.kind === KIND.CLIENT)).toEqual([]);
    }
    expect(batches.size).toBeLessThan(clients.length);
  });

  it.runIf(kind === 'PostgreSQL')('shows the time that a request waits for a lock', async () => {
    const hotel = await Hotel.stocked(site.a, 5);
    await using lock = await lockNight(site.databaseUrl, hotel.id, may(1));
    const client = new TracedClient(site.a);
    const deducting = hotel.via(client).deduct();
    await collector.find(
      'a try that met the lock',
      ({ attributes, links }) =>
        attributes['error.type'] === '55P03' && links[0]?.traceId === client.trace.traceId,
    );
    await lock.end();
    await deducting;
    const { named } = await collector.traceOf(client.trace);
    expect(named('wait for lock')!.ms).toBeGreaterThanOrEqual(20);
    expect(collector.spans.some(({ attributes }) => attributes['ballast.waits_for_locks'])).toBe(
      true,
    );
  });

  it.runIf(kind === 'PostgreSQL')(
    'shows the time that a request waits for a connection',
    async () => {
      const lockAll = 'lock table platform_audit_event';
      await using lock = await stuckTransaction(site.databaseUrl, lockAll);
      const client = new TracedClient(site.a);
      const reads = Array.from(
        { length: 20 },
        (_, n) => `r${n}: auditEvents(first: 1) { nodes { id } }`,
      );
      const reading = client.send(`{ ${reads.join(' ')} }`);
      await lock.blocksSomeone();
      await lock.end();
      await reading;
      const { names } = await collector.traceOf(client.trace);
      expect(names.filter((name) => /^wait for (connection|turn)$/.test(name))).not.toEqual([]);
    },
  );

  describe('work for later', () => {
    it('links each run of a job to its request, also after a deferral', async () => {
      const client = new TracedClient(site.a);
      await client.data(`mutation { errandQueue(defersUntil: ${Date.now() + 1500}) }`);
      const { named, names } = await collector.traceOf(client.trace);
      const { traceId, spanId } = named('Mutation.errandQueue')!;
      const run = await collector.find(
        'the last run',
        ({ links, attributes }) =>
          links[0]?.traceId === traceId && attributes['ballast.outcome'] === 'completed',
      );
      expect(run).toMatchObject({
        name: 'job errands.run',
        kind: KIND.CONSUMER,
        parentSpanId: undefined,
        links: [{ traceId, spanId }],
      });
      expect(collector.spansIn(run.traceId).map(({ name }) => name)).toContain('SELECT');
      const runs = collector.spans.filter(({ links }) => links[0]?.traceId === traceId);
      expect(runs.filter(({ failed }) => failed)).toEqual([]);
      expect(collector.spansIn(traceId).map(({ name }) => name)).toEqual(names);
    });

    it("links a job's final failure to its request, without the error's message", async () => {
      const client = new TracedClient(site.a);
      await client.data('mutation { errandQueue(fails: true) }');
      expect(await collector.linkedTo(client.trace, 'job errands.run')).toMatchObject({
        failed: true,
        attributes: { 'error.type': 'RangeError', 'ballast.attempt': 1 },
      });
      await collector.linkedTo(client.trace, 'failure of job errands.run');
      expect(everything()).not.toContain('hunter2');
    });

    it('links a delivery to its report, and its retry to who asked for that', async () => {
      await using channel = await openChannel(site.a, { respond: answer(401) });
      const reporter = new TracedClient(site.a);
      const id = await channel.report(reporter);
      const first = await collector.linkedTo(reporter.trace, 'deliver notification');
      expect(first).toMatchObject({ failed: true, attributes: { 'ballast.notification.id': id } });
      expect(collector.spansIn(first.traceId).map(({ name }) => name)).toContain('POST 127.0.0.1');
      await channel.hasFirstResult(id);
      channel.receiver.respond = answer(200);
      const operator = new TracedClient(site.b);
      channel.admin = operator;
      expect(await channel.retryAll()).toBe(1);
      expect(await collector.linkedTo(operator.trace, 'deliver notification')).toMatchObject({
        failed: false,
      });
    });

    it('shows the session of an e-mail, with no address or password', async () => {
      await using mail = await startMailServer();
      const input = { name: randomUUID(), kind: 'EMAIL', url: mail.url, ...ADDRESSES, ...LOGIN };
      const { id } = await mutate(site.a, 'channelCreate', input, '... on Channel { id }');
      const tester = new TracedClient(site.a);
      await tester.data(`mutation { channelTest(input: { id: "${id}" }) { __typename } }`);
      const { traceId } = await collector.linkedTo(tester.trace, 'deliver notification');
      expect(
        collector.spansIn(traceId).find(({ name }) => name === 'SMTP localhost'),
      ).toMatchObject({
        kind: KIND.CLIENT,
        attributes: { 'server.port': mail.port, 'ballast.outcome': 'answered' },
      });
      expect(everything()).not.toMatch(/ops@example|ballast-user|密码/);
    });

    it('links the switches of SIM cards to their requests, single or in bulk', async () => {
      await using fleet = await startFleet(site.a, 2);
      const [single, bulk] = [new TracedClient(site.a), new TracedClient(site.a)];
      await switchCard(single, 'STOP', { iccid: fleet.iccid });
      const input = { action: 'STOP', iccids: [fleet.iccids[1]], requestId: randomUUID() };
      await mutate(bulk, 'cardBulkSwitch', input);
      for (const { traceId } of [
        await collector.linkedTo(single.trace, 'job stop-resume.switch'),
        await collector.linkedTo(bulk.trace, 'send bulk switch'),
      ]) {
        expect(collector.spansIn(traceId).map(({ name }) => name)).toContain('POST 127.0.0.1');
      }
      expect(everything()).not.toContain(fleet.iccid);
    });
  });

  it("lets no background work into a request's trace, though the request wakes it", async () => {
    const held = Promise.withResolvers<void>();
    await using receiver = await startReceiver(
      (response) => void held.promise.then(() => response.end()),
    );
    await using channel = await openChannel(site.a);
    const client = new TracedClient(site.a);
    // Its span stays open while its job is fetched and runs, and a message is delivered.
    const calling = client.data(`mutation { errandQueue(thenCall: "${receiver.url}") }`);
    await collector.linkedTo(client.trace, 'job errands.run');
    await channel.hasFirstResult(await channel.report());
    held.resolve();
    await calling;
    const { all } = await collector.traceOf(client.trace);
    expect(all.filter((span) => span.kind === KIND.CLIENT).map(({ name }) => name)).toEqual([
      'BEGIN',
      expect.stringMatching(/^(INSERT|WITH) /),
      'COMMIT',
      'POST 127.0.0.1',
    ]);
  });
});

describe('tracing a ticket', () => {
  const site = deploy(anyDatabase(), bundledModules, VARIABLES);
  const alipay = useAlipay(site);

  it('links the closing of an order, and a refund, to their requests', async () => {
    const train = await Train.create(site.a.patient);
    const order = await train.buy([await registerPassenger(site.a)]);
    const payment = { id: order.id, provider: 'alipay', returnUrl: 'https://shop.test/done' };
    const { payUrl } = await mutate(site.a, 'ticketOrderPay', payment, '... on Payment { payUrl }');
    await alipay.pay(payUrl);
    await until('it is paid', async () => (await train.order(order.id)).state === 'PAID');
    const refunder = new TracedClient(site.b);
    await mutate(refunder, 'ticketOrderRefund', { id: order.id });
    const { traceId } = await collector.linkedTo(refunder.trace, 'job payments.refund');
    expect(collector.spansIn(traceId).map(({ name }) => name)).toContain('POST 127.0.0.1');

    await setEverywhere([site.a], 'ticketing.order.payment_timeout_seconds', 1);
    const buyer = new TracedClient(site.a);
    await train.via(buyer).buy([await registerPassenger(site.a)]);
    await collector.linkedTo(buyer.trace, 'job ticketing.close');
  });
});
