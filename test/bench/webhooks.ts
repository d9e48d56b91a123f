import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { mutate } from '../support/carrier.ts';
import { ALLOW_LOOPBACK, type Untyped } from '../support/client.ts';
import { sql } from '../support/postgres.ts';
import { startProgram } from '../support/process.ts';
import { until } from '../support/until.ts';
import { CLIENTS, deducts, ledgerSides, MANY_NIGHTS } from './ledger-workloads.ts';
import { type BenchOptions, compare, judge, median, whole } from './rounds.ts';
import { startBallast } from './servers.ts';

const LONGEST_LAG_MS = 2000;
const WORKLOADS = { 'on one hot night': 1, 'over 10,000 nights': MANY_NIGHTS };
const USED = 'select sum(used)::int as used from inventory_stock';

export async function benchWebhooks(options: BenchOptions) {
  const key = randomBytes(32).toString('base64');
  const program = join(import.meta.dirname, 'webhook-receiver.ts');
  await using receiver = startProgram(process.execPath, [program, key]);
  const [, url] = await receiver.printed(/ready at (\S+)\n/);
  await using plain = await startBallast(options.postgresUrl);
  await using sending = await startBallast(options.postgresUrl, ALLOW_LOOPBACK);
  const endpoint = { url, secret: `whsec_${key}`, topics: ['inventory.stock'], batchSize: 1000 };
  const made = await mutate(sending.admin, 'webhookEndpointCreate', { name: 'bench', ...endpoint });
  assert.equal(made.__typename, 'WebhookEndpointWithSecret');
  const without = await ledgerSides('no endpoint', plain, options.seconds);
  const withOne = await ledgerSides('one endpoint', sending, options.seconds);

  let met = true;
  for (const [where, nights] of Object.entries(WORKLOADS)) {
    const side = withOne(deducts(nights));
    const reports: Untyped[] = [];
    // A round ends when the receiver has the ledger's counts, so that none of its work falls into the next.
    const run = async () => {
      const result = await side.run();
      const [{ used }] = await sql(sending.databaseUrl, USED);
      await until('the receiver has the last counts', async () => {
        reports.push(await (await fetch(url!)).json());
        return reports.at(-1).used === used;
      });
      return result;
    };
    const title = `Deducts ${where}, ${CLIENTS} clients, with a batched webhook endpoint`;
    const isCheap = await compare(
      title,
      options,
      [without(deducts(nights)), { ...side, run }],
      0.9,
    );
    const total = (name: string) => reports.reduce((sum, report) => sum + report[name], 0);
    assert.equal(total('outOfOrder'), 0, 'events out of order');
    const lags: number[] = reports.flatMap(({ lagsMs }) => lagsMs);
    const longest = lags.reduce((most, lag) => Math.max(most, lag));
    console.log(`  ${whole(total('events'))} events in ${whole(total('requests'))} requests`);
    const figure = `age on arrival: p50 ${whole(median(lags))} ms, at most ${whole(longest)} ms`;
    met = judge(figure, `${LONGEST_LAG_MS} ms`, longest <= LONGEST_LAG_MS) && isCheap && met;
  }
  return met;
}
