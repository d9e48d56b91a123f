// 500 executions fail within a minute in 30 hotels, with default settings and in real time.
import { setTimeout as sleep } from 'node:timers/promises';
import { it } from 'vitest';
import { FAILURE_REASONS } from '../../modules/notifications/reasons.ts';
import { Client, type Untyped } from '../support/client.ts';
import { createStore, describeOnPostgres } from '../support/deployment.ts';
import { mutate, Tenant } from '../support/notifications-api.ts';
import { spawnBallast } from '../support/process.ts';
import { answer, type Received, startReceiver } from '../support/receiver.ts';
import { until } from '../support/until.ts';

const FAILURES = 500;
const HOTELS = Array.from({ length: 30 }, (_, n) => `hotel-${n}`);
const CENTRAL = 'central';
const MINUTE_MS = 60_000;
const TEST_MS = 240_000;

const hotelOf = (n: number) => HOTELS[n % HOTELS.length]!;
const textOf = ({ json }: Received): string => json.text.content;
const recordsIn = (text: string): string[] => text.match(/\bR\d{3}\b/g) ?? [];

/** WeCom's group bots: each takes 20 messages a minute, of up to 2,048 bytes. */
async function startBots() {
  const heard = new Map([...HOTELS, CENTRAL].map((group) => [group, [] as Received[]]));
  const refused: string[] = [];
  const bots = {
    heard,
    refused,
    /** Says whether to leave a message that was taken unanswered. */
    swallows: (() => false) as (received: Received) => boolean,
    receiver: await startReceiver((response, received, count) => {
      const group = received.url.searchParams.get('key')!;
      const own = heard.get(group)!;
      const isTooFast = own.filter(({ at }) => at > received.at - MINUTE_MS).length >= 20;
      const isTooLong = Buffer.byteLength(textOf(received)) > 2048;
      const errcode = isTooFast ? 45009 : isTooLong ? 40058 : 0;
      if (errcode === 0) own.push(received);
      else refused.push(`${group} ${errcode}`);
      if (!bots.swallows(received)) answer(200, { errcode })(response, received, count);
    }),
  };
  return bots;
}

/** How many failures of each hotel some messages tell of, by what a person would read. */
function countsIn(messages: Received[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const text of messages.map(textOf).filter((one) => !one.includes('Fire alarm'))) {
    for (const [, hotel, count = 1] of text.matchAll(/\((hotel-\d+)\)(?:: (\d+))?$/gm))
      counts[hotel!] = (counts[hotel!] ?? 0) + Number(count);
  }
  return counts;
}

function expectedIn(group: string): Record<string, number> {
  const hotels = Array.from({ length: FAILURES }, (_, n) => hotelOf(n));
  const own = hotels.filter((hotel) => group === CENTRAL || hotel === group);
  return Object.fromEntries(
    [...Map.groupBy(own, String)].map(([hotel, all]) => [hotel, all.length]),
  );
}

async function setUp() {
  const started = new AsyncDisposableStack();
  const store = started.use(await createStore('PostgreSQL'));
  const env = { ...store.env, BALLAST_PUBLIC_URL: 'https://ballast.example.com' };
  const spawn = async () => started.use(await spawnBallast(env));
  const servers = [await spawn(), await spawn()];
  const bots = await startBots();
  started.use(bots.receiver);
  const client = (n = 0) => new Client(servers[n % 2]!.url);
  for (const name of bots.heard.keys()) {
    await mutate(client(), 'channelCreate', {
      name,
      kind: 'WECOM',
      url: `${bots.receiver.url}/send?key=${name}`,
    });
    await client(1).data(
      'mutation ($input: NotificationRouteCreateInput!) { notificationRouteCreate(input: $input) { __typename } }',
      { input: { name, channels: [name], tenantIds: name === CENTRAL ? undefined : [name] } },
    );
  }

  /** As a careful caller does, it repeats a report that got no answer. */
  const report = (n: number) =>
    until(`failure ${n} is reported`, () =>
      new Tenant(client(n), hotelOf(n))
        .report({
          executionIdentity: `run-${n}`,
          recordId: `R${String(n).padStart(3, '0')}`,
          reason: FAILURE_REASONS[(n % 7) % FAILURE_REASONS.length],
        })
        .then(
          ({ notification }) => notification,
          () => false,
        ),
    );

  return {
    bots,
    client,
    async storm() {
      const reports = [];
      const start = performance.now();
      for (let n = 0; n < FAILURES; n++) {
        await sleep(Math.max(start + (n * MINUTE_MS) / FAILURES - performance.now(), 1));
        reports.push(report(n));
      }
      await Promise.all(reports);
    },
    async killBoth() {
      await Promise.all(servers.map((server) => server.kill('SIGKILL')));
      servers.splice(0, 2, ...(await Promise.all([spawn(), spawn()])));
    },
    /** The counts by state, once nothing waits. */
    settled: (): Promise<Record<string, number>> =>
      until(
        'nothing waits',
        async () => {
          const { notificationCounts } = await client().data(
            '{ notificationCounts(filter: { origin: FAILURE }) { state count } }',
          );
          const some = notificationCounts.filter(({ count }: Untyped) => count > 0);
          const isOver = some.every(({ state }: Untyped) =>
            ['ACCEPTED', 'UNKNOWN'].includes(state),
          );
          return (
            isOver && Object.fromEntries(some.map(({ state, count }: Untyped) => [state, count]))
          );
        },
        90_000,
      ),
    [Symbol.asyncDispose]: () => started.disposeAsync(),
  };
}

