import { globSync, readFileSync } from 'node:fs';
import { dirname, join, normalize } from 'node:path';
import { describe, expect, it } from 'vitest';
import { bundledModules, demo } from '../../modules/index.ts';
import { ROOT } from '../support/process.ts';

interface Import {
  from: string;
  to: string;
}

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');
const sources = globSync('{server,modules,migrations}/**/!(*.test).{ts,tsx}', { cwd: ROOT });
const SHELL = 'modules/console/app/';
const CLIENT = 'server/client/';
const PAGES = /^modules\/[^/]+\/console\//;
/** What a module's server code and its pages both use. */
const COMMON = /^modules\/[^/]+\/common\//;
// The imports in their templates are an outside project's.
const TEMPLATES = /^server\/cli\/scaffold\/[\w-]+-files\.ts$/;
const found: Import[] = sources.flatMap((from) =>
  [
    ...read(from).matchAll(/(?:(?:^(?:import|export|\}).* from|^import) |\bimport\()'([^']+)'/gm),
  ].map(([, to]) => ({
    from,
    to: to!.startsWith('.') ? normalize(join(dirname(from), to!)) : to!,
  })),
);
const imports = found.filter(
  ({ from, to }) => !TEMPLATES.test(from) || !/^(ballast|react)|\.tsx$/.test(to),
);
/** Of `server/`, from the bottom up. The package's entries are above them all. */
const LAYERS = [
  'client',
  'core',
  'config',
  'database',
  'services',
  'api',
  'files',
  'platform',
  'host',
  'cli',
  'testing',
];
/** A second copy of one of these would not work with the host's, so the entries pass them on. */
const THROUGH_THE_HOST =
  /^(@mikro-orm\/|@pothos\/|graphql($|\/|-yoga)|(prom-client|commander|zod|pino|kysely|pg)($|\/))/;
const declared = new Map(
  [...bundledModules, demo].map(({ name, requires, optional }) => [
    name,
    Object.values({ ...requires, ...optional }).map((other) => other.name),
  ]),
);

function ownerOf(path: string) {
  if (path.startsWith('server/')) return 'platform';
  return /^(?:modules|migrations)\/([^/]+)\//.exec(path)?.[1];
}

const isEntry = (path: string) => path === 'server/index.ts' || path.startsWith('server/public/');

function heightOf(path: string) {
  return isEntry(path) ? LAYERS.length : LAYERS.indexOf(path.split('/')[1]!);
}

function goesUp({ from, to }: Import) {
  return from.startsWith('server/') && to.startsWith('server/') && heightOf(to) > heightOf(from);
}

function isAllowedInPages({ from, to }: Import, dependencies: Map<string, string[]>) {
  if (!/\.tsx?$/.test(to)) return !to.startsWith('@mantine/');
  const [importer, imported] = [ownerOf(from)!, ownerOf(to)!];
  if (importer === imported) return PAGES.test(to) || COMMON.test(to);
  return (
    /\/console\/shared\.tsx?$/.test(to) && dependencies.get(importer)?.includes(imported) === true
  );
}

function isAllowed({ from, to }: Import, dependencies: Map<string, string[]>) {
  if (to === `${CLIENT}index.ts`) return !COMMON.test(from) && !PAGES.test(from);
  // What runs in the browser has its packages bundled, and knows the server by its schema alone.
  if (from.startsWith(SHELL)) return to.startsWith(SHELL) || !/\.tsx?$/.test(to);
  if (PAGES.test(from)) return isAllowedInPages({ from, to }, dependencies);
  if (COMMON.test(from)) return COMMON.test(to) && ownerOf(from) === ownerOf(to);
  if (to.startsWith(SHELL) || PAGES.test(to)) return false;
  // For its types: the project's own Vite does the work.
  if (to === 'vite') return from === 'modules/console/build.ts';
  if (!to.endsWith('.ts')) {
    if (!from.startsWith('server/') && THROUGH_THE_HOST.test(to)) return false;
    const manifest = JSON.parse(read('package.json'));
    const runtime = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });
    return (
      to.startsWith('node:') || runtime.some((name) => to === name || to.startsWith(`${name}/`))
    );
  }
  const [importer, imported] = [ownerOf(from), ownerOf(to)];
  if (!importer) return to.endsWith('/index.ts') || isEntry(to);
  if (importer === imported) return true;
  if (importer === 'platform') return false;
  if (imported === 'platform') return isEntry(to);
  return (
    to === `modules/${imported}/index.ts` &&
    dependencies.get(importer)?.includes(imported!) === true
  );
}

