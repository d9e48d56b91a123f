import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { apiPage } from '../../scripts/api-reference.ts';
import { BROWSER_ENTRY, packageEntries } from '../../scripts/exports.ts';
import { promisedSurface, releasedSurface, surface } from '../../scripts/surface.ts';
import { ROOT } from '../support/process.ts';

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');
const [current, released] = [new Set(surface()), new Set(releasedSurface())];
const entries = packageEntries().filter(({ path }) => path);
const exported = entries.flatMap(({ specifier, names }) =>
  names.map((one) => ({ ...one, specifier })),
);

describe('the exports, commands, variables, routes, setting keys and public events', () => {
  it('have lost nothing that was released', () => {
    expect([...released.difference(current)]).toEqual([]);
  });

  it('are in released.txt if the guides show them: `npm run generate` adds new ones', () => {
    expect(promisedSurface().filter((line) => !released.has(line))).toEqual([]);
  });
});

describe('the public names', () => {
  it.each(entries.filter(({ path }) => path !== BROWSER_ENTRY))(
    'of $specifier are those that it exports at run time',
    async (entry) => {
      const values = entry.names.filter(({ kind }) => kind !== 'type').map(({ name }) => name);
      expect(Object.keys(await import(join(ROOT, entry.path!))).sort()).toEqual(values.sort());
    },
  );

  it("each have a doc comment; a package's name has it where it is exported", () => {
    expect(
      exported.filter(({ doc }) => !doc).map(({ name, origin }) => `${name} of ${origin}`),
    ).toEqual([]);
  });

  it('are all in docs/api.md: if not, run `npm run generate`', () => {
    expect(read('docs/api.md')).toBe(apiPage());
  });

  it('have no alias, and in the host one import path', () => {
    expect(exported.filter(({ name, declaredAs }) => name !== declaredAs)).toEqual([]);
    const ofHost = exported.filter(
      ({ specifier }) => !/^ballast\/(modules|console)/.test(specifier),
    );
    const twins = Map.groupBy(ofHost, ({ name }) => name).values();
    expect([...twins].filter((all) => all.length > 1)).toEqual([]);
  });
});
