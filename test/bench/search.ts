import assert from 'node:assert/strict';
import { addDays } from '../../modules/inventory/dates.ts';
import type { Client } from '../support/client.ts';
import { createKey } from '../support/platform-api.ts';
import { sql } from '../support/postgres.ts';
import { alternate, type BenchOptions, judge, median, whole } from './rounds.ts';
import { type Ballast, startBallast } from './servers.ts';

const HOTELS = 1000;
const ROOM_TYPES = 10;
const NIGHTS = 730;
const FIRST_NIGHT = '2031-01-01';
const STAY_NIGHTS = 3;
/** Each room type has from one to ten rooms left, so this many ask for the rare ones that have more. */
const RARE_QTY = 20;
const RARE_EVERY = 97;
const PAGE = 100;
const TARGET_MS = 100;
// The margin is for noise, and for the small table's fitting into PostgreSQL's own memory.
const FLAT_RATIO = 1.5;

const SEARCH = `query ($checkIn: Date!, $checkOut: Date!, $qty: Int!, $hotelIds: [ID!], $after: String, $counts: Boolean!) {
  stockSearch(checkIn: $checkIn, checkOut: $checkOut, qty: $qty, hotelIds: $hotelIds, first: ${PAGE}, after: $after) {
    nodes { hotelId roomTypeId remain } pageInfo { endCursor } totalCount @include(if: $counts) } }`;

const hotelOf = (index: number) => `hotel-${String(index).padStart(4, '0')}`;

/** In the order of the key, as an import writes them. */
async function fill(databaseUrl: string, nights: number) {
  await sql(
    databaseUrl,
    `insert into inventory_stock (hotel_id, room_type_id, date, total, used, held)
     select 'hotel-' || lpad((room / ${ROOM_TYPES})::text, 4, '0'), 'room-' || room % ${ROOM_TYPES},
       date '${FIRST_NIGHT}' + night, case when room % ${RARE_EVERY} = 0 then 40 else 10 end, i % 10, 0
     from (select i, i / $1::int as room, i % $1::int as night
           from (select generate_series(0, ${HOTELS * ROOM_TYPES} * $1::int - 1) as i) as series) as cell`,
    [nights],
  );
  await sql(databaseUrl, 'vacuum analyze inventory_stock');
}

interface Probe {
  name: string;
  client: Client;
  variables: object;
  size: number;
  totalCount?: number;
  /** It ranges over all the nights kept, which in the large table are too many for PostgreSQL's memory. */
  isSpread?: boolean;
}

function stayFrom(night: number) {
  const checkIn = addDays(FIRST_NIGHT, night);
  return { checkIn, checkOut: addDays(checkIn, STAY_NIGHTS) };
}

async function probesOf({ admin }: Ballast): Promise<Probe[]> {
  const all = HOTELS * ROOM_TYPES;
  const rare = Math.ceil(all / RARE_EVERY);
  const hotelIds = Array.from({ length: HOTELS }, (_, index) => hotelOf(index));
  const { client: chain } = await createKey(admin, 'VIEWER', hotelIds);
  const rarePage = await admin.data(SEARCH, { ...stayFrom(0), qty: RARE_QTY, counts: false });
  const after = rarePage.stockSearch.pageInfo.endCursor;
  const probe = (name: string, variables: object, size: number, totalCount?: number): Probe => {
    return { name, client: admin, variables, size, totalCount };
  };
  return [
    probe('all match', { qty: 1 }, PAGE),
    probe('all match, with the count', { qty: 1 }, PAGE, all),
    probe('few match, with the count', { qty: RARE_QTY }, PAGE, rare),
    probe('their last page, with the count', { qty: RARE_QTY, after }, rare - PAGE, rare),
    probe('none match, with the count', { qty: 99 }, 0, 0),
    { ...probe('a key for 1,000 hotels, with the count', { qty: 1 }, PAGE, all), client: chain },
    { ...probe('all match, with the count, on any dates', { qty: 1 }, PAGE, all), isSpread: true },
    probe('one hotel', { qty: 1, hotelIds: [hotelOf(500)] }, ROOM_TYPES, ROOM_TYPES),
  ];
}

/** Each search is for other dates than the last, but among the same on both sides. */
function measurer(probes: Probe[], nights: number) {
  let turn = 0;
  async function time({ name, client, variables, size, totalCount, isSpread }: Probe) {
    const stay = stayFrom((++turn * 101) % ((isSpread ? nights : NIGHTS / 10) - STAY_NIGHTS + 1));
    const asked = { ...stay, ...variables, counts: totalCount !== undefined };
    const startedAt = performance.now();
    const { stockSearch } = await client.data(SEARCH, asked);
    assert.deepEqual([stockSearch.nodes.length, stockSearch.totalCount], [size, totalCount], name);
    return performance.now() - startedAt;
  }
  return async (seconds: number) => {
    const medians: number[] = [];
    for (const probe of probes) {
      const times: number[] = [];
      const end = performance.now() + (seconds * 1000) / probes.length;
      while (performance.now() < end) times.push(await time(probe));
      medians.push(median(times));
    }
    return medians;
  };
}

export async function benchSearch({ postgresUrl, rounds, seconds }: BenchOptions) {
  console.log(
    `\n${whole(HOTELS)} hotels with ${ROOM_TYPES} room types and ${NIGHTS} nights (large), or a tenth of the nights (small)`,
  );
  const startedAt = performance.now();
  await using small = await startBallast(postgresUrl, {}, (url) => fill(url, NIGHTS / 10));
  await using large = await startBallast(postgresUrl, {}, (url) => fill(url, NIGHTS));
  await sql(large.databaseUrl, 'checkpoint');
  console.log(`Filled in ${whole((performance.now() - startedAt) / 1000)} s`);
  const probes = await probesOf(large);
  const [few, many] = [measurer(await probesOf(small), NIGHTS / 10), measurer(probes, NIGHTS)];
  for (const measure of [few, many]) await measure(seconds);

  console.log(`${rounds} rounds of ${seconds} s after a warm-up`);
  const slowest = (times: number[]) => `${Math.max(...times).toFixed(1)} ms at the slowest`;
  const pairs = await alternate(rounds, [() => few(seconds), () => many(seconds)], (pair, round) =>
    console.log(`  round ${round}: small ${slowest(pair[0])}, large ${slowest(pair[1])}`),
  );
  return probes
    .map(({ name, isSpread }, index) => {
      const [smallMs, largeMs] = [0, 1].map((side) =>
        median(pairs.map((pair) => pair[side]![index]!)),
      );
      const ratio = median(pairs.map((pair) => pair[1][index]! / pair[0][index]!));
      return judge(
        `${name}: ${smallMs!.toFixed(1)} and ${largeMs!.toFixed(1)} ms, ratio ${ratio.toFixed(2)}`,
        `under ${TARGET_MS} ms${isSpread ? '' : ` and ${FLAT_RATIO}`}`,
        largeMs! < TARGET_MS && (isSpread === true || ratio < FLAT_RATIO),
      );
    })
    .every(Boolean);
}