/** One cycle, from a name back to that name, or undefined if there is none. */
function findCycle(graph: Map<string, string[]>): string[] | undefined {
  const cleared = new Set<string>();
  const search = (names: Iterable<string>, path: string[]): string[] | undefined => {
    for (const name of names) {
      if (path.includes(name)) return [...path.slice(path.indexOf(name)), name];
      const cycle = !cleared.has(name) && search(graph.get(name) ?? [], [...path, name]);
      if (cycle) return cycle;
      cleared.add(name);
    }
    return undefined;
  };
  return search(graph.keys(), []);
}

describe('import boundaries', () => {
  it('hold for every source file', () => {
    expect(imports.length).toBeGreaterThan(100);
    expect(imports.filter((one) => !isAllowed(one, declared))).toEqual([]);
    expect(findCycle(declared)).toBeUndefined();
  });

  it('let no file import itself through others, not even for a type', () => {
    const byFile = Map.groupBy(imports, ({ from }) => from);
    const graph = new Map([...byFile].map(([from, all]) => [from, all.map(({ to }) => to)]));
    expect(findCycle(graph)).toBeUndefined();
  });

  it('let each layer of the host import only those below it', () => {
    expect(sources.filter((path) => path.startsWith('server/') && heightOf(path) < 0)).toEqual([]);
    expect(imports.filter(goesUp)).toEqual([]);
  });

  it('let the client import nothing of the server or of Node', () => {
    const outside = imports.filter(
      ({ from, to }) => from.startsWith(CLIENT) && !to.startsWith(CLIENT),
    );
    expect(new Set(outside.map(({ to }) => to))).toEqual(new Set(['graphql', 'graphql-ws']));
  });

  it('keep each module to its own tables', () => {
    const tables = bundledModules.flatMap(({ name, entities = [] }) =>
      entities.map(({ meta }) => ({ owner: name, table: meta.tableName })),
    );
    const strangers = sources.flatMap((path) =>
      tables
        .filter(({ owner, table }) => ownerOf(path) !== owner && read(path).includes(table))
        .map(({ table }) => [path, table]),
    );
    expect(strangers).toEqual([]);
  });

  it('would catch each kind of breach', () => {
    const dependencies = new Map([
      ['a', ['b']],
      ['b', []],
    ]);
    const allowed = (from: string, to: string) => isAllowed({ from, to }, dependencies);
    expect(allowed('modules/a/x.ts', 'modules/b/index.ts')).toBe(true);
    expect(allowed('modules/a/x.ts', 'modules/b/entities.ts')).toBe(false);
    expect(allowed('modules/b/x.ts', 'modules/a/index.ts')).toBe(false);
    expect(allowed('modules/a/x.ts', 'server/config/config.ts')).toBe(false);
    expect(allowed('server/host/x.ts', 'modules/a/index.ts')).toBe(false);
    expect(allowed('server/host/x.ts', 'modules/index.ts')).toBe(false);
    for (const library of ['@mikro-orm/core', '@pothos/core', 'graphql', 'prom-client', 'zod']) {
      expect(allowed('modules/a/x.ts', library)).toBe(false);
      expect(allowed('server/host/x.ts', library)).toBe(true);
    }
    expect(allowed('modules/a/console/x.tsx', 'modules/b/console/shared.ts')).toBe(true);
    expect(allowed('modules/b/console/x.tsx', 'modules/a/console/shared.ts')).toBe(false);
    expect(allowed('modules/a/console/x.tsx', `${SHELL}ui/rows.tsx`)).toBe(false);
    expect(allowed(`${SHELL}main.tsx`, 'modules/a/console/index.tsx')).toBe(false);
    expect(allowed('modules/a/console/x.tsx', 'modules/a/common/y.ts')).toBe(true);
    expect(allowed('modules/a/console/x.tsx', 'modules/a/y.ts')).toBe(false);
    expect(allowed('modules/a/common/y.ts', 'server/index.ts')).toBe(false);
    expect(allowed('server/host/x.ts', 'vitest')).toBe(false);
    expect(goesUp({ from: 'server/core/x.ts', to: 'server/database/y.ts' })).toBe(true);
    expect(goesUp({ from: 'server/host/x.ts', to: 'server/index.ts' })).toBe(true);
    expect(goesUp({ from: 'server/api/x.ts', to: 'server/services/jobs/y.ts' })).toBe(false);
    const graph = { a: ['b', 'c'], b: [], c: ['b', 'd'], d: ['c'] };
    expect(findCycle(new Map(Object.entries(graph)))).toEqual(['c', 'd', 'c']);
  });
});
