import { afterAll, beforeAll, expect, it } from 'vitest';
import { startSandboxCarrier } from '../../modules/gateway/sandbox/carrier.ts';
import { bundledModules } from '../../modules/index.ts';
import { createLogger } from '../../server/core/logger.ts';
import { Application } from '../../server/host/application.ts';
import { rulesOf } from '../../server/public/graphql.ts';
import { useAlipay } from '../support/alipay.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { requestFor, rootFields } from '../support/generated-requests.ts';
import { startReceiver } from '../support/receiver.ts';
import { seedRecipes } from '../support/valid-requests.ts';

const { schema } = new Application(bundledModules, createLogger('silent'));
const fields = rootFields(schema).flatMap(({ field }) => (rulesOf(field).hasOwnId ? field : []));
const on = deploy(anyDatabase());
const alipay = useAlipay(on);
const started = new AsyncDisposableStack();
let recipes: Awaited<ReturnType<typeof seedRecipes>>;

beforeAll(async () => {
  const carrier = started.adopt(await startSandboxCarrier({ port: 0 }), (one) => one.stop());
  const receiver = started.use(await startReceiver());
  recipes = await seedRecipes(on, { alipay, carrierUrl: carrier.url, receiverUrl: receiver.url });
});
afterAll(() => started.disposeAsync());

for (const field of fields) {
  it(`${field.name} changes nothing when it is repeated without a key`, async () => {
    const sample = { id: 'id', text: 'text', optionalIds: false };
    const { query } = requestFor(schema, 'mutation', field, sample);
    const variables = { input: await recipes[field.name]!() };
    const run = async () => {
      const reply = JSON.stringify(await on.a.patient.data(query, variables));
      return {
        ids: reply.match(/"(\w+_)?id":"[^"]+"/g) ?? [],
        duplicated: [...new Set(reply.match(/(?<=duplicated":)\w+/g))],
        audited: await on.sql(`select count(*) from platform_audit_event where actor <> 'ballast'`),
      };
    };
    const first = await run();
    expect(first.duplicated).not.toContain('true');
    // A switch and an order show a repeat by their own id.
    expect([...first.ids, ...first.duplicated]).not.toEqual([]);
    expect(await run()).toEqual({ ...first, duplicated: first.duplicated.map(() => 'true') });
  });
}
