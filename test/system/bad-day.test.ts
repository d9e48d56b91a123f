// A bulk resume of 200 cards on two instances, while the carrier misbehaves. Only times are shortened.
import { randomInt, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, it } from 'vitest';
import { mutate, TestCarrier } from '../support/carrier.ts';
import { alertKeys, circuitReaches, probe } from '../support/circuits.ts';
import type { Untyped } from '../support/client.ts';
import { deploy, describeOnPostgres } from '../support/deployment.ts';
import { hurrySwitches, switchCard } from '../support/fleet.ts';
import { answer, type Respond, startReceiver } from '../support/receiver.ts';
import { until } from '../support/until.ts';

const CARDS = 200;
const OUTAGE_MS = 20_000;
const RESUMES_WITHIN_MS = 30_000;
const WRONG_PASSWORD = answer(200, { code: 7, message: '密码错误' });

const call = (operation: string, reply = {}) => ({
  path: `/${operation}`,
  json: { iccid: '{{param.iccid}}' },
  reply,
});
const WITH_SIGN_IN = {
  auth: {
    kind: 'TOKEN',
    in: 'HEADER',
    name: 'X-Token',
    fetch: {
      path: '/SIGN_IN',
      json: { password: '{{secret.password}}' },
      reply: { success: 'code == `0`', code: 'code', message: 'message', token: 'data.token' },
    },
  },
  reply: { success: 'code == `0`', code: 'code', message: 'message' },
  operations: {
    START_CARD: call('START_CARD'),
    QUERY_STATUS: call('QUERY_STATUS', {
      state: 'data.state',
      states: { ACTIVE: 'ACTIVE', STOPPED: 'STOPPED' },
    }),
  },
};
const signingInWith = (value: string) => ({
  definition: WITH_SIGN_IN,
  secrets: [{ name: 'password', value }],
});

