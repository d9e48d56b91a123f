// The requests that the `cards` benchmark times.
import assert from 'node:assert/strict';
import { mutate } from '../support/carrier.ts';
import type { Client, Untyped } from '../support/client.ts';
import { sql } from '../support/postgres.ts';
import { CARRIERS, iccidOf, POOLED_CARRIER, RECORDS_PER_CARD } from './card-rows.ts';
import { ENTRIES_PER_CARD, USAGE_DAYS } from './card-usage-rows.ts';

const TIME_RATIO = 2;
// For what must not grow at all. The margin is for noise, as these take a few milliseconds.
const FLAT_RATIO = 1.5;
const READING_BYTES = 1000;
const DAY_MS = 86_400_000;

const CARD = 'iccid state usedBytes carrier { code }';
const RECORD = `action source outcome errorCategory createdAt carrier { code } card { ${CARD} }`;

interface List {
  name: string;
  query: string;
  /** How many nodes it must give, so that both sides do the same work. */
  size?: number;
}

/** One request that is timed. It checks its own answer. */
export interface Probe {
  name: string;
  ratio: number;
  run(): Promise<void>;
}

/** The same lists for a fleet of any size. */
export async function listsOf(
  admin: Client,
  cardCount: number,
  carrierId: string,
): Promise<List[]> {
  const page =
    (field: string, nodes: string, order = '') =>
    (filter: string, after?: string) =>
      `{ page: ${field}(filter: { ${filter} }, ${order} first: 100 ${after ? `, after: "${after}"` : ''}) {
         nodes { ${nodes} } pageInfo { endCursor } } }`;
  const byUsage = page('cards', `${CARD} cycle { bytes }`, 'order: MOST_USAGE,');
  const [cards, records] = [page('cards', CARD), page('stopResumeRecords', RECORD)];
  const cursorOf = async (query: string) => (await admin.data(query)).page.pageInfo.endCursor;
  const now = Date.now();
  const daysAgo = (days: number) => `"${new Date(now - days * DAY_MS).toISOString()}"`;
  const range = `from: ${daysAgo(93)}, to: ${daysAgo(0)}`;
  const lateIccid = iccidOf(Math.floor(cardCount * 0.8));
  const deepCard = await cursorOf(cards(`iccidPrefix: "${lateIccid.slice(0, -1)}"`));
  const deepRecord = await cursorOf(records(`from: ${daysAgo(93)}, to: ${daysAgo(70)}`));
  const carrier = `carrierId: "${carrierId}"`;
  const nameOf = (list: string, filter: string) =>
    `${list} ${filter.replaceAll(/: ".*?"/g, '') || '(all)'}`;

  const ofCards = (filter: string) => ({ name: nameOf('cards', filter), query: cards(filter) });
  const ofRecords = (filter: string) => ({
    name: nameOf('records', filter),
    query: records(`${range}, ${filter}`),
  });
  return [
    ...[
      '',
      carrier,
      'state: UNKNOWN',
      `${carrier}, state: STOPPED`,
      `iccidPrefix: "${lateIccid.slice(0, -3)}"`,
      'hasError: true',
      'hasError: false',
      'errorCategory: TIMEOUT',
      'retired: true',
      'stopReason: MANUAL',
    ].map(ofCards),
    ...['tenantId: "tenant-7"', 'tenantId: "small"', 'label: "label-3"', 'label: "rare"'].map(
      (filter) => ({ name: `cards ${filter}`, query: cards(filter) }),
    ),
    ...['', carrier, 'tenantId: "tenant-7"'].map((filter) => ({
      name: `${nameOf('cards', filter)}, by usage`,
      query: byUsage(filter),
    })),
    { ...ofCards('stopReason: POOL'), size: 0 },
    ...['', carrier, 'state: STOPPED'].map((filter) => ({
      name: `${nameOf('cards', filter)}, deep`,
      query: cards(filter, deepCard),
    })),
    ...[
      '',
      carrier,
      'action: RESUME',
      'source: MANUAL',
      'outcome: UNKNOWN',
      'errorCategory: TIMEOUT',
      `${carrier}, outcome: UNKNOWN`,
    ].map(ofRecords),
    ...['', carrier, 'outcome: UNKNOWN'].map((filter) => ({
      name: `${nameOf('records', filter)}, deep`,
      query: records(`${range}, ${filter}`, deepRecord),
    })),
    { ...ofCards(`iccidSuffix: "${lateIccid.slice(-6)}"`), size: 1 },
    // What matches nothing must not be looked for in every row.
    ...['outcome: ACCEPTED', 'source: AUTO_RENEWAL', 'errorCategory: NETWORK'].map((filter) => ({
      ...ofRecords(filter),
      size: 0,
    })),
    { ...ofRecords(`iccid: "${lateIccid}"`), size: 3 },
    {
      name: "a card's records",
      query: `{ card(iccid: "${lateIccid}") { page: records(first: 100) { nodes { ${RECORD} } } } }`,
      size: RECORDS_PER_CARD,
    },
  ];
}

