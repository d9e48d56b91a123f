import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { anyDatabase, deploy, temporaryFolder } from '../support/deployment.ts';
import { compareFile } from '../support/files.ts';
import { Hotel, may } from '../support/hotel.ts';
import { runBallast } from '../support/process.ts';
import { queriesOf } from '../support/statements.ts';

const on = deploy(anyDatabase());

const holds = (...args: string[]) =>
  runBallast(['holds', ...args], { BALLAST_URL: on.a.url, BALLAST_TOKEN: on.a.token! });

function insertHolds(hotel: Hotel, count: number, checkIn: string) {
  return on.sql(
    `insert into inventory_hold_round (hotel_id, key, round, hold_id, version, state, room_type_id,
       check_in, check_out, qty, took_rooms, confirmed, created_at)
     select '${hotel.id}', 'k' || n, 0, gen_random_uuid(), 1, 'HELD', 'double', date '${checkIn}' + n % 300,
       date '${checkIn}' + n % 300 + 1, 1, false, false, '2020-01-01' from generate_series(1, ${count}) as n`,
  );
}

it('exports holds, reconciles them, and writes every difference', async () => {
  using folder = temporaryFolder();
  const [list, output] = [join(folder.path, 'list.csv'), join(folder.path, 'found.csv')];
  const hotel = await Hotel.stocked(on.a, 5);
  await insertHolds(hotel, 450, may(1));
  const reconcile = (...flags: string[]) =>
    holds('reconcile', list, '--as-of', '2021-01-01T08:00:00+08:00', ...flags);
  expect(await holds('export', list, '--hotel-id', hotel.id, '--state', 'HELD')).toMatchObject({
    code: 0,
  });
  expect(await reconcile()).toMatchObject({
    code: 0,
    output: expect.stringMatching(/match their holds: 450\n.*No differences\.\n$/s),
  });

  writeFileSync(list, `hotel,key,room type,check in,nights\n${hotel.id},k1,double,${may(2)},x`);
  expect(await reconcile('--output', output)).toMatchObject({
    code: 1,
    output: expect.stringMatching(/Line 2: nights .*\nNothing was compared\.\n$/),
  });
  expect(existsSync(output)).toBe(false);
  expect((await reconcile('--output', list)).output).toContain('name another file');

  writeFileSync(list, `hotel,key,room type,check in,nights\n${hotel.id},k1,double,${may(2)},2`);
  const { code, output: printed } = await reconcile('--output', output);
  expect(code).toBe(1);
  expect(printed).toContain('Holds without a booking: 449\n');
  expect(printed).toContain('and 429 more');
  expect(printed).toContain('k1 (line 2): another stay (check_out)');
  expect(printed).toContain('Differences: 450.');
  const csv = readFileSync(output, 'utf8');
  expect(csv).toMatch(/^\ufeffkind,reason,hotel_id,key,/);
  expect(csv.trimEnd().split('\r\n')).toHaveLength(451);
});

it.runIf(anyDatabase() === 'PostgreSQL')('reads no stay that has ended', async () => {
  const hotel = await Hotel.stocked(on.a, 5);
  await insertHolds(hotel, 50_000, '2019-01-01');
  await hotel.place('coming');
  await on.sql('analyze inventory_hold_round');
  const file = ['hotel,key,room type,check in,nights', `${hotel.id},new,double,${may(1)},1`];
  const statements = await queriesOf(async () => {
    const { counts } = await compareFile(on.a, 'bookings', file, { asOf: '2021-01-01T00:00:00Z' });
    expect(counts).toMatchObject({ holdsWithoutBooking: 0, bookingsWithoutHold: 1, passedOver: 1 });
  });
  const [read, ...others] = statements.filter(({ text }) => text.includes('inventory_hold_round'));
  expect(others).toEqual([]);
  const tables = `with staged(hotel_id, key, tidy_key, bare_key, marks) as (values ('${hotel.id}', 'new', null, null, null::jsonb)), hotel(hotel_id) as materialized (values ('${hotel.id}'))`;
  const [row] = await on.sql(
    `explain (analyze, buffers, format json) ${read!.text.replace(/^create temporary table hold as/, tables)}`,
  );
  const plan = row['QUERY PLAN'][0].Plan;
  expect(plan['Shared Hit Blocks'] + plan['Shared Read Blocks']).toBeLessThan(50);
});
