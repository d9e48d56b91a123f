import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { cleanEnv, startProgram } from '../support/process.ts';
import { runLoad } from './load.ts';
import { alternate, type BenchOptions, median, whole } from './rounds.ts';
import { startBallast } from './servers.ts';

const CLIENTS = 64;
// The baseline serves so few requests that its code needs this long to get hot.
const WARM_UP_ROUNDS = 3;
const TARGET_RATIO = 8;
const NIGHT = { roomTypeId: 'double', date: '2031-05-01' };
const DEDUCT = `mutation ($input: StockOpInput!) {
  stockDeduct(input: $input) { ... on StockChange { changed remain duplicated } }
}`;

export async function benchLedger({ postgresUrl, rounds, seconds }: BenchOptions) {
  await using ballast = await startBallast(postgresUrl);
  const { admin } = ballast;
  await using conventional = startProgram(
    process.execPath,
    [join(import.meta.dirname, 'conventional-ledger.ts')],
    {
      env: cleanEnv({ DATABASE_URL: ballast.databaseUrl }),
    },
  );
  const [, conventionalUrl] = await conventional.printed(/ready at (\S+)\/graphql/);
  const { apiKeyCreate } = await admin.data(
    'mutation { apiKeyCreate(input: { name: "bench", role: SERVICE }) { ... on ApiKeyCreated { token } } }',
  );

  /** Deducts from one new night, then checks that the ledger holds exactly what was answered. */
  async function hotNight(url: string) {
    const hotelId = randomUUID();
    const span = `hotelId: "${hotelId}", roomTypeId: "${NIGHT.roomTypeId}", from: "${NIGHT.date}", to: "${NIGHT.date}"`;
    await admin.data(
      `mutation { stockSet(input: { ranges: [{ ${span}, total: 1000000 }] }) { __typename } }`,
    );
    const result = await runLoad({
      url,
      token: apiKeyCreate.token,
      clients: CLIENTS,
      seconds,
      nextRequest: () => ({
        query: DEDUCT,
        variables: { input: { hotelId, ...NIGHT, qty: 1, opId: randomUUID() } },
      }),
      isRight: ({ stockDeduct }) => stockDeduct.changed === 1 && !stockDeduct.duplicated,
    });
    const stored = await admin.data(
      `{ stockCalendar(${span}) { used } ledgerCheck(hotelId: "${hotelId}") { mismatchCount } }`,
    );
    assert.deepEqual(stored, {
      stockCalendar: [{ used: result.count }],
      ledgerCheck: { mismatchCount: 0 },
    });
    return result;
  }

  console.log(
    `\nDeducts on one hot night, ${CLIENTS} clients, ${rounds} rounds of ${seconds} s after a warm-up`,
  );
  for (let round = 0; round < WARM_UP_ROUNDS; round++) {
    for (const url of [conventionalUrl!, admin.url]) await hotNight(url);
  }
  const pairs = await alternate(
    rounds,
    [() => hotNight(conventionalUrl!), () => hotNight(admin.url)],
    ([usual, ours], round) =>
      console.log(
        `  round ${round}: conventional ${whole(usual.rate)}/s, Ballast ${whole(ours.rate)}/s`,
      ),
  );
  for (const [side, name] of ['conventional', 'Ballast'].entries()) {
    const of = (figure: 'rate' | 'p50' | 'p99') => median(pairs.map((pair) => pair[side]![figure]));
    console.log(
      `  ${name}: ${whole(of('rate'))}/s, p50 ${of('p50').toFixed(1)} ms, p99 ${of('p99').toFixed(1)} ms`,
    );
  }
  const ratios = pairs.map(([usual, ours]) => ours.rate / usual.rate);
  const met = median(ratios) >= TARGET_RATIO;
  console.log(
    `  median ratio ${median(ratios).toFixed(1)}x (${Math.min(...ratios).toFixed(1)} to ${Math.max(...ratios).toFixed(1)}), ` +
      `target ${TARGET_RATIO}x: ${met ? 'met' : 'MISSED'}`,
  );
  return met;
}
