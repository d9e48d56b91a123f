import { cpSync, existsSync, globSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, it } from 'vitest';
import { bundledModules } from '../../modules/index.ts';
import { see, useBrowser } from '../browser/tab.ts';
import { Client, SECRETS } from '../support/client.ts';
import { Hotel } from '../support/hotel.ts';
import { keyWith } from '../support/keys-api.ts';
import { hashOf, persisted } from '../support/persisted.ts';
import { ROOT } from '../support/process.ts';
import { STREAMING, TRANSPORTS } from '../support/transports.ts';
import {
  emptyProject,
  expectDemoToRun,
  expectToServe,
  INSTALL_PATIENCE_MS,
  type Project,
} from './project.ts';

const open = useBrowser();
const MODULE = 'modules/guest-notes';
let project: Project;

const filesIn = (folder: string) => globSync('**/*.*', { cwd: join(project.path, folder) });
const runTests = (file: string) =>
  project.run(process.execPath, ['--test', file], {
    TEST_DATABASE_URL: inject('postgresUrl') ?? undefined,
  });
const adminOf = (url: string) => new Client(url, project.read('.ballast/admin-token').trim());
const tsc = (...flags: string[]) => project.run(join(ROOT, 'node_modules/.bin/tsc'), flags);

beforeAll(async () => {
  project = emptyProject();
  await project.run('npm', ['pack', ROOT]);
  await project.run('npm', ['init', '--yes']);
  await project.install(`./${globSync('*.tgz', { cwd: project.path })[0]}`);
}, INSTALL_PATIENCE_MS);
afterAll(() => project[Symbol.dispose]());

describe('the packed file, installed in an empty folder', () => {
  it('holds no test or source, and brings no build tool', () => {
    const files = filesIn('node_modules/ballast');
    expect(files).toEqual(
      expect.arrayContaining([
        'schema.graphql',
        'openapi.json',
        'ballast.schema.json',
        'README.md',
      ]),
    );
    expect(files.filter((file) => /\.test\.|^(test|scripts)\/|(?<!\.d)\.tsx?$/.test(file))).toEqual(
      [],
    );
    const isThere = (name: string) => existsSync(join(project.path, 'node_modules', name));
    expect(['typescript', 'vite', 'vitest', 'react'].filter(isThere)).toEqual([]);
  });

  it('is run by npx, and exports the schema that it serves', async () => {
    const path = await project.run(process.execPath, [
      '-p',
      "require.resolve('ballast/schema.graphql')",
    ]);
    const output = await project.run('npx', [
      '--no',
      'ballast',
      'schema',
      'check',
      '--exact',
      path.trim(),
    ]);
    expect(output).toContain('is current');
  });

  it('has a client that mutates and subscribes', async () => {
    await using server = project.start(['serve'], { PORT: '0' });
    const [, url] = await server.printed(/ready at (\S+)\/graphql/);
    const { id } = await Hotel.stocked(adminOf(url!), 5);
    const script = `import { BallastClient } from 'ballast/client';
      const client = new BallastClient({ url: '${url}', token: process.env.TOKEN });
      const events = client.subscribe('subscription { stockChanged { nights { used } } }');
      await events.ready;
      await client.mutate(\`mutation { stockDeduct(input: {
        hotelId: "${id}", roomTypeId: "double", date: "2031-05-01", qty: 2, opId: "1" }) { __typename } }\`);
      for await (const { stockChanged } of events) { console.log(JSON.stringify(stockChanged)); break; }`;
    const output = await project.run(process.execPath, ['--input-type=module', '-e', script], {
      TOKEN: adminOf(url!).token!,
    });
    expect(JSON.parse(output)).toEqual({ nights: [{ used: 2 }] });
    await server.kill('SIGTERM');
  });

  it('shows the demo', () => expectDemoToRun(project));
});

