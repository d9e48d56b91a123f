import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import type { Tally } from '../../../server/testing/faults/tally.ts';
import { evidenceOf, FAULT_KINDS } from './faults/kinds.ts';
import { figure, printTable } from './report.ts';

const TABLES = ['operations', 'faults', 'evidence', 'retries', 'outcomes', 'overall'] as const;

export type Counts = Record<(typeof TABLES)[number], Tally>;

export function printCounts({ operations, faults, evidence, retries, outcomes, overall }: Counts) {
  const byName = (tally: Tally) => tally.entries().sort(([a], [b]) => a.localeCompare(b));
  printTable(`${figure(operations.total)} operations`, operations.entries());
  printTable(
    `${figure(faults.total)} faults`,
    FAULT_KINDS.filter((kind) => faults.get(kind) > 0).map((kind) => [
      kind,
      faults.get(kind),
      `${evidenceOf(kind)}: ${figure(evidence.get(kind))}`,
    ]),
  );
  printTable(`${figure(retries.total)} retries`, retries.entries());
  printTable('Outcomes', byName(outcomes));
  printTable('Overall', byName(overall));
}

/** Adds them to those in a JSON file, which it makes if need be. */
export function addToFile(path: string, counts: Counts) {
  const sums: Record<string, Record<string, number>> = existsSync(path)
    ? JSON.parse(readFileSync(path, 'utf8'))
    : {};
  for (const table of TABLES) {
    const sum = { ...sums[table] };
    for (const [name, count] of counts[table].entries()) sum[name] = (sum[name] ?? 0) + count;
    sums[table] = sum;
  }
  sums.totals = {
    operations: totalOf(sums.operations!),
    faults: totalOf(sums.faults!),
    retries: totalOf(sums.retries!),
  };
  writeFileSync(path, `${JSON.stringify(sums, null, 2)}\n`);
}

const totalOf = (table: Record<string, number>) =>
  Object.values(table).reduce((sum, count) => sum + count, 0);