describeOnPostgres('a storm on two instances', () => {
  it('tells every group of all its failures once, unthrottled, and lets a CRITICAL through', {
    timeout: TEST_MS,
  }, async ({ expect }) => {
    await using site = await setUp();
    const { heard, refused } = site.bots;
    const central = heard.get(CENTRAL)!;
    const storm = site.storm();
    await until(
      'the central group has a summary',
      () => central.some((one) => textOf(one).startsWith('Summary')),
      MINUTE_MS,
    );
    const sentAt = performance.now();
    await site.client(1).data(`mutation {
      messageSend(input: { tenantId: "hotel-7", messageId: "1", subject: "Fire alarm", severity: CRITICAL }) { __typename }
    }`);
    await storm;
    const lastReportAt = performance.now();

    expect(await site.settled()).toEqual({ ACCEPTED: 2 * FAILURES });
    for (const [group, messages] of heard) {
      expect(countsIn(messages)).toEqual(expectedIn(group));
      const records = messages.map(textOf).flatMap(recordsIn);
      expect(new Set(records).size).toBe(records.length);
      expect(messages.at(-1)!.at - lastReportAt).toBeLessThan(90_000);
    }
    expect(refused).toEqual([]);
    for (const group of [CENTRAL, 'hotel-7']) {
      const alarms = heard.get(group)!.filter((one) => textOf(one).includes('Fire alarm'));
      expect(alarms).toHaveLength(1);
      expect(alarms[0]!.at - sentAt).toBeLessThan(5000);
    }
    expect(textOf(central.findLast((one) => textOf(one).startsWith('Summary'))!)).toMatch(
      /\nhttps:\/\/ballast\.example\.com\/\?page=notifications&summary=[\da-f-]{36}$/,
    );
  });

  it('sends nothing twice when both are killed with a summary under way', {
    timeout: TEST_MS,
  }, async ({ expect }) => {
    await using site = await setUp();
    const { bots } = site;
    let swallowed: Received | undefined;
    bots.swallows = (received) =>
      textOf(received).startsWith('Summary') && (swallowed ??= received) === received;
    const storm = site.storm();
    await until('a summary is under way', () => swallowed, MINUTE_MS);
    await site.killBoth();
    await storm;

    const { ACCEPTED = 0, UNKNOWN = 0 } = await site.settled();
    expect(ACCEPTED + UNKNOWN).toBe(2 * FAILURES);
    let told = 0;
    for (const [group, messages] of bots.heard) {
      const records = messages.map(textOf).flatMap(recordsIn);
      expect(new Set(records).size).toBe(records.length);
      for (const [hotel, count] of Object.entries(countsIn(messages))) {
        expect(count).toBeLessThanOrEqual(expectedIn(group)[hotel]!);
        told += count;
      }
    }
    const [, count, id] = /^Summary of (\d+).*summary=(.+)$/s.exec(textOf(swallowed!))!;
    expect(told).toBeGreaterThanOrEqual(ACCEPTED + Number(count));
    const { notificationCounts } = await site
      .client()
      .data('query ($id: ID) { notificationCounts(filter: { summaryId: $id }) { state count } }', {
        id,
      });
    expect(notificationCounts.filter((one: Untyped) => one.count > 0)).toEqual([
      { state: 'UNKNOWN', count: Number(count) },
    ]);
    expect(bots.refused).toEqual([]);
  });
});
