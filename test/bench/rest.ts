import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { createDatabase } from '../support/postgres.ts';
import { type BenchOptions, judge, median, megabytesOf, whole } from './rounds.ts';
import { serve } from './servers.ts';

const READY_TARGET_MS = 3000;
const IDLE_TARGET_PERCENT = 2;
// Until V8 has compiled its loops, and collected what the start left.
const SETTLE_SECONDS = 30;
const IDLE_SECONDS = 60;
const TICKS_PER_SECOND = 100;

/** Of all its threads, in user and kernel mode. Linux only. */
function cpuSecondsOf(pid: number) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]!.split(' ');
  return (Number(fields[11]) + Number(fields[12])) / TICKS_PER_SECOND;
}

async function msUntilReady(databaseUrl: string) {
  const started = performance.now();
  await using server = await serve(databaseUrl);
  const { status } = await fetch(`${server.url}/readyz`);
  if (status !== 200) throw new Error(`/readyz answered ${status}.`);
  const ms = performance.now() - started;
  await server.kill('SIGTERM');
  return ms;
}

export async function benchRest({ postgresUrl, rounds }: BenchOptions) {
  await using started = new AsyncDisposableStack();
  const { url } = started.adopt(await createDatabase(postgresUrl), ({ drop }) => drop());
  console.log('\nFrom starting the built server, with every module, to 200 from /readyz');
  console.log(`  the first time, with all migrations to run: ${whole(await msUntilReady(url))} ms`);
  const times = [];
  for (let round = 0; round < rounds; round++) times.push(await msUntilReady(url));
  const spread = `${whole(Math.min(...times))} to ${whole(Math.max(...times))}`;
  const isQuick = judge(
    `median ${whole(median(times))} ms (${spread})`,
    `under ${whole(READY_TARGET_MS)}`,
    median(times) < READY_TARGET_MS,
  );

  console.log(`An idle instance, for ${IDLE_SECONDS} s`);
  const { pid } = started.use(await serve(url));
  await sleep(SETTLE_SECONDS * 1000);
  const before = cpuSecondsOf(pid);
  await sleep(IDLE_SECONDS * 1000);
  const percent = ((cpuSecondsOf(pid) - before) / IDLE_SECONDS) * 100;
  const figure = `${whole(await megabytesOf(pid))} MiB, and ${percent.toFixed(2)}% of a core`;
  return judge(figure, `under ${IDLE_TARGET_PERCENT}%`, percent < IDLE_TARGET_PERCENT) && isQuick;
}