// Each step builds on the one before, as a developer's would.
describe('a module outside the checkout', () => {
  it('has its entity, API and test in under 200 lines, and passes that test', async () => {
    await project.ballast('module', 'new', 'guest-notes');
    const lines = filesIn(MODULE)
      .filter((file) => !/^(migrations|console|public-events|timeline)|faults/.test(file))
      .flatMap((file) => project.read(join(MODULE, file)).trimEnd().split('\n'));
    expect(lines.length).toBeLessThan(200);
    expect(await runTests(`${MODULE}/guest-notes.test.ts`)).toMatch(/pass 1\b/);
  });

  it('passes its own fault test', async () => {
    const output = await runTests(`${MODULE}/guest-notes.faults.test.ts`);
    expect(output).toMatch(/Fault test with the seed \d+.*pass 1\b/s);
  });

  it('passes tsc as it was written, with the documented options', async () => {
    const page = readFileSync(join(ROOT, 'docs/extending.md'), 'utf8');
    project.write('tsconfig.json', /`tsconfig\.json`:\s+```json(.*?)```/s.exec(page)![1]!);
    await project.install('@types/node@24', '@types/react@19');
    expect(await tsc()).toBe('');
  });

  it('is served beside every bundled module, with the console', () =>
    expectToServe(project, [...bundledModules.map(({ name }) => name), 'guest-notes']));

  it('says what building its page needs, and that the page is not built', async () => {
    await expect(project.ballast('console', 'build')).rejects.toThrow(
      'npm install --save-dev vite',
    );
    await using server = project.start(['serve'], { PORT: '0' });
    const [, url] = await server.printed(/ready at (\S+)\/graphql/);
    await server.printed(/The pages of guest-notes are not built/);
    const { page } = await open(adminOf(url!), '');
    await see(page.getByText('The pages of guest-notes are not built'));
    await page.close();
    await server.kill('SIGTERM');
  });

  it(
    'has a page that `ballast dev` builds at each change, and whose mistakes stop no server',
    async () => {
      await project.install('vite@8');
      await using dev = project.start(['dev'], { PORT: '0' });
      const [, url] = await dev.printed(/ready at (\S+)\/graphql/);
      project.replace(`${MODULE}/console/page.tsx`, '<List', '<<List');
      await dev.printed(/were not built.*page\.tsx.*ready at/s);
      project.replace(`${MODULE}/console/page.tsx`, '<<List', '<List');
      await dev.printed(/were not built.*ready at.*changed.*ready at/s);
      const { page } = await open(adminOf(url!), 'page=guest-notes');
      await see(page.getByText('There is no item yet'));
      await page.close();
      expect(await dev.kill('SIGTERM')).toMatchObject({ code: 0 });
    },
    INSTALL_PATIENCE_MS,
  );

  it('shows its page and tile in Chromium, from a server that has no build tool', async () => {
    rmSync(join(project.path, MODULE, 'console/dist'), { recursive: true });
    expect(await project.ballast('console', 'build')).toBe(`Built ${MODULE}/console/dist\n`);
    await project.run('npm', ['uninstall', 'vite', '--prefix', '.', '--offline', '--no-audit']);
    expect(existsSync(join(project.path, 'node_modules/vite'))).toBe(false);
    await using server = project.start(['serve'], { PORT: '0' });
    const [, url] = await server.printed(/ready at (\S+)\/graphql/);
    const admin = adminOf(url!);
    const tab = await open(admin, null);
    const policy = (await tab.visit(''))!.headers()['content-security-policy'];
    expect(policy).toMatch(/^default-src 'none'; script-src 'self' 'sha256-[^']+'; /);
    await tab.page.getByRole('navigation').getByRole('link', { name: 'Guest notes' }).click();
    await tab.button('Add an item').click();
    await tab.fill({ Tenant: 't1', Text: 'x'.repeat(257) });
    await tab.button('Save').click();
    expect(await tab.errorAt('Text')).toBe('Text must be one line of 1 to 256 characters.');
    await tab.fill({ Text: 'A late arrival' });
    await tab.confirm('Save');
    await see(tab.row('A late arrival'));
    await tab.checkAccessibility();
    expect(await admin.data('{ guestNotesItems { nodes { tenantId text } } }')).toEqual({
      guestNotesItems: { nodes: [{ tenantId: 't1', text: 'A late arrival' }] },
    });
    await tab.link('Overview').click();
    await see(
      tab.page.getByRole('region', { name: 'Guest notes: items' }).getByText('A late arrival'),
    );
    await tab.page.close();
    await server.kill('SIGTERM');
  });

  it('is served again by `ballast dev` after a change', async () => {
    await using dev = project.start(['dev'], { PORT: '0' });
    const [, url] = await dev.printed(/ready at (\S+)/);
    project.write(`${MODULE}/index.ts`, `${project.read(`${MODULE}/index.ts`)}\n`);
    expect((await dev.printed(/index\.ts changed.*ready at (\S+)/s))[1]).toBe(url);
    expect(await dev.kill('SIGTERM')).toMatchObject({ code: 0 });
  });

  it('gets a migration for its own table when its entity changes', async () => {
    project.write('released.graphql', await project.ballast('schema', 'print'));
    project.replace(
      `${MODULE}/entities.ts`,
      'text: p.text(),',
      'text: p.text(),\n    holdId: p.uuid().nullable(),',
    );
    await project.ballast('migrate', 'create', 'guest-notes', '--name', 'hold-id');
    const written = project.read(`${MODULE}/migrations/0002-hold-id.ts`);
    expect(written.match(/`.*`/g)).toEqual([
      '`alter table "guest_notes_item" add "hold_id" uuid null`',
      '`alter table "guest_notes_item" drop column "hold_id"`',
    ]);
    expect(await project.ballast('migrate', 'up')).toBe('Applied guest-notes/0002-hold-id\n');
  });

  it('extends three bundled modules, and writes to two of them in one transaction', async () => {
    for (const file of globSync('*.ts', { cwd: join(import.meta.dirname, 'outside') })) {
      const name = file.replace('.proof.', '.test.');
      cpSync(join(import.meta.dirname, 'outside', file), join(project.path, MODULE, name));
    }
    expect(await runTests(`${MODULE}/booking.test.ts`)).toMatch(/pass 6\b/);
  });

  it('has types that check strictly, and that catch a mistake', async () => {
    await tsc('--noUncheckedIndexedAccess');
    project.replace(`${MODULE}/booking.ts`, 'qty: 1', "qty: 'one'");
    await expect(tsc()).rejects.toThrow("Type 'string' is not assignable to type 'number'");
  });

  it('passes the schema check when it has only added, and fails it when it takes away', async () => {
    expect(await project.ballast('schema', 'check', 'released.graphql')).toContain(
      'breaks nothing',
    );
    await expect(project.ballast('schema', 'check', '--exact', 'released.graphql')).rejects.toThrow(
      'differs',
    );
    project.replace(
      `${MODULE}/schema.ts`,
      "text: t.exposeString('text', { description: 'What it says.' })",
      "body: t.exposeString('text')",
    );
    await expect(project.ballast('schema', 'check', 'released.graphql')).rejects.toThrow(
      /Breaking: .*GuestNotesItem\.text was removed.*GuestNotesItem\.body must have a description/s,
    );
  });
});

