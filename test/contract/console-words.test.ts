// The console has the server's words in both languages.
import { existsSync, globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseSync, Visitor } from 'vite';
import { describe, expect, it } from 'vitest';
import { type Catalog, Translator } from '../../modules/console/app/ui/catalog.ts';
import { bundledModules } from '../../modules/index.ts';
import { createLogger } from '../../server/core/logger.ts';
import { Application } from '../../server/host/application.ts';
import { ROOT } from '../support/process.ts';

const { schema, settings } = new Application(bundledModules, createLogger('silent'));

const SHELL = globSync('modules/console/app/**/messages.ts', { cwd: ROOT });
/** The parts of the host whose refusals reach the console. */
const HOST = [
  'server/core/input-rules.ts',
  'server/{files,platform}/**/!(*.test).ts',
  'server/services/{access,audit,consumers,jobs,settings}/!(*.test).ts',
];
const REFUSALS = /^(Conflict|NotFound|File)Error$/;
/** Every sentence in these may be an entry's summary or detail. */
const TIMELINES =
  /^modules\/.*\/timeline[^/]*$|^server\/platform\/timeline\/(.*-part|timelines)\.ts$/;
const SENTENCE = /^(§ )?[A-Z].*\.( §)?$/;
const GAP = '§';

/** Each text that an expression may come to, with `GAP` for what is only known at run time. */
function textsOf(node): string[] {
  if (node.type === 'Literal' && typeof node.value === 'string') return [node.value];
  if (node.type === 'TemplateLiteral')
    return [node.quasis.map(({ value }) => value.cooked).join(GAP)];
  if (node.type === 'ConditionalExpression')
    return [node.consequent, node.alternate].flatMap(textsOf);
  if (node.type !== 'BinaryExpression') return [GAP];
  return textsOf(node.left).flatMap((left) => textsOf(node.right).map((right) => left + right));
}

/** The messages of typed errors and of timelines, and those of input rules, which begin with "must". */
function messagesIn(path: string) {
  const found: string[] = [];
  const parts = new Set<unknown>();
  const isShown = (text: string) =>
    text.startsWith('must ') || (TIMELINES.test(path) && SENTENCE.test(text));
  const rule = (node) => {
    if (node.type === 'BinaryExpression') parts.add(node.left).add(node.right);
    if (!parts.has(node)) found.push(...textsOf(node).filter(isShown));
  };
  new Visitor({
    NewExpression({ callee, arguments: [first] }) {
      if (first && 'name' in callee && REFUSALS.test(callee.name)) found.push(...textsOf(first));
    },
    Literal: rule,
    TemplateLiteral: rule,
    BinaryExpression: rule,
  }).visit(parseSync(path, readFileSync(join(ROOT, path), 'utf8')).program);
  return found.filter((text) => /[a-z]{2}/.test(text));
}

async function catalogsAt(paths: string[]): Promise<Catalog[]> {
  const present = paths.map((path) => join(ROOT, path)).filter((path) => existsSync(path));
  return Promise.all(present.map(async (path) => (await import(path)).MESSAGES));
}

const fields = [schema.getQueryType()!, schema.getMutationType()!].flatMap((type) =>
  Object.keys(type.getFields()).filter((name) => /[A-Z]/.test(name)),
);
const inputs = Object.values(schema.getTypeMap()).flatMap((type) =>
  type.name.endsWith('Input') && 'getFields' in type ? Object.keys(type.getFields()) : [],
);
// An operator knows an operation by its opId.
const names = [...fields, ...inputs].filter((name) => /[A-Z]/.test(name) && name !== 'opId');
const JARGON = new RegExp(`(^|\\s)--[a-z]|\`|\\bballast [a-z]|\\b(${names.join('|')})\\b`);

const owners = [{ name: 'platform' }, ...bundledModules].map(({ name, ...rest }) => {
  const { requires = {} } = rest as { requires?: Record<string, { name: string }> };
  const modules = [name, ...Object.values(requires).map((other) => other.name)];
  return {
    name,
    sources: name === 'platform' ? HOST : `modules/${name}/{,!(console|app)/**/}!(*.test).ts`,
    catalogs: [...SHELL, ...modules.map((one) => `modules/${one}/console/messages.ts`)],
  };
});

describe.each(owners)('the words of $name', ({ name, sources, catalogs }) => {
  const messages = [...new Set(globSync(sources, { cwd: ROOT }).flatMap(messagesIn))];
  const descriptions = settings
    .list()
    .filter(({ module }) => module === name)
    .map(({ description }) => description);

  it("are in Chinese too: add the missing ones to its console's messages.ts", async () => {
    const translator = new Translator(await catalogsAt(catalogs));
    const isChinese = (text: string) => /\p{sc=Han}/u.test(translator.translate(text, 'zh') ?? '');
    expect([...messages, ...descriptions].filter((text) => !isChinese(text))).toEqual([]);
  });

  it("name no field of the API, and no command's flag", async () => {
    const translator = new Translator(await catalogsAt(catalogs));
    const shown = messages.flatMap((text) =>
      (['en', 'zh'] as const).map((language) => translator.translate(text, language) ?? text),
    );
    expect([...new Set(shown)].filter((text) => JARGON.test(text))).toEqual([]);
  });
});

it('finds the messages that it looks for', () => {
  expect(messagesIn('server/core/input-rules.ts')).toContain('must be a whole number from § to §');
  expect(messagesIn('modules/inventory/timeline-entries.ts')).toContain('Round § was confirmed.');
  const refusals = globSync('modules/idempotency/*.ts', { cwd: ROOT }).flatMap(messagesIn);
  expect(refusals).toContain('There is no idempotency key with that id.');
});
