import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { startSandboxCarrier } from '../../modules/gateway/sandbox/carrier.ts';
import { bundledModules } from '../../modules/index.ts';
import { anyDatabase, createStore, startInstance, temporaryFolder } from '../support/deployment.ts';
import { cleanEnv, ROOT, startProgram } from '../support/process.ts';

const PATIENCE_MS = 30_000;
const started = new AsyncDisposableStack();
const here = { folder: '', server: '', carrier: '' };

beforeAll(async () => {
  const { env } = started.use(await createStore(anyDatabase()));
  const { client } = started.use(await startInstance(env));
  here.server = client.url;
  here.carrier = started.use(await startSandboxCarrier()).url;
  here.folder = started.use(temporaryFolder()).path;
  mkdirSync(join(here.folder, '.ballast'));
  writeFileSync(join(here.folder, '.ballast/admin-token'), client.token!);
});
afterAll(() => started.disposeAsync());

function section(page: string, title: string) {
  const sections = readFileSync(join(ROOT, page), 'utf8').split(/^## /m);
  return sections.find((text) => text.startsWith(`${title}\n`)) ?? '';
}

/** With the addresses that this test's servers have. */
function blocksOf(text: string, language: string) {
  return [...text.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms'))]
    .map(([, block]) => block)
    .join('')
    .replaceAll('http://127.0.0.1:4000', here.server)
    .replaceAll('http://127.0.0.1:4100', here.carrier);
}

/** Runs the shell blocks. They must print the JSON blocks, in which … stands for a changing part. */
async function expectAsShown(text: string) {
  const shown = blocksOf(text, 'json').trim().split('\n');
  expect(shown[0]).not.toBe('');
  await using shell = startProgram('bash', ['-ec', blocksOf(text, 'sh')], {
    cwd: here.folder,
    env: cleanEnv(),
    timeout: PATIENCE_MS,
  });
  const { code, output } = await shell.exited;
  const patternOf = (line: string) => `^${RegExp.escape(line).replaceAll('…', '[^"]+')}$`;
  expect(output.trim().split(/\r?\n/)).toEqual(
    shown.map((line) => (line.includes('…') ? expect.stringMatching(patternOf(line)) : line)),
  );
  expect(code).toBe(0);
}

it('prints what the README shows', () => expectAsShown(section('README.md', 'A first request')));

// The payments example pays the order of the ticketing example.
const examples = bundledModules
  .filter(({ name }) => name !== 'payments')
  .map(({ name }) => (name === 'ticketing' ? [name, 'payments'] : [name]));

for (const names of examples) {
  it(`prints what the example of ${names.join(' and ')} shows`, () => {
    const texts = names.map((name) => section(`docs/${name}.md`, 'Example'));
    return expectAsShown([section('docs/examples.md', 'Helpers'), ...texts].join(''));
  });
}

it("prints what the example of customers' cards shows", () =>
  expectAsShown(
    section('docs/examples.md', 'Helpers') + section('docs/card-customers.md', 'Example'),
  ));

it('prints what the example of public events shows', () =>
  expectAsShown(section('docs/examples.md', 'Helpers') + section('docs/events.md', 'Example')));

it('prints what the example of restrictions shows', () =>
  expectAsShown(
    section('docs/examples.md', 'Helpers') + section('docs/restrictions.md', 'Example'),
  ));

it('prints what the example of card usage shows', () =>
  expectAsShown(section('docs/examples.md', 'Helpers') + section('docs/card-usage.md', 'Example')));
it('prints what the example of allowances shows', () =>
  expectAsShown(
    section('docs/examples.md', 'Helpers') + section('docs/card-allowances.md', 'Example'),
  ));

it('prints what the example of silences shows', () =>
  expectAsShown(
    section('docs/examples.md', 'Helpers') + section('docs/notification-routes.md', 'Silences'),
  ));
