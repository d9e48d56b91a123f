// What happened to an operation or a hold.
import {
  isUuid,
  query,
  type TimelinePart,
  type TimelineReading,
  type TimelineReference,
  type TimelineSource,
} from '../../server/index.ts';
import { databaseNow } from '../../server/public/database.ts';
import { HoldRound } from './entities.ts';
import { type HoldName, hotelsIn, nameOfHold, namesFromLedger } from './hold-search.ts';
import { holdOf, type Posting, postingEntry, roundEntries } from './timeline-entries.ts';

/** The indexes of opIds and of holds have no order in time, so the latest are chosen among so many. */
const SEARCHED_ENTRIES = 2000;

// OFFSET keeps the planner from reading a hotel's whole ledger for one id.
const postingsWhere = (condition: string): string => `
  select id::text as serial, op_id as "opId", kind, outcome, hotel_id as "hotelId",
         room_type_id as "roomTypeId", date::text, qty, changed, remain, cause, caller, loaded,
         hold_id as "holdId", created_at as "createdAt"
  from (
    select * from (select * from inventory_entry where ${condition} offset 0) as named
    where $2::text[] is null or hotel_id = any($2::text[]) limit ${SEARCHED_ENTRIES}
  ) as entry order by created_at desc, id desc limit $3`;
const BY_OP_ID = postingsWhere('op_id = $1');
const BY_HOLDS = postingsWhere('hold_id = any($1::uuid[])');

async function readPostings(
  sql: string,
  wanted: string | string[],
  { em, tenantIds, limit }: TimelineReading,
): Promise<Posting[]> {
  const rows = await query<Posting>(em, sql, [wanted, tenantIds, limit + 1]);
  return rows.map((row) => ({ ...row, createdAt: new Date(row.createdAt) }));
}

/** The rounds of the holds with this key or id, or that wrote one of these entries. */
async function readRounds(
  id: string,
  postings: Posting[],
  reading: TimelineReading,
): Promise<HoldRound[]> {
  const { em, tenantIds } = reading;
  const holdIds = postings.flatMap(({ holdId }) => holdId ?? []);
  const names: HoldName[] =
    holdIds.length > 0 ? [...(await namesFromLedger(em, holdIds)).values()] : [];
  const byId = isUuid(id) ? await nameOfHold(em, id) : undefined;
  if (byId && (!tenantIds || tenantIds.includes(byId.hotelId))) names.push(byId);
  const hotelId = tenantIds ?? (await hotelsIn(em, 'inventory_hold_round'));
  return roundsNamed([{ hotelId, key: id }, ...names], reading);
}

function roundsNamed(
  names: { hotelId: string | string[]; key: string }[],
  { em, limit }: TimelineReading,
): Promise<HoldRound[]> {
  return em.find(
    HoldRound,
    { $or: names },
    { orderBy: { createdAt: 'desc', round: 'desc' }, limit: limit + 1, disableIdentityMap: true },
  );
}

async function holdsPart(
  read: () => Promise<HoldRound[]>,
  reading: TimelineReading,
): Promise<TimelinePart> {
  const { em, limit } = reading;
  // Read first, so that a hold that was confirmed in time is not shown as expired.
  const now = await databaseNow(em);
  const rounds = await read();
  const holds = Map.groupBy(rounds.slice(0, limit), ({ holdId }) => holdId);
  const posted = holds.size > 0 ? await readPostings(BY_HOLDS, [...holds.keys()], reading) : [];
  const postings = Map.groupBy(posted.slice(0, limit), ({ holdId }) => holdId);
  return {
    entries: [...holds].flatMap(([holdId, own]) =>
      roundEntries(own, postings.get(holdId) ?? [], now),
    ),
    references: rounds.slice(0, limit).map(holdOf),
    isCut: [rounds, posted].some(({ length }) => length > limit),
  };
}

async function find(id: string, reading: TimelineReading): Promise<TimelinePart> {
  const named = await readPostings(BY_OP_ID, id, reading);
  const operations = named.slice(0, reading.limit).filter(({ holdId }) => !holdId);
  const part = await holdsPart(() => readRounds(id, named, reading), reading);
  return {
    ...part,
    entries: [...operations.map((posting) => postingEntry(posting)), ...part.entries],
    isCut: part.isCut || named.length > reading.limit,
  };
}

async function follow(
  references: TimelineReference[],
  reading: TimelineReading,
): Promise<TimelinePart> {
  const names = references.flatMap(({ kind, name, tenantId }) =>
    kind === 'hold' && name && tenantId ? [{ hotelId: tenantId, key: name }] : [],
  );
  if (names.length === 0) return { entries: [] };
  return holdsPart(() => roundsNamed(names, reading), reading);
}

export const timeline: TimelineSource = {
  access: { role: 'VIEWER', tenants: 'filtered' },
  cost: 8000,
  find,
  follow,
};
