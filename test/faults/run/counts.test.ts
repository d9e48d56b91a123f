import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Tally } from '../../../server/testing/faults/tally.ts';
import { temporaryFolder } from '../../support/deployment.ts';
import { addToFile } from './counts.ts';

it('adds up the counts of several runs in one file', () => {
  using folder = temporaryFolder();
  const path = join(folder.path, 'sums.json');
  const none = new Tally();
  const others = { evidence: none, retries: none, outcomes: none, overall: none };
  for (const names of [
    ['a', 'a'],
    ['a', 'b'],
  ]) {
    addToFile(path, { ...others, operations: Tally.of(names), faults: Tally.of(['failover']) });
  }
  expect(JSON.parse(readFileSync(path, 'utf8'))).toMatchObject({
    operations: { a: 3, b: 1 },
    faults: { failover: 2 },
    totals: { operations: 4, faults: 2, retries: 0 },
  });
});
