import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { bundledModules } from '../../modules/index.ts';
import { printOpenApi } from '../../server/host/application.ts';
import { defineModule, type Route, z } from '../../server/index.ts';
import type { Untyped } from '../support/client.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { Hotel, may } from '../support/hotel.ts';
import { declaredBody, expectValidOpenApi, operationsOf } from '../support/openapi.ts';

const committed = readFileSync(new URL('../../openapi.json', import.meta.url), 'utf8');
const document = JSON.parse(committed);
const operationOf = (id: string) =>
  operationsOf(document).find(({ operation }) => operation.operationId === id);

describe('openapi.json', () => {
  it('is current: `npm run generate` writes it', () => {
    expect(committed).toBe(printOpenApi(bundledModules));
  });

  it("keeps OpenAPI's rules", () => expectValidOpenApi(document));

  it('gives every bundled route a summary, and every option a description', () => {
    for (const { path, operation } of operationsOf(document)) {
      expect(operation.summary, path).toMatch(/^[A-Z]/);
      expect(operation.responses, path).not.toHaveProperty('2XX');
      const options = operation.parameters?.filter((one: Untyped) => one.in === 'query') ?? [];
      expect(options.filter((one: Untyped) => !one.description)).toEqual([]);
    }
  });

  it("shows an import's options as what they are read as", () => {
    expect(operationOf('importStock').operation.parameters).toEqual(
      expect.arrayContaining(
        [
          { name: 'mode', required: true, schema: { type: 'string', enum: ['SET', 'ADD'] } },
          { name: 'dryRun', required: false, schema: { type: 'boolean', default: false } },
        ].map((one) => expect.objectContaining(one)),
      ),
    );
  });
});

describe("an outside module's routes", () => {
  const route = (method: Route['method'], path: string, docs?: Route['docs']): Route => ({
    method,
    path,
    docs,
    access: { role: 'OPERATOR', tenants: 'none' },
    handle: async () => ({ status: 200, body: {} }),
  });
  const answering = (schema: z.ZodType) => ({
    summary: 'Read it',
    replies: { 200: { description: 'It.', content: { 'application/json': schema } } },
  });
  const tree: z.ZodType = z.object({ at: z.date(), children: z.array(z.lazy(() => tree)) });
  const shop = defineModule({
    name: 'shop',
    create: () => ({}),
    routes: () => [
      route('DELETE', '/shops/{shopId}'),
      route('GET', '/shops/{id}', answering(tree)),
      route('GET', '/shops', answering(z.object({ why: z.string() }).meta({ id: 'Refusal' }))),
      route('GET', '/shop.css', false),
    ],
  });
  const printed = JSON.parse(printOpenApi([shop]));

  it('appear without a description, with their role and the standard refusals', () => {
    const { security, tags, responses } = printed.paths['/shops/{shopId}'].delete;
    expect({ security, tags }).toEqual({ security: [{ bearer: ['OPERATOR'] }], tags: ['shop'] });
    expect(Object.keys(responses).join()).toBe('400,401,403,413,429,503,default,2XX');
  });

  it('stay valid with recursive schemas, and with names and paths that clash', () => {
    expectValidOpenApi(printed);
    const { Refusal, Refusal_2 } = printed.components.schemas;
    expect([Refusal.required, Refusal_2.required]).toEqual([['code', 'message'], ['why']]);
  });

  it('come with no route that is left out, or whose module is off', () => {
    expect(Object.keys(printed.paths).filter((path) => /shop|stock/.test(path))).toEqual([
      '/shops/{shopId}',
      '/shops',
    ]);
  });
});

describe('real replies', () => {
  const on = deploy(anyDatabase());

  async function call(
    id: string,
    { query = '', body, token = on.a.token, hotelId = '' }: Record<string, string | null> = {},
  ) {
    const { path, method, operation } = operationOf(id);
    const url = on.a.url + path.replace('{hotelId}', hotelId).replace(/\{.*?\}/, 'double');
    const headers = token ? { authorization: `Bearer ${token}` } : undefined;
    const response = await fetch(`${url}?${query}`, { method, headers, body });
    return [response.status, await declaredBody(document, operation, response)];
  }

  it('give the document to a key of any tenant and module, and to nobody without one', async () => {
    const { key } = await on.a.data(`mutation { key: apiKeyCreate(input: {
      name: "reader", role: VIEWER, tenantIds: ["one"], modules: ["inventory"]
    }) { ... on ApiKeyCreated { token } } }`);
    const headers = { authorization: `Bearer ${key.token}` };
    const served = await (await fetch(`${on.a.url}/openapi.json`, { headers })).json();
    const modulesOn = on.servers[0]!.application.modules.slice(1);
    expect(served).toEqual({ ...JSON.parse(printOpenApi(modulesOn)), servers: [{ url: '/' }] });
    expect(await call('getOpenApi', { token: null })).toMatchObject([401, {}]);
  });

  it('of the routes that need no token fit the document', async () => {
    for (const id of ['getHealthz', 'getReadyz', 'getMetrics', 'getAuthConfig']) {
      expect((await call(id, { token: null }))[0]).toBe(200);
    }
    const forged = { body: 'forged', token: null };
    expect(await call('postApiPayServiceCallbackSandbox', forged)).toEqual([400, 'failure']);
    expect((await call('getApiPayServiceSandbox'))[0]).toBe(404);
  });

  it('of the routes for existing callers fit the document', async () => {
    const hotel = new Hotel(on.a);
    await hotel.set({ total: 1 });
    const op = (opId: string, qty = 1) => ({
      hotelId: hotel.id,
      body: JSON.stringify({ date: may(1), qty, opId }),
    });
    expect(await call('stockDeduct', op('a'))).toMatchObject([200, { data: { remain: 0 } }]);
    expect(await call('stockDeduct', op('b'))).toMatchObject([200, { code: 310403 }]);
    expect(await call('stockDeduct', op('c', 0))).toMatchObject([200, { code: 310404 }]);
    expect(await call('stockRelease', op('d'))).toMatchObject([200, { code: 200 }]);
    expect(await call('stockRelease', { ...op('e'), token: null })).toMatchObject([403, {}]);
  });

  it('of imports, exports and comparisons fit the document', async () => {
    const hotel = new Hotel(on.a);
    const body = `hotel_id,room_type_id,date,total\n${hotel.id},double,${may(1)},5`;
    const load = (query: string) => call('importStock', { body, query });
    expect(await load('mode=SET&dryRun=true')).toMatchObject([200, { preview: {}, newIds: {} }]);
    expect(await load('mode=SET&progress=true')).toMatchObject([200, { result: { rows: 1 } }]);
    expect(await load('')).toMatchObject([400, { code: 'VALIDATION_FAILED' }]);
    expect(await call('exportStock')).toEqual([200, expect.stringContaining(hotel.id)]);

    const bookings = `hotel_id,key,room_type_id,check_in,check_out
${hotel.id},never-placed,double,${may(1)},${may(2)}`;
    const compare = (more: string) =>
      call('compareBookings', { body: bookings, query: `asOf=${new Date().toISOString()}${more}` });
    expect(await compare('')).toMatchObject([200, { lists: { bookingsWithoutHold: [{}] } }]);
    expect(await compare('&csv=true')).toEqual([200, expect.stringContaining('never-placed')]);
    expect(await compare('&csv=true&progress=true')).toMatchObject([200, { result: { rows: 1 } }]);
  });
});