describe('the examples of docs/plugins.md, with the published plugins', () => {
  const page = readFileSync(join(ROOT, 'docs/plugins.md'), 'utf8');
  const HOTELS = 'query Hotels { stockHotels { nodes { id: hotelId } } }';
  const SCHEMA = '{ __schema { description } }';
  const CHANGES =
    'subscription ($after: String) { stockChanged(after: $after) { nights { used } } }';

  /** Serves the configuration that stands under a heading, once its types have been checked. */
  async function serveExample(heading: string) {
    const file = 'plugins/ballast.config.ts';
    project.write(file, new RegExp(`### ${heading}.*?\`\`\`ts\n(.*?)\`\`\``, 's').exec(page)![1]!);
    await tsc('--project', 'plugins');
    const server = project.start(['serve'], {
      ...SECRETS,
      PORT: '0',
      BALLAST_CONFIG: file,
      BALLAST_DATA_DIR: 'plugins/data',
      BALLAST_MODULES: 'inventory',
    });
    const [, url] = await server.printed(/ready at (\S+)\/graphql/);
    return {
      admin: new Client(url!),
      async [Symbol.asyncDispose]() {
        await server.kill('SIGTERM');
      },
    };
  }

  beforeAll(async () => {
    const { devDependencies } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
    const plugins = Object.keys(devDependencies).filter((name) =>
      name.startsWith('@graphql-yoga/plugin-'),
    );
    await project.install(...plugins.map((name) => `${name}@${devDependencies[name]}`));
    project.write('plugins/package.json', '{ "type": "module" }');
    project.write('plugins/tsconfig.json', '{ "extends": "../tsconfig.json" }');
    project.write(
      'plugins/operations.json',
      JSON.stringify(
        Object.fromEntries([HOTELS, CHANGES, SCHEMA].map((one) => [hashOf(one), one])),
      ),
    );
  }, INSTALL_PATIENCE_MS);

  it('hold an allow-list, and hide the schema, on every transport', async () => {
    await using server = await serveExample('An allow-list');
    const { admin } = server;
    const { client } = await keyWith(admin, { role: 'VIEWER' });
    const hotel = await Hotel.stocked(admin, 10);
    for (const send of Object.values(TRANSPORTS)) {
      expect((await send(client, '', {}, persisted(HOTELS))).data.stockHotels.nodes).toEqual([
        { id: hotel.id },
      ]);
      for (const query of ['{ modules }', CHANGES]) {
        expect((await send(client, query, {}, persisted(query))).errors?.[0]?.message).toBe(
          'PersistedQueryOnly',
        );
      }
      expect((await send(admin, SCHEMA)).errors).toBeUndefined();
      expect((await send(client, '', {}, persisted(SCHEMA))).errors?.[0]?.message).toContain(
        'disabled',
      );
    }
    const { eventCursor: after } = await admin.data('{ eventCursor }');
    using changes = STREAMING['graphql-ws'](client, '', { after }, persisted(CHANGES));
    await hotel.deduct();
    expect(await changes.at(0)).toEqual({ data: { stockChanged: { nights: [{ used: 1 }] } } });
  });

  it('cache a list for each tenant apart, on every transport', async () => {
    await using server = await serveExample('A response cache');
    const { admin } = server;
    for (const send of Object.values(TRANSPORTS)) {
      const [first, second] = [await Hotel.stocked(admin, 1), await Hotel.stocked(admin, 1)];
      const later = new Hotel(admin);
      const one = await keyWith(admin, { role: 'VIEWER', tenantIds: [first.id, later.id] });
      const other = await keyWith(admin, { role: 'VIEWER', tenantIds: [second.id] });
      const hotelsOf = async ({ client }: typeof one) =>
        (await send(client, HOTELS)).data.stockHotels.nodes;
      expect(await hotelsOf(one)).toEqual([{ id: first.id }]);
      await later.set({ total: 1 });
      expect(await hotelsOf(one)).toEqual([{ id: first.id }]);
      expect(await hotelsOf(other)).toEqual([{ id: second.id }]);
      expect((await send(admin.as(null), HOTELS)).errors?.[0]?.extensions.code).toBe(
        'UNAUTHENTICATED',
      );
    }
  });

  it('apply a validation rule on every transport', async () => {
    await using server = await serveExample('A validation rule');
    for (const send of Object.values(TRANSPORTS)) {
      expect((await send(server.admin, '{ modules }')).errors?.[0]?.message).toBe(
        'Give the operation a name.',
      );
      expect((await send(server.admin, HOTELS)).errors).toBeUndefined();
    }
  });
});

