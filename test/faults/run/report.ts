import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { History } from './history.ts';
import type { Instance } from './instance.ts';

const EXAMPLES = 5;
const LONGEST_EXAMPLE = 600;

export const figure = (count: number) => count.toLocaleString('en');

export const say = (text: string) =>
  console.log(`${process.uptime().toFixed(0).padStart(5)} s  ${text}`);

export function printTable(title: string, rows: [name: string, count: number, note?: string][]) {
  console.log(`\n${title}`);
  for (const [name, count, note = ''] of rows) {
    console.log(`  ${name.padEnd(36)}${figure(count).padStart(9)}  ${note}`.trimEnd());
  }
}

export function printVerdicts(verdicts: { guarantee: string; violations: string[] }[]) {
  console.log('\nChecks');
  for (const { guarantee, violations } of verdicts) {
    const { length } = violations;
    console.log(
      length === 0 ? `  ok      ${guarantee}` : `  FAILED  ${guarantee}: ${figure(length)}`,
    );
    for (const violation of violations.slice(0, EXAMPLES)) {
      console.log(`            ${violation.slice(0, LONGEST_EXAMPLE)}`);
    }
  }
}

/** Timing differs from run to run, so a seed may not bring a failure back. */
export function keepEvidence(instances: Instance[], history: History | undefined) {
  const folder = mkdtempSync(join(tmpdir(), 'ballast-faults-'));
  for (const { name, log } of instances) writeFileSync(join(folder, `${name}.log`), log);
  if (history) writeFileSync(join(folder, 'history.json'), JSON.stringify(history));
  console.log(`\nThe instances' logs${history ? ' and the history' : ''} are in ${folder}`);
}
