import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { until } from '../../support/until.ts';
import type { Effect, EffectKind, Outside, Stored, Subscriber } from './history.ts';
import type { Site } from './site.ts';
import { EFFECTS, LISTS, POSITIONS, STATES, UNFINISHED } from './stored-sql.ts';

const SETTLE_PATIENCE_MS = 180_000;
const SETTLE_PAUSE_MS = 250;
const CATCH_UP_PATIENCE_MS = 60_000;

async function readStored(client: pg.Client, firstCursor: string) {
  const rows = async (text: string, values?: unknown[]) => (await client.query(text, values)).rows;
  const stored = { effects: [] as Effect[], feeds: {} } as Stored;
  for (const [kind, text] of Object.entries(EFFECTS) as [EffectKind, string][]) {
    for (const { key, isOwn, ...facts } of await rows(text)) {
      stored.effects.push({ kind, key, isOwn, facts });
    }
  }
  for (const [name, text] of Object.entries(LISTS))
    Object.assign(stored, { [name]: await rows(text) });
  for (const [topic, text] of Object.entries(STATES)) {
    const events = await rows(POSITIONS, [topic, firstCursor.split('.')[1]]);
    stored.feeds[topic] = {
      positions: events.map(({ position }) => position),
      states: Object.fromEntries((await rows(text)).map(({ id, state }) => [id, state])),
    };
  }
  return stored;
}

function readOutside({ receivers, carrier, alipay }: Site, iccids: string[]): Outside {
  // Alipay's numbers are Ballast's ids, with `_` for `-`.
  const idOf = (number: string) => number.replaceAll('_', '-');
  const trades = [...alipay.trades.values()].map(({ number, paid, refunds, refusal }) => ({
    refusesRefunds: refusal !== undefined,
    paymentId: idOf(number),
    paid,
    refunds: [...refunds].map(([request, amount]) => ({ id: idOf(request), amount })),
  }));
  return { arrivals: structuredClone(receivers.arrivals), ...carrier.received(iccids), trades };
}

/**
 * Waits until Ballast has nothing left to do, and reads one snapshot of that moment. If it never
 * comes, `unfinished` says why, and the checker gets what there is.
 */
export async function snapshot(site: Site) {
  const client = new pg.Client(site.postgres.url);
  await client.connect();
  try {
    const deadline = performance.now() + SETTLE_PATIENCE_MS;
    for (;;) {
      await client.query('begin isolation level repeatable read');
      const { rows } = await client.query(UNFINISHED);
      if (rows.length === 0 || performance.now() > deadline) {
        const cards = (await client.query(LISTS.cards)).rows.map(({ iccid }) => iccid);
        return {
          unfinished: rows.map(({ what, count }) => `There are still ${count} ${what}.`),
          outside: readOutside(site, cards),
          stored: await readStored(client, site.firstCursor),
        };
      }
      await client.query('rollback');
      await sleep(SETTLE_PAUSE_MS);
    }
  } finally {
    await client.end();
  }
}

/** What each subscriber has received, up to the snapshot's last event of its topic. */
export async function catchUp(subscribers: Subscriber[], { feeds }: Stored) {
  const endOf = ({ topic }: Subscriber) => feeds[topic]?.positions.at(-1) ?? 0;
  const hasCaughtUp = (one: Subscriber) => (one.events.at(-1)?.position ?? 0) >= endOf(one);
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
