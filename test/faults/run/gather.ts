import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { sql } from '../../support/postgres.ts';
import { until } from '../../support/until.ts';
import { STORED_ALERTS } from './alerts.ts';
import type { Domain, Feed } from './domain.ts';
import type { Outside, Stored, Subscriber } from './history.ts';
import type { RunningDomain, Site } from './site.ts';
import { positionOf } from './subscribers.ts';

const SETTLE_PATIENCE_MS = 180_000;
const SETTLE_PAUSE_MS = 250;
const CATCH_UP_PATIENCE_MS = 60_000;

const POSITIONS = `
  select position::float8 from platform_event where topic = $1 and position > $2 order by position`;

const PAUSES = `
  select after ->> 'cause' as cause from platform_audit_event where action = 'outsideCallsPause'`;

const UNFINISHED = {
  'events to number': 'platform_pending_event',
  'alerts to send': `notifications_notification
    where origin = 'ALERT' and state in ('READY', 'CLAIMED', 'SENDING', 'RETRY_WAIT')`,
};

function unfinishedSql(domains: Domain[]) {
  const counts = [UNFINISHED, ...domains.map((domain) => domain.unfinished)]
    .flatMap(Object.entries)
    .map(([what, rows]) => `select ${pg.escapeLiteral(what)} as what, count(*)::int from ${rows}`);
  return `select * from (${counts.join(' union all ')}) as unfinished where count > 0`;
}

function addLists(to: object, lists: object) {
  for (const name of Object.keys(lists)) assert.ok(!(name in to), `Two lists are named ${name}.`);
  Object.assign(to, lists);
}

async function readStored(client: pg.Client, domains: Domain[], firstCursor: string) {
  const rows = async (text: string, values?: unknown[]) => (await client.query(text, values)).rows;
  const pauses = (await rows(PAUSES)).map(({ cause }) => cause);
  const stored: Stored = { effects: [], unfinished: [], pauses, feeds: {} };
  for (const { effects, lists, feeds } of domains) {
    for (const [kind, text] of Object.entries(effects)) {
      for (const { key, isOwn, ...facts } of await rows(text)) {
        stored.effects.push({ kind, key, isOwn, facts });
      }
    }
    for (const [name, text] of Object.entries<string>(lists)) {
      addLists(stored, { [name]: await rows(text) });
    }
    for (const { topic, states } of feeds) {
      const events = await rows(POSITIONS, [topic, positionOf(firstCursor)]);
      stored.feeds[topic] = {
        positions: events.map(({ position }) => position),
        states: Object.fromEntries((await rows(states)).map(({ id, state }) => [id, state])),
      };
    }
  }
  return stored;
}

async function readOutside(domains: RunningDomain[], stored: Stored) {
  const outside: Outside = { effects: [] };
  for (const domain of domains) {
    const { effects = [], ...lists } = (await domain.received?.(stored)) ?? {};
    outside.effects = outside.effects.concat(effects);
    addLists(outside, lists);
  }
  return outside;
}

/**
 * Waits until Ballast has nothing left to do, and reads one snapshot of that moment. If it never
 * comes, `stored.unfinished` says why, and the checker gets what there is.
 */
export async function snapshot(site: Site, domains: RunningDomain[], firstCursor: string) {
  for (const domain of domains) await domain.calmDown?.();
  const client = new pg.Client(site.postgres.url);
  await client.connect();
  try {
    const deadline = performance.now() + SETTLE_PATIENCE_MS;
    for (;;) {
      await client.query('begin isolation level repeatable read');
      const { rows: unfinished } = await client.query(unfinishedSql(domains));
      if (unfinished.length === 0 || performance.now() > deadline) {
        const stored = { ...(await readStored(client, domains, firstCursor)), unfinished };
        const outside = await readOutside(domains, stored);
        const alerts = site.onCall.withArrivals((await client.query(STORED_ALERTS)).rows);
        return { stored, outside, alerts };
      }
      await client.query('rollback');
      await sleep(SETTLE_PAUSE_MS);
    }
  } finally {
    await client.end();
  }
}

export async function readFeedPositions({ postgres }: Site, feeds: Feed[], firstCursor: string) {
  const positions: Record<string, number[]> = {};
  for (const { topic } of feeds) {
    const events = await sql(postgres.url, POSITIONS, [topic, positionOf(firstCursor)]);
    positions[topic] = events.map(({ position }) => position);
  }
  return positions;
}

/** What each subscriber has received, up to the snapshot's last event of its topic. */
export async function catchUp(subscribers: Subscriber[], { feeds }: Stored) {
  const endOf = ({ topic }: Subscriber) => feeds[topic]?.positions.at(-1) ?? 0;
  const hasCaughtUp = (one: Subscriber) =>
    one.isExpired || (one.events.at(-1)?.position ?? 0) >= endOf(one);
  // One that never does has a gap, which is the checker's to report.
  await until(
    'subscribers catch up',
    () => subscribers.every(hasCaughtUp),
    CATCH_UP_PATIENCE_MS,
  ).catch(() => {});
  return subscribers.map((one) => ({
    ...one,
    events: one.events.filter(({ position }) => position <= endOf(one)),
  }));
}
