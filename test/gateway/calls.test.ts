import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, it } from 'vitest';
import { gateway } from '../../modules/gateway/index.ts';
import { bundledModules } from '../../modules/index.ts';
import { defineModule } from '../../server/index.ts';
import { mutate, TestCarrier } from '../support/carrier.ts';
import type { Untyped } from '../support/client.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { setEverywhere } from '../support/platform-api.ts';
import { freePort } from '../support/ports.ts';
import { answer, type Respond, startReceiver } from '../support/receiver.ts';
import { STREAMING } from '../support/transports.ts';
import { until } from '../support/until.ts';

const OK = answer(200, '{"code":"0","message":"ok","data":{"iccid":89860000000000000001}}');
const refusal = (message: string, code: unknown = 7) => answer(200, { code, message });

const watcher = defineModule({
  name: 'watcher',
  requires: { gateway },
  create({ deps, jobs }) {
    const seen: { carrierId: string; step: string }[] = [];
    deps.gateway.observe({
      before: ({ carrier, number }) =>
        void seen.push({ carrierId: carrier.id, step: `before ${number}` }),
      after({ carrier }, outcome) {
        seen.push({
          carrierId: carrier.id,
          step: 'data' in outcome ? 'success' : outcome.category,
        });
        throw new Error('An observer that fails changes nothing.');
      },
    });
    return { seen, jobs, gateway: deps.gateway };
  },
  jobs: (service) => [
    {
      name: 'watcher.call',
      async run({ carrierId }: { carrierId: string }) {
        await service.gateway.call({ carrierId, operation: 'QUERY_STATUS' });
      },
    },
  ],
});

