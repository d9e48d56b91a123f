import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

const execute = promisify(execFile);

export interface BenchOptions {
  postgresUrl: string;
  rounds: number;
  seconds: number;
  /** Picks the floods to run, by name. */
  floods: RegExp;
}

export function percentile(values: number[], share: number) {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * share))] ?? Number.NaN;
}

export const median = (values: number[]) => percentile(values, 0.5);

export const whole = (value: number) => Math.round(value).toLocaleString('en');

/** Measures two sides by turns, swapping which goes first, so that drift favours neither. */
export async function alternate<Result>(
  rounds: number,
  sides: [() => Promise<Result>, () => Promise<Result>],
  report: (pair: [Result, Result], round: number) => void,
) {
  const pairs: [Result, Result][] = [];
  for (let round = 1; round <= rounds; round++) {
    const pair: Result[] = [];
    for (const side of round % 2 ? [0, 1] : [1, 0]) pair[side] = await sides[side]!();
    pairs.push(pair as [Result, Result]);
    report(pair as [Result, Result], round);
  }
  return pairs;
}

export function judge(figure: string, target: string, met: boolean) {
  console.log(`  ${figure}, target ${target}: ${met ? 'met' : 'MISSED'}`);
  return met;
}

export interface Measured {
  rate: number;
  p50: number;
  p99: number;
}

/** What a server may hold at most, under any load: 400 MB. */
export const MEMORY_TARGET_MIB = 400e6 / 2 ** 20;

export interface Side {
  name: string;
  /** The server whose memory is watched. */
  pid: number;
  run: () => Promise<Measured>;
}

export async function megabytesOf(pid: number) {
  return Number((await execute('ps', ['-o', 'rss=', '-p', String(pid)])).stdout) / 1024;
}

/** Adds the most memory that the process had meanwhile, read once a second. */
export async function watched<Result>({ pid, run }: { pid: number; run: () => Promise<Result> }) {
  const readings = [megabytesOf(pid)];
  const timer = setInterval(() => readings.push(megabytesOf(pid)), 1000);
  const result = await run().finally(() => clearInterval(timer));
  const sizes = await Promise.all([...readings, megabytesOf(pid)]);
  return { ...result, megabytes: Math.max(...sizes), sizes };
}

export function measured(rate: number, latencies: number[]): Measured {
  return { rate, p50: median(latencies), p99: percentile(latencies, 0.99) };
}

/** A ratio of rates, or of p50, which must be 1, or a figure that is only reported. */
export type Target = number | 'no slower' | 'none';

/** Runs a baseline and Ballast by turns after a warm-up, reports both, and judges their ratio. */
export async function compare(
  title: string,
  { rounds, seconds }: BenchOptions,
  sides: [baseline: Side, ballast: Side],
  target: Target,
) {
  console.log(`\n${title}; ${rounds} rounds of ${seconds} s after a warm-up`);
  for (const side of sides) await side.run();
  const [first, second] = sides;
  const pairs = await alternate(rounds, [() => watched(first), () => watched(second)], () => {});
  for (const [index, { name }] of sides.entries()) {
    const own = pairs.map((pair) => pair[index]!);
    const of = (figure: keyof Measured) => median(own.map((round) => round[figure]));
    console.log(
      `  ${name}: ${whole(of('rate'))}/s, p50 ${of('p50').toFixed(1)} ms, p99 ${of('p99').toFixed(1)} ms, ` +
        `at most ${whole(Math.max(...own.map(({ megabytes }) => megabytes)))} MiB`,
    );
  }
  const byLatency = target === 'no slower';
  const ratios = pairs.map(([usual, ours]) =>
    byLatency ? usual.p50 / ours.p50 : ours.rate / usual.rate,
  );
  const [least, ratio, most] = [Math.min(...ratios), median(ratios), Math.max(...ratios)];
  const goal = byLatency ? 1 : target;
  const figure = `median ratio${byLatency ? ' of p50' : ''} ${ratio.toFixed(2)}x (${least.toFixed(2)} to ${most.toFixed(2)})`;
  if (goal !== 'none') return judge(figure, `${goal}x`, ratio >= goal);
  console.log(`  ${figure}, no target`);
  return true;
}
