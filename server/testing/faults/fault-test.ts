import { randomInt } from 'node:crypto';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { messageOf } from '../../core/errors/inspect.ts';
import { LOG_FLUSH_MS } from '../../core/logger.ts';
import type { Instance } from './instance.ts';
import type { FaultOperation, FaultTest, FaultTestReport } from './options.ts';
import { type Plan, Run } from './run.ts';
import { findPostgres, prepareSite } from './site.ts';

const SEEDS = 2 ** 32;
const LONGEST_PROBLEM = 4000;

function wholeNumber(name: string, value: number, least: number, most: number): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw new RangeError(`${name} must be a whole number from ${least} to ${most}.`);
}

function planOf(test: FaultTest): Plan {
  const { operations, weights = {}, clients = 8, rounds = 1, settleSeconds = 60 } = test;
  if (Object.keys(operations).length === 0) throw new RangeError('Give at least one operation.');
  for (const [name, weight = 1] of Object.entries(weights)) {
    if (!Object.hasOwn(operations, name))
      throw new RangeError(`There is no operation ${name} to weigh.`);
    wholeNumber(`The weight of ${name}`, weight, 1, 1_000_000);
  }
  const given = process.env.BALLAST_TEST_SEED?.trim();
  return {
    seed: given
      ? wholeNumber('BALLAST_TEST_SEED', Number(given), 0, SEEDS - 1)
      : wholeNumber('seed', test.seed ?? randomInt(SEEDS), 0, SEEDS - 1),
    clients: wholeNumber('clients', clients, 1, 1000),
    rounds: wholeNumber('rounds', rounds, 1, 1000),
    settleSeconds: wholeNumber('settleSeconds', settleSeconds, 1, 3600),
  };
}

/** An instance writes its log in batches, and the last lines matter most. */
async function letLogsFlush(instances: Instance[]): Promise<void> {
  for (const instance of instances) instance.signal('SIGCONT');
  await sleep(3 * LOG_FLUSH_MS);
}

/** Timing differs from run to run, so a seed may not bring a failure back. */
function keepEvidence(instances: Instance[], told: unknown): string {
  const folder = mkdtempSync(join(tmpdir(), 'ballast-fault-test-'));
  for (const { name, log } of instances) writeFileSync(join(folder, `${name}.log`), log);
  writeFileSync(join(folder, 'told.txt'), inspect(told, { depth: null, maxArrayLength: null }));
  return folder;
}

function failure(seed: number, problems: unknown[], run: Run, instances: Instance[]): Error {
  const struck = run.struck.map((line) => `\n  ${line}`).join('');
  const folder = keepEvidence(instances, run.crowd?.told ?? {});
  const lines = [
    `The fault test failed with the seed ${seed}.`,
    ...problems.map((problem) => messageOf(problem).slice(0, LONGEST_PROBLEM)),
    `Faults, with their times in UTC:${struck || ' none yet'}`,
    `Requests duplicated: ${run.crowd?.duplicated.total ?? 0}`,
    `To make the same choices again, run the test with BALLAST_TEST_SEED=${seed}.`,
    `The instances' logs, and what clients were told, are in ${folder}`,
  ];
  const [first] = problems;
  // The author's own error, whose stack leads to their line.
  return new Error(lines.join('\n\n'), { cause: (first as Error | undefined)?.cause ?? first });
}

/**
 * Runs operations against two processes of a project on PostgreSQL, through kills, pauses, cut commits
 * and duplicated requests, and then checks an invariant. It prints its seed, and throws if anything is wrong.
 */
export async function runFaultTest<Operations extends Record<string, FaultOperation>>(
  given: FaultTest<Operations>,
): Promise<FaultTestReport> {
  // Only the author's functions need to know the operations' types.
  const test = given as unknown as FaultTest;
  const plan = planOf(test);
  const openDatabase = findPostgres();
  test.signal?.throwIfAborted();
  console.log(`Fault test with the seed ${plan.seed}`);

  const over = new AbortController();
  const signal = AbortSignal.any([over.signal, ...(test.signal ? [test.signal] : [])]);
  const aborted = new Promise<unknown[]>((resolve) => {
    signal.addEventListener('abort', () => resolve([signal.reason]), { once: true });
  });
  await using started = new AsyncDisposableStack();
  const onDeath = (problem: string): void => over.abort(new Error(problem));
  const site = await prepareSite(started, test, { openDatabase, onDeath });
  const run = new Run(site, test, plan, signal);
  const problems = await Promise.race([aborted, run.perform(started)]).catch((error: unknown) => [
    error,
  ]);
  over.abort();
  if (problems.length > 0 && !test.signal?.aborted) await letLogsFlush(site.instances);
  await started.disposeAsync();
  if (problems.length > 0) throw failure(plan.seed, problems, run, site.instances);
  return {
    seed: plan.seed,
    operations: Object.fromEntries(run.crowd?.performed.entries() ?? []),
    faults: Object.fromEntries(run.evidence.entries()),
  };
}
