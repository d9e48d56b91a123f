// Whatever an operator may do has a screen.
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Kind, parse } from 'graphql';
import { expect, it } from 'vitest';
import { bundledModules } from '../../modules/index.ts';
import { rulesOf } from '../../server/api/schema/builder.ts';
import { createLogger } from '../../server/core/logger.ts';
import { Application } from '../../server/host/application.ts';
import { ROOT } from '../support/process.ts';

/** What has no control, and why. */
const WITHOUT_CONTROL: Record<string, string> = {
  '/configuration/apply':
    'it applies a file in git, with secrets from the environment of a command',
  stockImport: 'the import form sends the same file to /imports/stock, which takes larger ones',
};

const { schema, routes } = new Application(bundledModules, createLogger('silent'));
const sources = globSync('modules/{console/app,*/console}/{,!(generated)/**/}!(*.test).{ts,tsx}', {
  cwd: ROOT,
}).map((path) => readFileSync(join(ROOT, path), 'utf8'));

/** The mutations that a file declares and then uses, and its imports' and exports' routes. */
function controlsIn(source: string): string[] {
  const documents = source.matchAll(/(export )?const (\w+) = graphql\(`(.*?)`\)/gs);
  const mutations = [...documents]
    // One that is only previewed does no work.
    .filter(
      ([, exported, name]) =>
        exported || new RegExp(`(?<!const )\\b${name}\\b(?![^)]*dryRun: true)`).test(source),
    )
    .flatMap(([, , , text]) => parse(text!).definitions)
    .flatMap((node) =>
      node.kind === Kind.OPERATION_DEFINITION && node.operation === 'mutation'
        ? node.selectionSet.selections
        : [],
    )
    .flatMap((field) => (field.kind === Kind.FIELD ? field.name.value : []));
  const files = source.matchAll(/<(Export|Import)(?:Button|Form)\b[^]*?\bname="([\w-]+)"/g);
  return [...mutations, ...Array.from(files, ([, way, name]) => `/${way!.toLowerCase()}s/${name}`)];
}

const controls = new Set(sources.flatMap(controlsIn));
const work = new Set([
  ...Object.values(schema.getMutationType()!.getFields())
    .filter((field) => ['OPERATOR', 'ADMIN'].includes(rulesOf(field).access!.role))
    .map(({ name }) => name),
  ...routes
    .map(({ path }) => path)
    .filter((path) => /^\/((im|ex)ports\/|configuration\/apply)/.test(path)),
]);

it('has a control for each OPERATOR or ADMIN mutation, import and export, or says why not', () => {
  expect(work.size).toBeGreaterThan(40);
  expect([...work.difference(controls)].sort()).toEqual(Object.keys(WITHOUT_CONTROL).sort());
});

it('takes no unused document, and no dry run, for a control', () => {
  const declared = 'const GO = graphql(`mutation Go { result: jobRetry }`);';
  expect(controlsIn(declared)).toEqual([]);
  expect(controlsIn(`${declared} dryRun(GO, { dryRun: true })`)).toEqual([]);
  expect(controlsIn(`${declared} mutate(GO, {}); <ExportButton name="stock" />`)).toEqual([
    'jobRetry',
    '/exports/stock',
  ]);
});

it('tells no operator to call a mutation', () => {
  const names = Object.keys(schema.getMutationType()!.getFields()).join('|');
  const wordings = sources.flatMap((source) => source.match(/\bt\(\s*(['`]).*?\1,/g) ?? []);
  expect(wordings.length).toBeGreaterThan(500);
  expect(wordings.filter((text) => new RegExp(`\\b(${names})\\b`).test(text))).toEqual([]);
});
