import { generateKeyPairSync } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { startDemo } from '../../modules/demo/demo.ts';
import { DEMO_MODULES } from '../../modules/demo/stage.ts';
import type { Application } from '../../server/host/application.ts';
import type { Caller } from '../../server/index.ts';
import { mapSecrets } from '../../server/services/configuration/values.ts';
import { placeId } from '../../server/services/configuration/variable-names.ts';
import { Client, type Untyped } from '../support/client.ts';
import { configFile } from '../support/config-command.ts';
import { anyDatabase, createStore, startInstance } from '../support/deployment.ts';
import { startReceiver } from '../support/receiver.ts';

const read = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');

/** The variables that an export lists, with the values that an operator would have on record. */
async function variablesOf(application: Application, admin: Client) {
  const caller = { role: 'ADMIN', tenantIds: null, modules: null } as Caller;
  const secrets = new Map<string, string>();
  const sections = application.modules.flatMap(
    (module) => module.configuration?.(application.serviceOf(module)) ?? [],
  );
  for (const section of sections) {
    const stored = await application.database.transaction((transaction) =>
      section.read({ transaction, caller }),
    );
    for (const one of stored) {
      const item = section.item.safeParse(one.item).data ?? one.item;
      const thing = { section: section.name, key: section.keyOf(item) };
      mapSecrets(item, (secret, path) =>
        secrets.set(placeId({ ...thing, field: path.join('.') }), secret.reveal()),
      );
    }
  }
  const { variables }: Untyped = await (await admin.post('/configuration/export', {})).json();
  return Object.fromEntries(variables.map((one: Untyped) => [one.name, secrets.get(placeId(one))]));
}

/** The example of the docs, and what else the demo lacks. */
function additions(url: string) {
  const [, example] = /```yaml\n(.*?)```/s.exec(read('docs/configuration.md'))!;
  const newKeys = () => generateKeyPairSync('rsa', { modulusLength: 2048 });
  const text = `${example}
switchIntervals: [{ carrier: north, seconds: 60 }]
paymentAccounts:
  - provider: alipay
    enabled: false
    appId: 2021000000000001
    sellerId: 2088000000000001
    gatewayUrl: ${url}/gateway.do
    privateKey: { env: PRIVATE_KEY }
    alipayPublicKey: { env: PUBLIC_KEY }
`
    .replace('https://api.north.example.com', url)
    .replaceAll('north', 'of-the-docs');
  const env = {
    CHANNELS_OPS_URL: `${url}/a-secret-path`,
    PRIVATE_KEY: newKeys().privateKey.export({ type: 'pkcs8', format: 'pem' }),
    PUBLIC_KEY: newKeys().publicKey.export({ type: 'spki', format: 'pem' }),
  };
  return { text, env };
}

it("leaves no difference after the demo's export is applied to an empty deployment", async () => {
  using file = configFile();
  using copy = configFile();
  const same = { code: 0, lines: ['No differences.'] };
  await using receiver = await startReceiver();
  await using demo = await startDemo('0');
  const source = new Client(demo.server.url, demo.link.replace(/.*token=/, ''));
  const { text, env } = additions(new URL(receiver.url).origin);
  using more = configFile(text);
  expect(await more.run(source, 'apply', env)).toEqual({ code: 0, lines: expect.anything() });
  expect(await file.run(source, 'export')).toEqual({ code: 0, lines: expect.anything() });
  const variables = await variablesOf(demo.server.application, source);
  expect(await file.run(source, 'diff --prune', variables)).toEqual(same);
  const filled = Object.entries<object>(parse(file.read())).flatMap(([name, items]) =>
    Object.keys(items).length > 0 ? name : [],
  );
  const bundled = Object.keys(JSON.parse(read('ballast.schema.json')).properties);
  expect(new Set(filled)).toEqual(new Set(bundled));
  expect(Object.values(variables).filter((secret) => file.read().includes(secret))).toEqual([]);
  expect(file.read()).not.toMatch(/[\da-f]{8}-[\da-f]{4}-/);

  await using store = await createStore(anyDatabase());
  await using empty = await startInstance(store.env, DEMO_MODULES);
  expect(await file.run(empty.client, 'apply', variables)).toEqual({
    code: 0,
    lines: expect.anything(),
  });
  expect(await file.run(empty.client, 'diff --prune', variables)).toEqual(same);
  await copy.run(empty.client, 'export');
  expect(copy.read()).toBe(file.read());
}, 400_000);
