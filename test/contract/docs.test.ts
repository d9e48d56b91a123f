import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { bundledModules } from '../../modules/index.ts';
import { ALL_VARIABLE_NAMES, referencePage } from '../../scripts/reference.ts';
import { faultTestFiles } from '../../server/cli/scaffold/fault-test-files.ts';
import { ROOT } from '../support/process.ts';

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');
const proseOf = (page: string) => read(page).replaceAll(/^```.*?^```/gms, '');
const pages = globSync(['*.md', 'docs/*.md'], { cwd: ROOT });

/** As GitHub makes them. */
function anchorsOf(page: string) {
  return [...proseOf(page).matchAll(/^#+ (.+)/gm)].map(([, title]) =>
    title!
      .replaceAll(/\]\(.*?\)/g, '')
      .toLowerCase()
      .replaceAll(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

function linksOf(page: string) {
  return [...proseOf(page).matchAll(/\]\((?![a-z]+:)([^)\s]+)\)/g)].map(([, link]) => link!);
}

function resolves(page: string, link: string) {
  const [path, anchor] = link.split('#');
  const target = path ? join(dirname(page), path) : page;
  return existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor));
}

describe('the docs', () => {
  it('link only to files and headings that exist', () => {
    const links = pages.flatMap((page) => linksOf(page).map((link) => ({ page, link })));
    expect(links.length).toBeGreaterThan(100);
    expect(links.filter(({ page, link }) => !resolves(page, link))).toEqual([]);
    expect(resolves('README.md', 'docs/access.md#no-such-heading')).toBe(false);
    expect(resolves('README.md', 'docs/no-such-page.md')).toBe(false);
  });

  it('are all listed in the README', () => {
    const listed = linksOf('README.md');
    expect(pages.filter((page) => page.startsWith('docs/') && !listed.includes(page))).toEqual([]);
  });

  it.each(bundledModules.map(({ name }) => name))(
    'give %s an example, states and limits',
    (name) => {
      expect(anchorsOf(`docs/${name}.md`)).toEqual(
        expect.arrayContaining(['example', expect.stringMatching(/states$/), 'limits']),
      );
    },
  );
});

describe('docs/fault-tests.md', () => {
  it('shows only code that tests run', () => {
    const blocks = read('docs/fault-tests.md').matchAll(/^```ts\n(.*?)^```/gms);
    const [generated, standIn] = [...blocks].map(([, code]) => code!);
    expect([generated]).toEqual(Object.values(faultTestFiles('gift-cards')));
    const unindented = (code: string) => code.replaceAll(/^ +/gm, '');
    expect(unindented(read('test/system/fault-kit.test.ts'))).toContain(unindented(standIn!));
  });
});

describe('docs/reference.md', () => {
  // The system's own, and what the launcher and `ballast dev` tell their children.
  const NOT_FOR_USERS = [
    'PATH',
    'NODE_ENV',
    'NODE_OPTIONS',
    'XDG_CACHE_HOME',
    'BALLAST_LAUNCHER_PID',
    'BALLAST_DEV_RUN',
  ];
  const READS = [
    /\bBALLAST_[A-Z_]*[A-Z]\b/g,
    /(?<=\b(?:env|variables)(?:\.|\[')|\bdata\.)[A-Z][A-Z_]+\b/g,
    /\b[A-Z][A-Z_]+\b(?=[^{}]*\} = [\w.]*\b(?:env|variables);)/g,
  ];

  it('is current: if not, run `npm run generate`', () => {
    expect(read('docs/reference.md')).toBe(referencePage());
  });

  it('has every variable that the source reads', () => {
    const names = globSync('{server,modules,launcher}/**/!(*.test).{ts,js}', { cwd: ROOT })
      .filter((path) => path !== 'server/config/variables.ts')
      .map(read)
      .flatMap((source) => READS.flatMap((pattern) => source.match(pattern) ?? []));
    const found = new Set(names).difference(new Set(NOT_FOR_USERS));
    expect([...found]).toEqual(expect.arrayContaining(['PORT', 'BALLAST_CACHE_DIR']));
    expect([...found.difference(new Set(ALL_VARIABLE_NAMES))]).toEqual([]);
  });
});
