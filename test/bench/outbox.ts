import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { ALLOW_LOOPBACK, type Client } from '../support/client.ts';
import { openChannel, recordIdOf } from '../support/outbox.ts';
import { sql } from '../support/postgres.ts';
import { alternate, type BenchOptions, judge, median, percentile, whole } from './rounds.ts';
import { startBallast } from './servers.ts';

const FINISHED_ROWS = 1_000_000;
const BACKLOG_PER_SECOND = 1000;
// What one bulk retry restores.
const MAX_BACKLOG = 10_000;
// Long enough for the last report's work to be over, so that each meets an idle server.
const IDLE_MS = 100;
const TARGET_DELAY_MS = 100;
const TOLERANCE = 0.2;

// Ids grow with time, as real ones do, and all are older than any that the run makes.
const FILL = `
  with finished as (
    insert into notifications_notification (
      id, tenant_id, origin, dedupe_key, execution_identity, tenant_name, subject, stage, reason,
      record_id, content, channel, state, attempt_count, failure_count, in_doubt, queued_at,
      updated_at, created_at)
    select (lpad(to_hex(i), 12, '0') || left(md5(i::text), 20))::uuid, 'tenant-' || i % 100,
           'FAILURE', encode(sha256(i::text::bytea), 'hex'), 'execution-' || i, 'Acme', 'A booking',
           'import', 'TIMEOUT', 'record-' || md5(i::text)::uuid, repeat(md5(i::text), 6),
           'default', 'ACCEPTED', 1, 0, false, at, at, at
    from generate_series(1, ${FINISHED_ROWS}) as i,
         lateral (select now() - (${FINISHED_ROWS} - i) * interval '1 s' as at) as clock
    returning id, channel, created_at
  )
  insert into notifications_attempt (
    notification_id, number, channel, outcome, http_status, late, started_at, finished_at)
  select id, 1, channel, 'ACCEPTED', 200, false, created_at, created_at from finished`;

/** Notifications a second, from the bulk retry of a paused backlog to the last one's arrival. */
async function drain(admin: Client, count: number) {
  await using channel = await openChannel(admin, { enabled: false });
  await channel.reportMany(count);
  await channel.update({ enabled: true });
  const startedAt = performance.now();
  assert.equal(await channel.retryAll(), count);
  await channel.received(count);
  await channel.allReach(count, 'ACCEPTED');
  const { requests } = channel;
  assert.deepEqual([requests.length, new Set(requests.map(recordIdOf)).size], [count, count]);
  return count / ((requests.at(-1)!.at - startedAt) / 1000);
}

/** Milliseconds from just before each report is sent to its arrival at the receiver. */
async function idleDelays(admin: Client, seconds: number) {
  await using channel = await openChannel(admin);
  const delays: number[] = [];
  for (const end = performance.now() + seconds * 1000; performance.now() < end; ) {
    await sleep(IDLE_MS);
    const reportedAt = performance.now();
    await channel.report();
    await channel.received(delays.length + 1);
    delays.push(channel.requests.at(-1)!.at - reportedAt);
  }
  await channel.allReach(delays.length, 'ACCEPTED');
  return delays;
}

export async function benchOutbox({ postgresUrl, rounds, seconds }: BenchOptions) {
  const backlog = Math.min(Math.ceil(seconds * BACKLOG_PER_SECOND), MAX_BACKLOG);
  await using empty = await startBallast(postgresUrl, ALLOW_LOOPBACK);
  await using full = await startBallast(postgresUrl, ALLOW_LOOPBACK);
  console.log(
    `\nThe outbox, empty and full (${whole(FINISHED_ROWS)} finished rows), on one WEBHOOK`,
  );
  await sql(full.databaseUrl, FILL);
  // An old table has been vacuumed and written out. That work must not fall into a round.
  await sql(full.databaseUrl, 'vacuum analyze');
  await sql(full.databaseUrl, 'checkpoint');
  for (const { admin } of [empty, full]) await drain(admin, backlog);

  console.log(`Draining ${whole(backlog)}, ${rounds} rounds after a warm-up`);
  const rates = await alternate(
    rounds,
    [() => drain(empty.admin, backlog), () => drain(full.admin, backlog)],
    ([few, many], round) =>
      console.log(`  round ${round}: empty ${whole(few)}/s, full ${whole(many)}/s`),
  );
  const rateOf = (side: number) => whole(median(rates.map((pair) => pair[side]!)));
  console.log(`  empty: ${rateOf(0)}/s, full: ${rateOf(1)}/s, none sent twice`);
  const rateRatio = median(rates.map(([few, many]) => many / few));
  const verdicts = [
    judge(
      `median ratio ${rateRatio.toFixed(2)}`,
      `${1 - TOLERANCE} or more`,
      rateRatio >= 1 - TOLERANCE,
    ),
  ];

  console.log(`From report to receiver when idle, ${rounds} rounds of ${seconds} s`);
  const ms = (delays: number[], share = 0.5) => `${percentile(delays, share).toFixed(1)} ms`;
  const delays = await alternate(
    rounds,
    [() => idleDelays(empty.admin, seconds), () => idleDelays(full.admin, seconds)],
    ([few, many], round) => console.log(`  round ${round}: empty ${ms(few)}, full ${ms(many)}`),
  );
  for (const [side, name] of ['empty', 'full'].entries()) {
    const all = delays.flatMap((pair) => pair[side]!);
    const figure = `${name}: p99 ${ms(all, 0.99)}, median ${ms(all)}`;
    verdicts.push(judge(figure, `under ${TARGET_DELAY_MS} ms`, median(all) < TARGET_DELAY_MS));
  }
  const delayRatio = median(delays.map(([few, many]) => median(many) / median(few)));
  verdicts.push(
    judge(
      `median ratio ${delayRatio.toFixed(2)}`,
      `${1 + TOLERANCE} or less`,
      delayRatio <= 1 + TOLERANCE,
    ),
  );
  return verdicts.every(Boolean);
}
