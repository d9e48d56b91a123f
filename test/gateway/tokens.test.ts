import { describe, it } from 'vitest';
import { mutate } from '../support/carrier.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { alertsAbout, historyOf, switchCard } from '../support/fleet.ts';
import { connect, ICCID, PASSWORD, tokenCarrier } from '../support/protocol-carriers.ts';
import { answer, type Respond } from '../support/receiver.ts';
import { until } from '../support/until.ts';

describe.concurrent("a carrier's token", () => {
  const on = deploy(anyDatabase());
  const STOP = { operation: 'STOP_CARD' };
  const fetches = ({ sent }: { sent: () => unknown[] }) =>
    sent().filter((path) => path === 'token').length;

  /** A carrier that gives tokens as usual, and answers everything else with `respond`. */
  function carrierThat(respond: Respond) {
    const local = tokenCarrier();
    return connect(on.a, {
      definition: local.definition,
      respond: (...args) =>
        (args[1].url.pathname.endsWith('/token') ? local.respond : respond)(...args),
    });
  }

  it('is fetched once for all instances, and once more when it has expired', async ({ expect }) => {
    const local = tokenCarrier();
    await using carrier = await connect(on.a, local);
    for (const round of [1, 2]) {
      const calls = Array.from({ length: 12 }, (_, at) =>
        carrier.via(at % 2 ? on.a : on.b).call(STOP),
      );
      expect((await Promise.all(calls)).filter(({ data }) => !data)).toEqual([]);
      expect([fetches(carrier), local.switches]).toEqual([round, 12 * round]);
      const rows = await on.sql('select * from gateway_token where carrier_id = $1', [carrier.id]);
      expect(rows).toHaveLength(1);
      expect(JSON.stringify(rows)).not.toContain(local.token);
      local.token = 'expired';
    }
    expect(await alertsAbout(on.a, carrier.code)).toEqual([]);
    await expect.poll(() => carrier.stats('granted')).toEqual({ granted: carrier.sent().length });
  });

  it('is replaced before its stated life ends', async ({ expect }) => {
    await using carrier = await connect(on.a, tokenCarrier(0.3));
    await until('it is fetched again', async () => {
      expect(await carrier.call()).toMatchObject({ __typename: 'CarrierReply', attempts: 1 });
      return fetches(carrier) === 2;
    });
  });

  it("takes a permit of the call's group, or of a group of its own", async ({ expect }) => {
    await using shared = await connect(on.a, tokenCarrier());
    await shared.group({ maxQps: 1 });
    expect(await shared.call({ maxWaitMs: 5000 })).toMatchObject({ __typename: 'CarrierReply' });
    const [token, query] = shared.receiver.requests;
    expect(query!.at - token!.at).toBeGreaterThan(900);

    await using apart = await connect(on.a, tokenCarrier());
    await apart.group({ maxQps: 1, operations: ['FETCH_TOKEN'] });
    await apart.acquire({ operation: 'FETCH_TOKEN' });
    expect(await apart.call()).toMatchObject({ __typename: 'RateLimitedError' });
    expect(apart.sent()).toEqual([]);
  });

  it('is refreshed only once for a call, and is masked in a refusal', async ({ expect }) => {
    await using carrier = await carrierThat((response, { url }) =>
      response.end(
        JSON.stringify({ status: '12021', text: `${url.searchParams.get('access')} is old` }),
      ),
    );
    expect(await carrier.call(STOP)).toMatchObject({
      category: 'ACCOUNT_CONFIGURATION',
      message: '*** is old',
      attempts: 2,
    });
    // A probe of the account follows.
    expect(carrier.sent().slice(0, 4)).toEqual(['token', 'stop', 'token', 'stop']);
  });

  it.for([
    ['a bare 401', answer(401)],
    ['a rejection inside a server error', answer(500, { status: '12021' })],
    ['a cut connection', ((response) => response.destroy()) as Respond],
  ] as const)('is no reason to repeat a switch after %s', async ([, respond], { expect }) => {
    await using carrier = await carrierThat(respond);
    expect(await carrier.call(STOP)).toMatchObject({ mayHaveArrived: true, attempts: 1 });
    expect(carrier.sent().filter((name) => name === 'stop')).toHaveLength(1);
  });

  it('is given up after a bare 401, and a query is then asked again', async ({ expect }) => {
    await using carrier = await carrierThat(answer(401));
    await carrier.call(STOP);
    expect(await carrier.call()).toMatchObject({ attempts: 2 });
    expect(carrier.sent().slice(0, 4)).toEqual(['token', 'stop', 'token', 'query']);
  });

  it('is not asked for again at once with a wrong secret, but is with a new one', async ({
    expect,
  }) => {
    const local = tokenCarrier();
    await using carrier = await connect(on.a, local, 'wrong');
    for (const operation of ['START_CARD', 'QUERY_STATUS']) {
      expect(await carrier.call({ operation })).toMatchObject({
        category: 'ACCOUNT_CONFIGURATION',
        carrierCode: '12002',
        mayHaveArrived: false,
      });
    }
    expect(carrier.sent()).toEqual(['token']);
    const protocol = {
      definition: local.definition,
      secrets: [{ name: 'password', value: PASSWORD }],
    };
    await mutate(on.a, 'carrierUpdate', { id: carrier.id, protocol });
    expect(await carrier.call()).toMatchObject({ __typename: 'CarrierReply' });
    await mutate(on.a, 'carrierDelete', { id: carrier.id });
    expect(await on.sql('select from gateway_token where carrier_id = $1', [carrier.id])).toEqual(
      [],
    );
  });

  it('is fetched by another instance when the lease of a dead one ends', async ({ expect }) => {
    await using carrier = await connect(on.a, tokenCarrier());
    await carrier.call();
    await on.sql(
      `update gateway_token set sealed = null, lease = gen_random_uuid(),
        lease_ends_at = now() + interval '0.5 s' where carrier_id = $1`,
      [carrier.id],
    );
    expect(await carrier.via(on.b).call()).toMatchObject({ __typename: 'CarrierReply' });
    const [, first, fetched] = carrier.receiver.requests;
    expect(fetched!.at - first!.at).toBeGreaterThan(450);
  });

  it("expires without harm under a card's switch, whose record says why there is none", async ({
    expect,
  }) => {
    const local = tokenCarrier();
    await using carrier = await connect(on.a, local);
    await using locked = await connect(on.a, tokenCarrier(), 'wrong');
    await carrier.call();
    local.token = 'expired';
    const outcomes = [
      [carrier, ICCID, { outcome: 'SUCCEEDED' }],
      [
        locked,
        '89860000000000000002',
        { outcome: 'FAILED', errorCategory: 'ACCOUNT_CONFIGURATION' },
      ],
    ] as const;
    for (const [{ id: carrierId }, iccid, record] of outcomes) {
      await mutate(on.a, 'cardCreate', { iccid, carrierId, state: 'STOPPED' });
      await switchCard(on.a, 'RESUME', { iccid, source: 'MANUAL' });
      await expect.poll(async () => (await historyOf(on.a, iccid)).records).toMatchObject([record]);
    }
    expect(local.switches).toBe(1);
    expect(carrier.sent().filter((path) => path === 'start')).toHaveLength(2);
  });
});
