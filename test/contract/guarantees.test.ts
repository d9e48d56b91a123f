import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { bundledModules } from '../../modules/index.ts';
import { ROOT } from '../support/process.ts';

const DOCS = join(ROOT, 'docs');
const page = readFileSync(join(DOCS, 'guarantees.md'), 'utf8');
const CITATION = /\["([^"]+)"\]\((\S+\.test\.ts)\)/g;

/** Whether a file has a test of exactly this name, and not just the words. */
function hasTest(source: string, name: string) {
  const names = source.matchAll(/(?:\bit(?:\.\w+)*|\))\(\s*(['"`])(.+?)\1,/g);
  return names.some(([, , found]) => found === name);
}

describe('docs/guarantees.md', () => {
  it('links only to files that exist', () => {
    const paths = [...page.matchAll(/\]\(([^)#]+)/g)].map(([, path]) => path!);
    expect(paths.filter((path) => !existsSync(join(DOCS, path)))).toEqual([]);
  });

  it('quotes each test by the name that it has', () => {
    const unknown = [...page.matchAll(CITATION)].filter(
      ([, name, path]) => !hasTest(readFileSync(join(DOCS, path!), 'utf8'), name!),
    );
    expect(unknown.map(([citation]) => citation)).toEqual([]);
    expect(hasTest(`it('sells a seat once', () => {})`, 'sells a seat')).toBe(false);
  });

  it('has promises for every module, and a test for every promise', () => {
    const tables = page.split('\n\n').filter((block) => block.startsWith('| Promise |'));
    const rows = tables.flatMap((table) => table.trim().split('\n').slice(2));
    expect(rows.length).toBeGreaterThan(0);
    expect(rows.filter((row) => !row.match(CITATION))).toEqual([]);
    const missing = bundledModules.filter(({ name }) => !page.includes(`\n## [${name}](`));
    expect(missing.map(({ name }) => name)).toEqual([]);
  });
});
