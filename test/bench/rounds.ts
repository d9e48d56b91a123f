export interface BenchOptions {
  postgresUrl: string;
  rounds: number;
  seconds: number;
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
