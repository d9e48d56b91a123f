import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { Client, SECRETS } from '../support/client.ts';
import { createDatabase, sql } from '../support/postgres.ts';
import { cleanEnv, runBallast, spawnBallast, startProgram } from '../support/process.ts';
import { COPY_PASSENGERS, runInput, Train } from '../support/railway.ts';
import { type Load, runLoad } from './load.ts';
import { alternate, type BenchOptions, judge, median, whole } from './rounds.ts';

const CLIENTS = 64;
const PASSENGERS = 60_000;
const WARM_UP_ROUNDS = 2;
// 1,440 seats on 40 legs, so that a round of one-leg orders does not sell out.
const CARRIAGES = 16;
const STATIONS = Array.from({ length: 41 }, (_, position) => `station ${position}`);
const BUY = `mutation ($input: TicketOrderCreateInput!) {
  ticketOrderCreate(input: $input) { __typename ... on TicketOrder { id tickets { carriage row letter } } }
}`;

type Side = () => ReturnType<typeof runLoad>;

async function compare(
  names: [string, string],
  sides: [Side, Side],
  rounds: number,
  target: number,
) {
  for (let round = 0; round < WARM_UP_ROUNDS; round++) for (const side of sides) await side();
  const pairs = await alternate(rounds, sides, (pair, round) =>
    console.log(
      `  round ${round}: ${pair.map(({ rate }, side) => `${names[side]} ${whole(rate)}/s`).join(', ')}`,
    ),
  );
  for (const [side, name] of names.entries()) {
    const of = (figure: 'rate' | 'p50' | 'p99') => median(pairs.map((pair) => pair[side]![figure]));
    console.log(
      `  ${name}: ${whole(of('rate'))}/s, p50 ${of('p50').toFixed(1)} ms, p99 ${of('p99').toFixed(1)} ms`,
    );
  }
  const ratios = pairs.map(([baseline, ours]) => ours.rate / baseline.rate);
  const spread = `${Math.min(...ratios).toFixed(2)} to ${Math.max(...ratios).toFixed(2)}`;
  return judge(
    `median ratio ${median(ratios).toFixed(2)} (${spread})`,
    `${target} or more`,
    median(ratios) >= target,
  );
}

export async function benchTicketing({ postgresUrl, rounds, seconds }: BenchOptions) {
  await using started = new AsyncDisposableStack();
  const { url: databaseUrl } = started.adopt(await createDatabase(postgresUrl), ({ drop }) =>
    drop(),
  );
  const env = { ...SECRETS, DATABASE_URL: databaseUrl };
  await runBallast(['migrate', 'up'], env);
  const crowd = (await sql(databaseUrl, COPY_PASSENGERS, [PASSENGERS])).map(({ id }) => id);
  await sql(databaseUrl, 'analyze passengers_passenger');
  const ballast = started.use(await spawnBallast(env, { stdio: ['ignore', 'pipe', 'ignore'] }));
  const admin = new Client(ballast.url);
  const baseline = [join(import.meta.dirname, 'conventional-ticketing.ts')];
  const conventional = started.use(
    startProgram(process.execPath, baseline, { env: cleanEnv(env) }),
  );
  const [, conventionalUrl] = await conventional.printed(/ready at (\S+)\/graphql/);

  const load = (url: string, requests: Pick<Load, 'nextRequest' | 'isRight'>) =>
    runLoad({ url, token: admin.token!, clients: CLIENTS, seconds, ...requests });

  /** Each is a new passenger's, for the next leg. */
  function orders(
    train: Train,
    legs: number,
    expected: string,
  ): Pick<Load, 'nextRequest' | 'isRight'> {
    let sent = 0;
    return {
      nextRequest() {
        const [from, to] = STATIONS.slice(sent % legs);
        const tickets = [{ passengerId: crowd[sent++ % PASSENGERS], seatClass: 'SECOND' }];
        return {
          query: BUY,
          variables: { input: { requestId: randomUUID(), runId: train.id, from, to, tickets } },
        };
      },
      isRight: ({ ticketOrderCreate }) => ticketOrderCreate.__typename === expected,
    };
  }

  const hotRun = (url: string) => async () => {
    const carriages = Array.from({ length: CARRIAGES }, (_, index) => ({
      number: index + 1,
      seatClass: 'SECOND' as const,
    }));
    const train = await Train.create(admin, { ...runInput(undefined, STATIONS), carriages });
    const result = await load(url, orders(train, STATIONS.length - 1, 'TicketOrder'));
    assert.equal((await train.soldLegs()).length, result.count);
    return result;
  };
  console.log(
    `\nOrders on one hot run, ${CLIENTS} clients, ${rounds} rounds of ${seconds} s after a warm-up`,
  );
  const sells = await compare(
    ['conventional', 'Ballast'],
    [hotRun(conventionalUrl!), hotRun(admin.url)],
    rounds,
    5,
  );

  const carriages = [{ number: 1, seatClass: 'SECOND' as const, rows: 1 }];
  const full = await Train.create(admin, { ...runInput(undefined, STATIONS), carriages });
  await full.buy(crowd.slice(0, 5), { from: STATIONS[0], to: STATIONS.at(-1) });
  const typename = {
    nextRequest: () => ({ query: '{ __typename }', variables: {} }),
    isRight: Boolean,
  };
  console.log('Sold-out answers, beside { __typename } on the same server');
  const refuses = await compare(
    ['__typename', 'sold out'],
    [() => load(admin.url, typename), () => load(admin.url, orders(full, 4, 'SoldOutError'))],
    rounds,
    0.5,
  );
  return sells && refuses;
}
