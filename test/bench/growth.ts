import { sql } from '../support/postgres.ts';
import { deducts, ledgerSides, MANY_NIGHTS } from './ledger-workloads.ts';
import { type BenchOptions, compare, whole } from './rounds.ts';
import { startBallast } from './servers.ts';

const [FEW, MANY] = [1_000_000, 10_000_000];

// The opIds are random, as the load's are, so new ones land all over their index.
const FILL = `
  insert into inventory_entry (
    created_at, op_id, op_scope, kind, outcome, hotel_id, room_type_id, date, qty, changed, remain)
  select now() - ($1 - i) * interval '1 s', md5(i::text)::uuid, '', 'DEDUCT', 'APPLIED',
         md5((i % 1000)::text)::uuid, 'double', date '2030-01-01' + i % 731, 1, 1, 5
  from generate_series(1, $1::int) as i`;

const INDEXES = `
  select coalesce('alter table inventory_entry drop constraint ' || conname,
                  'drop index ' || indexrelid::regclass) as drop,
         coalesce('alter table inventory_entry add constraint ' || conname || ' ' || pg_get_constraintdef(rule.oid),
                  pg_get_indexdef(indexrelid)) as make
  from pg_index left join pg_constraint as rule on conindid = indexrelid
  where indrelid = 'inventory_entry'::regclass`;

/** The indexes are made again afterwards, which is several times faster. */
const ledgerOf = (entries: number) => async (databaseUrl: string) => {
  console.log(`  writing ${whole(entries)} entries`);
  const indexes = await sql(databaseUrl, INDEXES);
  for (const { drop } of indexes) await sql(databaseUrl, drop);
  await sql(databaseUrl, FILL, [entries]);
  for (const { make } of indexes) {
    await sql(databaseUrl, `set maintenance_work_mem = '512MB'; ${make}`);
  }
  // An old table has been vacuumed and written out. That work must not fall into a round.
  await sql(databaseUrl, 'vacuum analyze');
  await sql(databaseUrl, 'checkpoint');
};

export async function benchGrowth(options: BenchOptions) {
  const { postgresUrl, seconds } = options;
  console.log('\nA ledger that has grown');
  await using small = await startBallast(postgresUrl, {}, ledgerOf(FEW));
  await using large = await startBallast(postgresUrl, {}, ledgerOf(MANY));
  const few = await ledgerSides(`${whole(FEW)} entries`, small, seconds);
  const many = await ledgerSides(`${whole(MANY)} entries`, large, seconds);
  const work = deducts(MANY_NIGHTS);
  return await compare('Deducts over 10,000 nights', options, [few(work), many(work)], 0.8);
}
