import assert from 'node:assert/strict';
import { createReadStream } from 'node:fs';
import { mkdtempDisposable, readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import pg from 'pg';
import { from as copyFrom } from 'pg-copy-streams';
import { decodeRow } from '../../server/services/events/encoding.ts';
import { mutate } from '../support/carrier.ts';
import { SECRETS } from '../support/client.ts';
import { sql } from '../support/postgres.ts';
import { runBallast } from '../support/process.ts';
import { until } from '../support/until.ts';
import * as files from './import-files.ts';
import { alternate, type BenchOptions, judge, median, whole } from './rounds.ts';
import { type Ballast, startBallast } from './servers.ts';

const FULL_ROWS = 1_000_000;
const FEWEST_ROWS = 100_000;
const FULL_SECONDS = 5;
const TIME_RATIO = 4;
const MEMORY_MIB = 300;
const SEQUENCING_PATIENCE_MS = 120_000;

interface Workload {
  noun: string;
  /** The command, with its file. */
  command: string[];
  /** Readies a new server, and writes the file for COPY. */
  prepare(server: Ballast, path: string): Promise<unknown>;
  /** The table and its columns, for COPY. */
  target: string;
  /** A FROM whose `stored` must be the same after the command as after COPY. */
  rows: string;
  topic: string;
}

/** The kernel's count, which misses no short peak. */
async function peakMegabytes({ pid }: Ballast) {
  const status = await readFile(`/proc/${pid}/status`, 'utf8');
  return Number(/^VmHWM:\s*(\d+) kB/m.exec(status)![1]) / 1024;
}

/** In seconds. What came before must not be written out meanwhile. */
async function timed(server: Ballast, work: () => Promise<unknown>) {
  await sql(server.databaseUrl, 'checkpoint');
  const startedAt = performance.now();
  await work();
  return (performance.now() - startedAt) / 1000;
}

async function command({ admin }: Ballast, args: string[]) {
  const { code, output } = await runBallast(args, { ...SECRETS, BALLAST_URL: admin.url });
  if (code !== 0) throw new Error(`ballast ${args.join(' ')} failed:\n${output.slice(0, 2000)}`);
}

async function copy({ databaseUrl }: Ballast, target: string, path: string) {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  const stream = client.query(copyFrom(`copy ${target} from stdin (format csv, header)`));
  await pipeline(createReadStream(path), stream).finally(() => client.end());
}

async function fingerprint({ databaseUrl }: Ballast, rows: string) {
  const summary = 'count(*)::int as count, sum(hashtextextended(stored::text, 0)) as digest';
  return (await sql(databaseUrl, `select ${summary} from ${rows}`))[0];
}

/** The nights or cards that the topic's events tell of. */
async function announced({ databaseUrl }: Ballast, topic: string) {
  await until(
    'the events are on the feed',
    async () => (await sql(databaseUrl, 'select from platform_pending_event limit 1')).length === 0,
    SEQUENCING_PATIENCE_MS,
  );
  const rows = await sql(databaseUrl, 'select data from platform_event where topic = $1', [topic]);
  return rows.reduce((count, { data }) => count + decodeRow(data).flat().length, 0);
}

async function againstCopy(options: BenchOptions, folder: string, count: number, load: Workload) {
  console.log(`\nImport of ${whole(count)} ${load.noun}; ${options.rounds} rounds`);
  const copyFile = join(folder, 'copy.csv');
  const side = (isImport: boolean) => async () => {
    await using server = await startBallast(options.postgresUrl);
    await load.prepare(server, copyFile);
    const seconds = await timed(server, () =>
      isImport ? command(server, load.command) : copy(server, load.target, copyFile),
    );
    if (isImport) assert.equal(await announced(server, load.topic), count);
    const stored = await fingerprint(server, load.rows);
    // Last, so that it includes the server's work on the events.
    return { seconds, stored, megabytes: await peakMegabytes(server) };
  };
  const pairs = await alternate(options.rounds, [side(false), side(true)], ([base, own], round) => {
    assert.deepEqual(own.stored, { count, digest: base.stored.digest });
    console.log(
      `  round ${round}: COPY ${base.seconds.toFixed(1)} s, ` +
        `import ${own.seconds.toFixed(1)} s in ${whole(own.megabytes)} MiB`,
    );
  });
  const ratios = pairs.map(([base, own]) => own.seconds / base.seconds);
  const [least, ratio, most] = [Math.min(...ratios), median(ratios), Math.max(...ratios)];
  const peak = Math.max(...pairs.map(([, own]) => own.megabytes));
  const figure = `median ratio ${ratio.toFixed(2)}x (${least.toFixed(2)} to ${most.toFixed(2)})`;
  return [
    judge(figure, `at most ${TIME_RATIO}x`, ratio <= TIME_RATIO),
    judge(`peak memory ${whole(peak)} MiB`, `at most ${MEMORY_MIB} MiB`, peak <= MEMORY_MIB),
  ].every(Boolean);
}

async function nights(folder: string, count: number): Promise<Workload> {
  const file = join(folder, 'nights.csv');
  const columns = 'hotel_id,room_type_id,date,total';
  const lineOf = (index: number) => `${files.nightOf(index)},${files.totalOf(index)}`;
  await files.writeLines(file, columns, count, lineOf);
  const copied = `${columns},used,held`;
  return {
    noun: 'nights',
    command: ['stock', 'import', file, '--mode', 'SET'],
    prepare: (_, path) => files.writeLines(path, copied, count, (index) => `${lineOf(index)},0,0`),
    target: `inventory_stock (${copied})`,
    rows: 'inventory_stock as stored',
    topic: 'inventory.stock',
  };
}

async function cards(folder: string, count: number): Promise<Workload> {
  const file = join(folder, 'cards.csv');
  const order = files.shuffled(count);
  await files.writeLines(file, files.CARD_COLUMNS, count, (index) =>
    files.cardOf(order[index]!, files.CARRIER_CODES),
  );
  const copied = `id,${files.STORED_CARD_COLUMNS}`;
  return {
    noun: 'cards in random order',
    command: ['cards', 'import', file],
    async prepare({ admin }, path) {
      const ids: string[] = [];
      for (const code of files.CARRIER_CODES) {
        const input = { code, name: code };
        ids.push((await mutate(admin, 'carrierCreate', input, '... on Carrier { id }')).id);
      }
      await files.writeLines(path, copied, count, (at) => files.storedCardOf(order[at]!, ids));
    },
    target: `stop_resume_card (${copied})`,
    rows: `(select iccid, code, state, phone_number, tenant_id
      from stop_resume_card join gateway_carrier on gateway_carrier.id = carrier_id) as stored`,
    topic: 'stop-resume.card',
  };
}

/** One run of each on one server, so a peak is also that of the commands before it. */
async function moveIn(
  { postgresUrl }: BenchOptions,
  folder: string,
  count: number,
  load: Workload,
) {
  console.log(`\nAn export and a cut-over of ${whole(count)} rows, after their import; no targets`);
  const path = (name: string) => join(folder, `${name}.csv`);
  const night = 'hotel_id,room_type_id,date';
  await files.writeLines(path('counts'), `${night},used`, count, (at) => `${files.nightOf(at)},2`);
  await files.writeLines(
    path('operations'),
    `op_id,kind,${night},qty,changed,remain`,
    count,
    (at) => `order-${at},DEDUCT,${files.nightOf(at)},2,2,${files.totalOf(at) - 2}`,
  );
  await using server = await startBallast(postgresUrl);
  const hotels = new Set(Array.from({ length: count }, (_, at) => files.hotelOf(at)));
  await command(server, ['cutover', 'begin', ...hotels]);
  await command(server, load.command);
  for (const args of [
    ['stock', 'export', path('export')],
    ['cutover', 'counts', path('counts')],
    ['cutover', 'operations', path('operations')],
  ]) {
    const seconds = await timed(server, () => command(server, args));
    const megabytes = await peakMegabytes(server);
    console.log(`  ${args[0]} ${args[1]}: ${seconds.toFixed(1)} s, ${whole(megabytes)} MiB`);
  }
  assert.equal((await readFile(path('export'), 'utf8')).trimEnd().split('\n').length, count + 1);
  const [stored] = await sql(
    server.databaseUrl,
    `select (select count(*) from inventory_stock where used = 2)::int as nights,
            (select count(*) from inventory_entry where op_id like 'order-%')::int as operations`,
  );
  assert.deepEqual(stored, { nights: count, operations: count });
}

export async function benchImports(options: BenchOptions) {
  const scaled = Math.round(FULL_ROWS * Math.min(options.seconds / FULL_SECONDS, 1));
  const count = Math.max(scaled, FEWEST_ROWS);
  await using folder = await mkdtempDisposable(join(tmpdir(), 'ballast-imports-'));
  const calendar = await nights(folder.path, count);
  const met = [
    await againstCopy(options, folder.path, count, calendar),
    await againstCopy(options, folder.path, count, await cards(folder.path, count)),
  ];
  await moveIn(options, folder.path, count, calendar);
  return met.every(Boolean);
}
