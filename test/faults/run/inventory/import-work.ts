// Each file has nights of a hotel that is selling, and of its annex, which only imports change.
import { graphql } from '../../../generated/gql.ts';
import { type Actor, tapering, type Work } from '../actor.ts';
import { readJson } from '../routes.ts';
import type { Calendar, Change } from './calendar.ts';
import { csvOf, lookAtExport, upload } from './files.ts';
import type { Reading } from './history.ts';
import { dateOf, NIGHTS, nightsFrom, ROOM_TYPE, ROOMS } from './hotels.ts';

// The annex's first nights are set, and the others added to, so no later file hides a second ADD.
const LAST_SET_NIGHT = 5;
const LAST_NIGHT = 10;
// More than an import stages, or writes, at a time.
const LAST_NIGHT_OF_A_LARGE_FILE = 5200;
const FILES_TO_A_LARGE_ONE = 400;
const LARGEST_TOTAL = 1_000_000;

const IMPORT = graphql(`
  mutation FaultImport($input: StockImportInput!) {
    result: stockImport(input: $input) {
      __typename ... on StockImported { nights created changed duplicated }
    }
  }
`);

type Row = Change & { total: number };

interface File {
  mode: 'SET' | 'ADD';
  rows: Row[];
  /** Whether it is refused: whatever is sold meanwhile, or only if its totals are then too low. */
  isRefused?: 'always' | 'perhaps';
}

const annexOf = (hotelId: string) => `${hotelId}-annex`;

function newFile({ random }: Actor, calendar: Calendar, hotelId: string, number: number): File {
  const live = random
    .shuffled(nightsFrom(1, NIGHTS))
    .slice(0, random.between(1, 3))
    .map((night) => ({ hotelId, night, total: calendar.totalOf(hotelId, night)! }));
  const annex = (first: number, last: number, total: number) =>
    nightsFrom(first, last).map((night) => ({ hotelId: annexOf(hotelId), night, total }));
  const adding = (lastNight: number) => [
    ...annex(LAST_SET_NIGHT + 1, lastNight, 1),
    ...live.filter(({ total }) => total < ROOMS.most).map((row) => ({ ...row, total: 1 })),
  ];
  const setting = (totalAfter: (total: number) => number) => [
    ...annex(1, LAST_SET_NIGHT, number),
    ...live.map((row) => ({ ...row, total: totalAfter(row.total) })),
  ];
  if (number % FILES_TO_A_LARGE_ONE === 0) {
    return { mode: 'ADD', rows: adding(LAST_NIGHT_OF_A_LARGE_FILE) };
  }
  switch (number % 5) {
    case 0:
      return { mode: 'ADD', rows: adding(LAST_NIGHT) };
    case 1: {
      const rows = setting((total) => random.between(total, ROOMS.most));
      return { mode: 'SET', rows: rows.map((row) => ({ ...row, closed: random.chance(0.1) })) };
    }
    case 2: {
      const tooMany = annex(LAST_NIGHT, LAST_NIGHT, LARGEST_TOTAL);
      return { mode: 'ADD', rows: [...adding(LAST_NIGHT), ...tooMany], isRefused: 'always' };
    }
    default: {
      const rows = setting((total) => random.between(ROOMS.least, total));
      return { mode: 'SET', rows, isRefused: 'perhaps' };
    }
  }
}

/** Says whether it was applied. */
async function send(actor: Actor, { mode, rows, isRefused }: File) {
  const lines = rows.map(({ hotelId, night, ...values }) => ({
    hotel_id: hotelId,
    room_type_id: ROOM_TYPE,
    date: dateOf(night),
    ...values,
  }));
  const importId = actor.newKey();
  const purpose = { key: importId, refusals: isRefused ? ['ConflictError'] : [], claims: () => [] };
  // A refusal leaves the importId unused. Only an Idempotency-Key keeps a stray send from fitting later.
  if (isRefused === 'perhaps') {
    const variables = { input: { importId, mode, csv: csvOf(lines) } };
    const intent = { ...purpose, kind: 'stockImport', document: IMPORT, variables, header: true };
    return (await actor.perform(intent)).__typename === 'StockImported';
  }
  const read = readJson(({ counts, duplicated }) => ({ ...counts, duplicated }));
  const byRoute = () => {
    const query = `mode=${mode}&importId=${importId}&progress=${actor.random.chance(0.5)}`;
    const request = upload(`/imports/stock?${query}`, lines, read);
    return actor.perform({ ...purpose, kind: 'import of stock', request });
  };
  if ((await byRoute()).__typename.endsWith('Error')) return false;
  // As after a lost answer, which faults cause too seldom for a short run.
  if (mode === 'ADD') await byRoute();
  return true;
}

export function importWork(calendar: Calendar, readings: Reading[]): Work {
  let files = 0;

  const step = async (actor: Actor, hotelId: string) => {
    const file = newFile(actor, calendar, hotelId, files++);
    const startedAt = Date.now();
    if (await send(actor, file)) {
      const before = ({ hotelId: hotel, night }: Row) =>
        (file.mode === 'ADD' && calendar.totalOf(hotel, night)) || 0;
      calendar.note(
        startedAt,
        file.rows.map((row) => ({ ...row, total: before(row) + row.total })),
      );
    }
    const last = Math.max(LAST_NIGHT, ...file.rows.map(({ night }) => night));
    const expected = nightsFrom(1, last).flatMap((night) => {
      const total = calendar.totalOf(annexOf(hotelId), night);
      return total === undefined ? [] : `${dateOf(night)} ${total}`;
    });
    const filter = { hotelId: annexOf(hotelId), to: dateOf(last) };
    readings.push(await lookAtExport(actor, 'stock', filter, ['date', 'total'], expected));
  };

  const taper = tapering(15, 6);
  return async (actor) => [
    [4, () => calendar.withHotel(actor.random, (hotelId) => taper(() => step(actor, hotelId)))],
  ];
}