describe('the example of docs/schema.md, with the published Pothos plugins and scalars', () => {
  const PACKAGES = ['@pothos/plugin-dataloader', '@pothos/plugin-tracing', 'graphql-scalars'];
  const CONFIG = { BALLAST_CONFIG: 'pothos/ballast.config.ts' };
  const print = () => project.start(['schema', 'print'], CONFIG).exited;

  beforeAll(async () => {
    const { devDependencies } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
    await project.install(...PACKAGES.map((name) => `${name}@${devDependencies[name]}`));
    cpSync(join(import.meta.dirname, 'pothos'), join(project.path, 'pothos'), { recursive: true });
    const page = readFileSync(join(ROOT, 'docs/schema.md'), 'utf8');
    project.write(CONFIG.BALLAST_CONFIG, /## Pothos plugins.*?```ts\n(.*?)```/s.exec(page)![1]!);
    project.write('pothos/package.json', '{ "type": "module" }');
    project.write('pothos/tsconfig.json', '{ "extends": "../tsconfig.json" }');
  }, INSTALL_PATIENCE_MS);

  it('has one copy of @pothos/core and one of graphql', () => {
    const copies = globSync('**/node_modules/{@pothos/core,graphql}/package.json', {
      cwd: project.path,
    });
    expect(copies.sort()).toEqual([
      'node_modules/@pothos/core/package.json',
      'node_modules/graphql/package.json',
    ]);
  });

  it('loads rows and checks the scalar in the testing kit', async () => {
    expect(await runTests('pothos/pothos.proof.ts')).toMatch(/pass 3\b/);
  });

  it('is served, and logs the root fields of bundled modules too', async () => {
    const env = { ...SECRETS, ...CONFIG, PORT: '0', BALLAST_DATA_DIR: 'pothos/data' };
    await using server = project.start(['serve'], env);
    const [, url] = await server.printed(/ready at (\S+)\/graphql/);
    await new Client(url!).data('{ stockHotels { totalCount } }');
    await server.printed(/"field":"stockHotels","ms":[\d.]+,"msg":"resolved"/);
    expect(await server.kill('SIGTERM')).toMatchObject({ code: 0 });
  });

  it.for([
    ['@pothos/core', '@pothos/plugin-tracing', '"tracing" is not registered'],
    [
      'graphql',
      'graphql-scalars',
      'EmailAddress is no scalar, or is from a second copy of graphql',
    ],
    ['graphql', '@pothos/core', '@pothos/core has found a second copy of graphql'],
  ] as const)('refuses a second %s, inside %s', async ([name, user, complaint]) => {
    const modules = join(project.path, 'node_modules');
    const copy = join(modules, user, 'node_modules', name);
    cpSync(join(modules, name), copy, { recursive: true });
    const { code, output } = await print();
    rmSync(copy, { recursive: true });
    expect([code, output]).toEqual([1, expect.stringContaining(complaint)]);
    expect(output).toContain(`\`npm ls ${name}\``);
  });

  it("has types that check strictly, and that know the scalar's and the plugins' options", async () => {
    await tsc('--project', 'pothos', '--noUncheckedIndexedAccess');
    project.replace('pothos/contacts.ts', 'email.toLowerCase()', 'email.toFixed()');
    project.replace('pothos/contacts.ts', 'tracing: false', "tracing: 'no'");
    project.replace(CONFIG.BALLAST_CONFIG, 'tracing: {', 'traceing: {');
    const failure = await tsc('--project', 'pothos').catch(String);
    expect(failure).toContain("Property 'toFixed' does not exist on type 'string'");
    expect(failure).toContain("Type 'string' is not assignable to type 'TracingFieldOptions");
    expect(failure).toContain("'traceing' does not exist");
  });
});