describeOnPostgres("a carrier's bad day", () => {
  const on = deploy('PostgreSQL');
  beforeAll(() => hurrySwitches([on.a, on.b]));

  /** A carrier whose cards are all stopped. While it has a `trouble`, that answers, and nothing lands. */
  async function startCarrier(input = {}) {
    const stem = `8986${randomInt(1e11, 1e12)}`;
    const iccids = Array.from({ length: CARDS + 1 }, (_, n) => `${stem}${1001 + 2 * n}`);
    const landed: { iccid: string; at: number }[] = [];
    const world = { trouble: undefined as Respond | undefined, callsLeft: Infinity };
    const receiver = await startReceiver((...request) => {
      const { url, json, at } = request[1];
      const reply = (data: object) => answer(200, { code: 0, data })(...request);
      if (world.trouble) return world.trouble(...request);
      if (url.pathname === '/SIGN_IN')
        return json.password === 'right' ? reply({ token: 'a-token' }) : WRONG_PASSWORD(...request);
      if (world.callsLeft-- <= 0)
        return answer(200, { code: 9, message: '今日调用次数已达上限' })(...request);
      if (url.pathname === '/START_CARD') landed.push({ iccid: json.iccid, at });
      reply({ state: landed.some(({ iccid }) => iccid === json.iccid) ? 'ACTIVE' : 'STOPPED' });
    });
    const carrier = await TestCarrier.create(on.a, { baseUrl: receiver.url, ...input });
    for (const iccid of iccids)
      await mutate(on.a, 'cardCreate', { iccid, carrierId: carrier.id, state: 'STOPPED' });
    const [spare, ...listed] = iccids as [string, ...string[]];
    return Object.assign(world, {
      carrier,
      spare,
      landed,
      callsBetween: (from: number, to: number) =>
        receiver.requests.filter(({ at }) => at > from && at <= to).length,
      poll: (intervalSeconds: number) =>
        mutate(on.a, 'carrierPollingSet', {
          carrierId: carrier.id,
          check: 'STATUS',
          intervalSeconds,
        }),
      resumeAll: () =>
        mutate(on.b, 'cardBulkSwitch', {
          requestId: randomUUID(),
          action: 'RESUME',
          iccids: listed,
        }),
      /** Every card is on, by one switch, and work went on soon after the mending. */
      async endsAsWanted(mendedAt: number) {
        const states = 'select distinct state from stop_resume_request where carrier_id = $1';
        await until(
          'every request has ended',
          async () =>
            (await on.sql(states, [carrier.id])).every(
              ({ state }: Untyped) => !['QUEUED', 'RUNNING', 'UNCONFIRMED'].includes(state),
            ),
          150_000,
        );
        expect(await on.sql(states, [carrier.id])).toEqual([{ state: 'SUCCEEDED' }]);
        expect(
          landed
            .map(({ iccid }) => iccid)
            .filter((iccid) => iccid !== spare)
            .toSorted(),
        ).toEqual(listed);
        expect(landed.find(({ at }) => at > mendedAt)!.at - mendedAt).toBeLessThan(
          RESUMES_WITHIN_MS,
        );
      },
      [Symbol.asyncDispose]: () => receiver[Symbol.asyncDispose](),
    });
  }

  it.concurrent.for<[string, Respond]>([
    ['answers 503', answer(503)],
    ['hangs', () => {}],
  ])(
    'is ridden out while it %s, with a tenth of the calls',
    { timeout: 240_000 },
    async ([, trouble]) => {
      await using world = await startCarrier();
      await world.poll(20);
      await world.resumeAll();
      await until('the bulk is under way', () => world.landed.length >= 30);
      const failedAt = performance.now();
      world.trouble = trouble;
      await circuitReaches([on.a, on.b], world.carrier.id, 'OPEN');
      await sleep(OUTAGE_MS);
      const mendedAt = performance.now();
      world.trouble = undefined;
      await world.endsAsWanted(mendedAt);

      const startedAt = world.landed[0]!.at;
      const rateBefore = world.callsBetween(startedAt, failedAt) / (failedAt - startedAt);
      // Without its first seconds, in which those that had a place in the queue still leave.
      const windowMs = OUTAGE_MS - 5000;
      expect(world.callsBetween(mendedAt - windowMs, mendedAt) / windowMs).toBeLessThan(
        rateBefore / 10,
      );
      expect(await alertKeys(on.a, world.carrier)).toEqual([
        'gateway.circuit-open',
        'gateway.circuit-closed',
      ]);
    },
  );

  it.concurrent('is ridden out while it says 密码错误', { timeout: 240_000 }, async () => {
    await using world = await startCarrier();
    world.trouble = WRONG_PASSWORD;
    await world.resumeAll();
    await circuitReaches([on.a, on.b], world.carrier.id, 'OPEN');
    await sleep(OUTAGE_MS / 4);
    const mendedAt = performance.now();
    expect(world.callsBetween(0, mendedAt)).toBeLessThan(CARDS / 5);
    world.trouble = undefined;
    await world.endsAsWanted(mendedAt);
    expect(await alertKeys(on.a, world.carrier)).toEqual([
      'gateway.account',
      'gateway.circuit-closed',
    ]);
  });

  it.concurrent('is ridden out while it refuses the sign-in, until the password is mended', {
    timeout: 240_000,
  }, async () => {
    await using world = await startCarrier({ protocol: signingInWith('wrong') });
    await world.poll(20);
    await world.resumeAll();
    await sleep(OUTAGE_MS);
    const mendedAt = performance.now();
    expect(world.callsBetween(0, mendedAt)).toBeLessThanOrEqual(5);
    await mutate(on.b, 'carrierUpdate', { id: world.carrier.id, protocol: signingInWith('right') });
    await world.endsAsWanted(mendedAt);
    expect(await alertKeys(on.a, world.carrier)).toEqual([
      'gateway.account',
      'gateway.circuit-closed',
    ]);
  });

  it.concurrent('is ridden out when it says that its daily quota is used up', {
    timeout: 240_000,
  }, async () => {
    await using world = await startCarrier();
    world.callsLeft = 50;
    await world.resumeAll();
    await until('people are told', async () => (await alertKeys(on.a, world.carrier)).length > 0);
    await sleep(OUTAGE_MS / 2);
    const mendedAt = performance.now();
    expect(world.callsBetween(mendedAt - OUTAGE_MS / 4, mendedAt)).toBe(0);
    world.callsLeft = Infinity;
    await probe(on.b, world.carrier.id);
    await world.endsAsWanted(mendedAt);
    expect(await alertKeys(on.a, world.carrier)).toEqual([expect.stringContaining('quota')]);
  });

  it.concurrent('leaves room in a known quota for an urgent resume', {
    timeout: 240_000,
  }, async () => {
    await using world = await startCarrier();
    world.callsLeft = 50;
    const { id } = await world.carrier.group({
      maxQps: 10,
      mode: null,
      operations: ['START_CARD', 'QUERY_STATUS'],
      quotas: [{ period: 'DAY', maxCalls: 50, reservedCalls: 5 }],
    });
    await world.poll(20);
    await world.resumeAll();
    await until('its share is used', () => world.callsLeft <= 5);
    await sleep(OUTAGE_MS / 4);
    expect(world.landed.length).toBeGreaterThanOrEqual(40);
    expect(
      await switchCard(on.b, 'RESUME', { iccid: world.spare, source: 'MANUAL' }),
    ).toMatchObject({ state: 'SUCCEEDED' });
    expect(world.callsLeft).toBe(4);
    const mendedAt = performance.now();
    world.callsLeft = Infinity;
    await mutate(on.a, 'limitGroupUpdate', { id, quotas: [{ period: 'DAY', maxCalls: 5000 }] });
    await world.endsAsWanted(mendedAt);
  });
});