describe.concurrent('calls to a carrier', () => {
  const on = deploy(anyDatabase(), [...bundledModules, watcher]);
  beforeAll(async () => {
    await setEverywhere([on.a, on.b], 'gateway.call.timeout_seconds', 2);
    await setEverywhere([on.a, on.b], 'gateway.jobs.rate_limited_delay_seconds', 1);
  });

  async function carrierThat(respond: Respond, safeOperations?: string[]) {
    const receiver = await startReceiver(respond);
    const carrier = await TestCarrier.create(on.a, {
      baseUrl: `${receiver.url}/api/`,
      safeOperations,
    });
    return Object.assign(carrier, {
      receiver,
      [Symbol.asyncDispose]: receiver[Symbol.asyncDispose],
    });
  }

  it('speak the default protocol, and keep long numbers whole', async () => {
    await using carrier = await carrierThat(OK);
    expect(await carrier.call({ operation: 'A/B', parameters: { iccid: '1' } })).toMatchObject({
      data: { iccid: '89860000000000000001' },
      attempts: 1,
    });
    expect(carrier.receiver.requests).toMatchObject([
      { url: { pathname: '/api/A%2FB' }, body: '{"iccid":"1"}' },
    ]);
    expect(await carrier.call({ parameters: [1] })).toMatchObject({
      __typename: 'ValidationError',
    });
  });

  it('retry a query with a permit for each attempt, past every observer', async ({ expect }) => {
    await using carrier = await carrierThat((...args) =>
      [answer(502), refusal('系统繁忙'), OK][args[2] - 1]!(...args),
    );
    expect(await carrier.call()).toMatchObject({ __typename: 'CarrierReply', attempts: 3 });
    const { seen } = on.servers[0]!.application.serviceOf(watcher);
    expect(
      seen.filter(({ carrierId }) => carrierId === carrier.id).map(({ step }) => step),
    ).toEqual(['before 1', 'UPSTREAM_FAULT', 'before 2', 'UPSTREAM_FAULT', 'before 3', 'success']);
    await expect
      .poll(() => carrier.via(on.b).stats('granted calls successRate failures { category count }'))
      .toEqual({
        granted: 3,
        calls: 3,
        successRate: 1 / 3,
        failures: [{ category: 'UPSTREAM_FAULT', count: 2 }],
      });
  });

  it.for([
    ['STOP_CARD', 1],
    ['START_CARD', 1],
    ['SET_SPEED_TIER', 1],
    ['UNDECLARED', 1],
    ['DECLARED_SAFE', 3],
    ['QUERY_USAGE', 3],
  ] as const)(
    'send %s %i times to a carrier that cuts the connection',
    async ([operation, attempts]) => {
      await using carrier = await carrierThat((response) => response.destroy(), ['DECLARED_SAFE']);
      expect(await carrier.call({ operation })).toMatchObject({
        category: 'NETWORK',
        mayHaveArrived: true,
        attempts,
      });
      expect(carrier.receiver.requests).toHaveLength(attempts);
    },
  );

  it.for<[string, Respond]>([
    ['TIMEOUT', () => {}],
    ['UPSTREAM_FAULT', answer(200, '<html>')],
    ['UPSTREAM_FAULT', answer(500, { code: 0 })],
    ['UPSTREAM_THROTTLED', answer(429)],
    ['ACCOUNT_CONFIGURATION', answer(401)],
    ['BAD_REQUEST', answer(404)],
    ['CARD_NOT_FOUND', refusal('该SIM卡信息不存在')],
    ['BUSINESS', refusal('SIM卡已激活请勿重新操作')],
  ])('give a stop the category %s', async ([category, respond]) => {
    await using carrier = await carrierThat(respond);
    expect(await carrier.call({ operation: 'STOP_CARD' })).toMatchObject({
      category,
      mayHaveArrived: true,
    });
  });

  it('count a permit when its call leaves, not when it ends', async ({ expect }) => {
    await using carrier = await carrierThat(() => {});
    const call = carrier.call({ operation: 'STOP_CARD' });
    const { at } = await until('the call arrives', () => carrier.receiver.requests[0]);
    await call;
    const query = `{ qpsSamples(carrierId: "${carrier.id}") { at granted } }`;
    const counted = await until('it is sampled', async () => {
      await sleep(200);
      return (await on.a.data(query)).qpsSamples.find(({ granted }: Untyped) => granted);
    });
    expect(Date.parse(counted.at)).toBeLessThan(performance.timeOrigin + at + 500);
  });

  it('say when a request certainly did not leave', async () => {
    const carrier = await TestCarrier.create(on.a, {
      baseUrl: `http://127.0.0.1:${await freePort()}`,
    });
    expect(await carrier.call({ operation: 'STOP_CARD' })).toMatchObject({
      category: 'NETWORK',
      mayHaveArrived: false,
    });
  });

  it("mask secrets and phone numbers in a carrier's message", async () => {
    await using carrier = await carrierThat(
      refusal(`13812345678 said opensesame ${'长'.repeat(9000)}`, 'E42'),
    );
    const { message, carrierCode } = await carrier.call({ parameters: { password: 'opensesame' } });
    expect(carrierCode).toBe('E42');
    expect(message).not.toMatch(/13812345678|opensesame/);
    expect(message.length).toBeLessThanOrEqual(500);
  });

  it('raise one alert for a wrong password, and do not retry', async () => {
    await using carrier = await carrierThat(refusal('密码错误'));
    for (const client of [on.a, on.b, on.a]) {
      expect(await carrier.via(client).call()).toMatchObject({
        category: 'ACCOUNT_CONFIGURATION',
        attempts: 1,
      });
    }
    const { notifications } = await on.a.data(
      '{ notifications(filter: { tenantId: "_platform" }, first: 100) { nodes { content } } }',
    );
    expect(JSON.stringify(notifications).split(carrier.code)).toHaveLength(2);
  });

  it("back a carrier's group off when it throttles, and defer a job that meets that", async () => {
    await using carrier = await carrierThat(refusal('已超出API最大流控限制'));
    await carrier.group({ maxQps: 100 });
    await carrier.group({ operations: ['OTHER'] });
    expect(await carrier.call()).toMatchObject({ category: 'UPSTREAM_THROTTLED', attempts: 1 });
    carrier.receiver.respond = OK;
    const { application } = on.servers[0]!;
    await application.database.transaction((transaction) =>
      application
        .serviceOf(watcher)
        .jobs.enqueue(transaction, 'watcher.call', { carrierId: carrier.id }),
    );
    expect(await carrier.acquire()).toMatchObject({ __typename: 'RateLimitedError' });
    expect(await carrier.acquire({ operation: 'OTHER' })).toMatchObject({ __typename: 'Permit' });
    const second = await until('the job has called', () => carrier.receiver.requests[1]);
    expect(second.at - carrier.receiver.requests[0]!.at).toBeGreaterThan(1990);
    const runs = (outcome: string) =>
      `ballast_job_runs_total{job="watcher.call",outcome="${outcome}"}`;
    expect(await Promise.all([on.a, on.b].map((one) => one.metric(runs('failed'))))).toEqual([
      0, 0,
    ]);
  });

  it("count a caller's own call once, and classify it", async ({ expect }) => {
    const carrier = await TestCarrier.create(on.a);
    const report = (client: typeof on.a, permitId: string, rest: object) =>
      mutate(
        client,
        'permitReport',
        { permitId, durationMs: 180, ...rest },
        '... on PermitReported { category duplicated }',
      );
    const { id } = await carrier.acquire();
    const refused = { result: 'REFUSED', message: '该SIM卡信息不存在' };
    const answers = await Promise.all([on.a, on.b].map((client) => report(client, id, refused)));
    expect(answers.filter(({ duplicated }) => !duplicated)).toMatchObject([
      { category: 'CARD_NOT_FOUND' },
    ]);
    await report(on.b, (await carrier.acquire()).id, { result: 'SUCCEEDED' });
    for (const forged of ['', `${id}x`, '卡'.repeat(40)]) {
      expect(await report(on.a, forged, refused)).toMatchObject({ __typename: 'NotFoundError' });
    }
    await expect
      .poll(() => carrier.stats('calls successRate p95Ms'))
      .toEqual({ calls: 2, successRate: 0.5, p95Ms: 197.5 });
  });

  it('are sampled every second, over both instances', async ({ expect }) => {
    const carrier = await TestCarrier.create(on.a);
    await carrier.via(on.b).group({ code: 'watched', maxQps: 50 });
    const fields =
      'at granted carriers { granted } groups { scope limit mode granted group { code } }';
    using live = STREAMING.SSE(
      on.b,
      `subscription { liveQps(carrierId: "${carrier.id}") { ${fields} } }`,
    );
    await live.at(0);
    await mutate(on.a, 'carrierUpdate', { id: carrier.id, name: 'known to both' });
    for (const client of [on.a, on.b, on.a]) await carrier.via(client).acquire();
    const samples = () => live.results.map(({ data }) => data.liveQps);
    const sum = (list: { granted: number }[]) =>
      list.reduce((total, { granted }) => total + granted, 0);
    await expect.poll(() => sum(samples())).toBe(3);
    expect(sum(samples().map(({ carriers }) => carriers[0]))).toBe(3);
    expect(sum(samples().map(({ groups }) => groups[0]))).toBe(3);
    expect(samples()[0].groups).toEqual([
      { scope: 'CARRIER', limit: 50, mode: 'ENFORCE', granted: 0, group: { code: 'watched' } },
      { scope: 'DEFAULT', limit: 10, mode: 'OBSERVE', granted: 0, group: null },
    ]);
    const times = samples().map(({ at }) => Date.parse(at));
    expect(times).toEqual(times.map((_, index) => times[0]! + index * 1000));
    const { qpsSamples } = await on.a.data(
      `{ qpsSamples(carrierId: "${carrier.id}") { granted } }`,
    );
    expect([qpsSamples.length, sum(qpsSamples)]).toEqual([300, 3]);
  });

  it('are summed in steps and over carriers, and expire', async ({ expect }) => {
    const carrier = await TestCarrier.create(on.a);
    await on.sql(
      `insert into gateway_minute select $1, '2090-01-01Z'::timestamptz + make_interval(mins => m), 'OP', 'GRANTED', 0, 60
       from unnest(array[0, 1, 5]) as m`,
      [carrier.id],
    );
    const range = 'from: "2090-01-01T00:00:30Z", to: "2090-01-01T00:06:00Z"';
    const { carrierTrend, carrierStatsList } = await on.a.data(`{
      carrierTrend(${range}, stepMinutes: 2) { granted }
      carrierStatsList(${range}, first: 100) { nodes { granted carrier { id } } }
    }`);
    expect(carrierTrend).toEqual([{ granted: 120 }, { granted: 0 }, { granted: 60 }]);
    expect(carrierStatsList.nodes).toContainEqual({ granted: 180, carrier: { id: carrier.id } });
    expect(await on.a.errorCode(`{ carrierTrend(${range}, stepMinutes: 0) { granted } }`)).toBe(
      'VALIDATION_FAILED',
    );

    await on.sql(
      `update gateway_minute set minute = minute - interval '69 years' where carrier_id = $1 and minute < '2090-01-01 00:02Z'`,
      [carrier.id],
    );
    await setEverywhere([on.a], 'gateway.figures.retention_seconds', 1);
    await expect.poll(() => carrier.stats('granted')).toEqual({ granted: 60 });
  });
});