export function pageProbe(admin: Client, { name, query, size = 100 }: List): Probe {
  const run = async () => {
    const data: Untyped = await admin.data(query);
    assert.equal((data.card ?? data).page.nodes.length, size, name);
  };
  return { name, ratio: TIME_RATIO, run };
}

/** Each time of another card, as one card's rows would stay in the database's memory. */
export function cardProbes(admin: Client, cardCount: number): Probe[] {
  const day = (ago: number) => new Date(Date.now() - ago * DAY_MS).toISOString().slice(0, 10);
  const days = `usageDays(from: "${day(USAGE_DAYS - 1)}", to: "${day(0)}") { day bytes }`;
  const history = 'history { nodes { cause state cycleBytes createdAt reasonsSet { kind } } }';
  let turn = 0;
  const read = async (selection: string): Promise<Untyped> => {
    const query = `query ($iccid: String!) { card(iccid: $iccid) { ${selection} } }`;
    // Of the last carrier, which is not polled.
    const iccid = iccidOf((++turn * 7919 * CARRIERS - 1) % cardCount);
    return (await admin.data(query, { iccid })).card;
  };
  return [
    {
      name: "a card's history",
      ratio: TIME_RATIO,
      run: async () => assert.equal((await read(history)).history.nodes.length, ENTRIES_PER_CARD),
    },
    {
      name: "a card's usage days",
      ratio: TIME_RATIO,
      run: async () => assert.equal((await read(days)).usageDays.length, USAGE_DAYS),
    },
  ];
}

export async function countProbes(
  admin: Client,
  databaseUrl: string,
  carrierId: string,
): Promise<Probe[]> {
  const probe = async (name: string, args: string, where: string): Promise<Probe> => {
    const [counted] = await sql(
      databaseUrl,
      `select count(*)::int as total, count(*) filter (where state = 'STOPPED')::int as stopped
       from stop_resume_card where retired_at is null and ${where}`,
    );
    const query = `{ cardCounts${args} { total stopped } }`;
    const run = async () => assert.deepEqual({ ...(await admin.data(query)).cardCounts }, counted);
    return { name, ratio: FLAT_RATIO, run };
  };
  return [
    await probe("the fleet's counts", '', 'true'),
    await probe("a carrier's counts", `(carrierId: "${carrierId}")`, `carrier_id = '${carrierId}'`),
    await probe("a tenant's counts", '(tenantId: "tenant-7")', `tenant_id = 'tenant-7'`),
  ];
}

/** The pool has a fifth of the fleet. Each reading must show in its total at once. */
export async function poolProbe(admin: Client, poolId: string): Promise<Probe> {
  const iccid = iccidOf(POOLED_CARRIER);
  const { card, cardPool } = await admin.data(
    `{ card(iccid: "${iccid}") { usedBytes } cardPool(id: "${poolId}") { usedBytes } }`,
  );
  const selection = '... on CardUsageReported { card { pool { usedBytes } } }';
  let added = 0;
  const run = async () => {
    added += READING_BYTES;
    const input = { iccid, usedBytes: card.usedBytes + added, measuredAt: new Date() };
    const reported = await mutate(admin, 'cardUsageReport', input, selection);
    assert.equal(reported.card.pool.usedBytes, cardPool.usedBytes + added);
  };
  return { name: "a reading, with its pool's check", ratio: FLAT_RATIO, run };
}
