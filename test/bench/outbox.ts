import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { ALLOW_LOOPBACK, type Client } from '../support/client.ts';
import { openChannel, recordIdOf } from '../support/outbox.ts';
import { sql } from '../support/postgres.ts';
import { type Received, startReceiver } from '../support/receiver.ts';
import { until } from '../support/until.ts';
import {
  alternate,
  type BenchOptions,
  compare,
  judge,
  measured,
  median,
  percentile,
  type Side,
  whole,
} from './rounds.ts';
import { type Ballast, startBallast, startBaseline } from './servers.ts';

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

const QUEUE_JOBS = `
  insert into baseline.job (name, retry_limit, policy, data)
  select 'webhooks', 0, 'standard', json_build_object('url', $1::text, 'message', json_build_object(
    'id', id, 'origin', origin, 'tenantId', tenant_id, 'tenantName', tenant_name, 'subject', subject,
    'stage', stage, 'reason', reason, 'recordId', record_id, 'content', content, 'createdAt', created_at))
  from notifications_notification order by id desc limit $2`;

/**
 * Both sides are timed from the first arrival to the last, so neither pays for queueing the backlog or
 * for noticing it. A latency is the time from the first arrival to that one.
 */
function drained(requests: Received[], count: number) {
  assert.deepEqual([requests.length, new Set(requests.map(recordIdOf)).size], [count, count]);
  const times = requests.map(({ at }) => at - requests[0]!.at);
  return measured(count / (times.at(-1)! / 1000), times);
}

async function drain(admin: Client, count: number) {
  await using channel = await openChannel(admin, { enabled: false });
  await channel.reportMany(count);
  await channel.update({ enabled: true });
  assert.equal(await channel.retryAll(), count);
  await channel.received(count);
  await channel.allReach(count, 'ACCEPTED');
  return drained(channel.requests, count);
}

/** The same messages as jobs: those that Ballast sent last. */
async function drainJobs(databaseUrl: string, count: number) {
  await using receiver = await startReceiver();
  await sql(databaseUrl, QUEUE_JOBS, [receiver.url, count]);
  await until('the jobs have arrived', () => receiver.requests.length >= count);
  const unfinished = `select from baseline.job where state <> 'completed' limit 1`;
  await until(
    'the jobs are completed',
    async () => (await sql(databaseUrl, unfinished)).length === 0,
  );
  return drained(receiver.requests, count);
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

const backlogOf = ({ seconds }: BenchOptions) =>
  Math.min(Math.ceil(seconds * BACKLOG_PER_SECOND), MAX_BACKLOG);

function sideOf(name: string, { admin, pid }: Ballast, count: number): Side {
  return { name, pid, run: () => drain(admin, count) };
}

export async function benchOutbox(options: BenchOptions) {
  const backlog = backlogOf(options);
  await using ballast = await startBallast(options.postgresUrl, ALLOW_LOOPBACK);
  await using workers = await startBaseline('conventional-outbox.ts', ballast.databaseUrl);
  await drain(ballast.admin, backlog);
  const run = () => drainJobs(ballast.databaseUrl, backlog);
  return await compare(
    `Draining ${whole(backlog)} webhooks`,
    options,
    [{ name: 'pg-boss workers', pid: workers.pid, run }, sideOf('Ballast', ballast, backlog)],
    1,
  );
}

async function fill(databaseUrl: string) {
  await sql(databaseUrl, FILL);
  // An old table has been vacuumed and written out. That work must not fall into a round.
  await sql(databaseUrl, 'vacuum analyze');
  await sql(databaseUrl, 'checkpoint');
}

export async function benchFullOutbox(options: BenchOptions) {
  const { postgresUrl, rounds, seconds } = options;
  const backlog = backlogOf(options);
  await using empty = await startBallast(postgresUrl, ALLOW_LOOPBACK);
  await using full = await startBallast(postgresUrl, ALLOW_LOOPBACK, fill);
  const verdicts = [
    await compare(
      `Draining ${whole(backlog)} webhooks from an empty outbox, and from one with ${whole(FINISHED_ROWS)} finished rows`,
      options,
      [sideOf('empty', empty, backlog), sideOf('full', full, backlog)],
      1 - TOLERANCE,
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
