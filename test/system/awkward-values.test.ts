import { type GraphQLObjectType, isInputObjectType, isObjectType } from 'graphql';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { startSandboxCarrier } from '../../modules/gateway/sandbox/carrier.ts';
import { bundledModules } from '../../modules/index.ts';
import { createLogger } from '../../server/core/logger.ts';
import { Application } from '../../server/host/application.ts';
import { useAlipay } from '../support/alipay.ts';
import { changeAt, SEED } from '../support/awkward.ts';
import type { Untyped } from '../support/client.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { requestFor, rootFields } from '../support/generated-requests.ts';
import { forgedCursors, variationsOf } from '../support/input-variations.ts';
import { startReceiver } from '../support/receiver.ts';
import { seedRecipes } from '../support/valid-requests.ts';

/** For each type below the roots whose fields have arguments, the query that gives one. */
const PARENTS = {
  BulkSwitch: 'bulkSwitch',
  Card: 'card',
  CardBulkUpdatePreview: 'cardBulkUpdatePreview',
  CardPoolPreview: 'cardPoolPreview',
  Notification: 'notification',
};
const FIRST_EVENT_MS = 30_000;
// A refusal comes with the headers. A subscription that is accepted may have no event at all.
const REFUSAL_MS = 15;

const { schema } = new Application(bundledModules, createLogger('silent'));
const on = deploy(anyDatabase());
const alipay = useAlipay(on);
const started = new AsyncDisposableStack();
let recipes: Awaited<ReturnType<typeof seedRecipes>>;
let ownOrigins: string[];

beforeAll(async () => {
  const carrier = started.adopt(await startSandboxCarrier({ port: 0 }), (one) => one.stop());
  const receiver = started.use(await startReceiver());
  ownOrigins = [carrier.url, receiver.url, alipay.account.gatewayUrl].map(
    (url) => new URL(url).origin,
  );
  recipes = await seedRecipes(on, { alipay, carrierUrl: carrier.url, receiverUrl: receiver.url });
});
afterAll(() => started.disposeAsync());

/** A damaged URL may name another host or port, and the server would call it. */
function leadsElsewhere(value: unknown): boolean {
  if (typeof value === 'object') return Object.values(value ?? {}).some(leadsElsewhere);
  const url = typeof value === 'string' ? URL.parse(value) : null;
  return Boolean(url?.host) && !ownOrigins.includes(url!.origin);
}

/** The text of the reply, or of a subscription up to its first result. */
async function send(query: string, variables: unknown, waitMs: number) {
  if (!query.startsWith('subscription'))
    return (await on.a.post('/graphql', { query, variables })).text();
  const leaving = new AbortController();
  const response = await on.a.post(
    '/graphql',
    { query, variables },
    { accept: 'text/event-stream' },
    leaving.signal,
  );
  const timer = setTimeout(() => leaving.abort(), waitMs);
  let text = '';
  try {
    for await (const piece of response.body!.pipeThrough(new TextDecoderStream())) {
      text += piece;
      if (/^data: .*\n/m.test(text)) break;
    }
  } catch (error) {
    if (!leaving.signal.aborted) throw error;
  }
  clearTimeout(timer);
  return text;
}

const isRefusal = (reply: string) => /"errors":\[|"\w+Error_message":/.test(reply);

const nested = Object.entries(PARENTS).flatMap(([owner, parent]) =>
  Object.values((schema.getType(owner) as GraphQLObjectType).getFields()).map((field) => ({
    operation: 'query',
    field,
    owner,
    parent,
  })),
);
const roots = rootFields(schema).map((root) => ({
  ...root,
  owner: schema.getRootType(root.operation as never)!.name,
  parent: '',
}));
// Mutations come first, so that queries and subscriptions read back the awkward rows.
const cases = [];
for (const one of [...roots, ...nested].filter(({ field }) => field.args.length > 0)) {
  const name = `${one.owner}.${one.field.name}`;
  cases.push({
    ...one,
    name,
    variations: await Array.fromAsync(variationsOf(name, one.field.args)),
  });
}
const varied = new Set(cases.flatMap(({ variations }) => variations.map(({ input }) => input)));

it('varies every argument and every input field of the schema', () => {
  const inputs = Object.values(schema.getTypeMap()).flatMap((type) => {
    if (isInputObjectType(type))
      return Object.keys(type.getFields()).map((name) => `${type.name}.${name}`);
    if (!isObjectType(type) || type.name.startsWith('__')) return [];
    return Object.values(type.getFields()).flatMap(({ name, args }) =>
      args.map((arg) => `${type.name}.${name}.${arg.name}`),
    );
  });
  expect(varied).toEqual(new Set(inputs));
});

for (const { name, operation, field, parent, variations } of cases) {
  const isMutation = operation === 'mutation';
  // One mutation could take the rows that another was given.
  const test = isMutation ? it : it.concurrent;
  test(`${name} succeeds, and then answers awkward values with no internal error`, async () => {
    const sample = { id: '', text: '', optionalIds: false, declaresAll: true };
    let { query } = requestFor(schema, operation, field, sample);
    if (parent) {
      const args = Object.entries(await recipes[parent]!()).map(
        ([arg, value]) => `${arg}: ${JSON.stringify(value)}`,
      );
      query = `${query.replace('{', `{ ${parent}(${args.join()}) {`)} }`;
    }
    const validArguments = async (): Promise<Untyped> => {
      const made = (!parent && (await recipes[field.name]?.())) || {};
      return JSON.parse(JSON.stringify(isMutation ? { input: made } : made));
    };

    const success = await send(query, await validArguments(), FIRST_EVENT_MS);
    expect(success).toMatch(new RegExp(`"${field.name}":(?!null)`));
    expect(success).not.toSatisfy(isRefusal);

    const cursor = /"PageInfo_endCursor":"(.+?)"/.exec(success)?.[1];
    const failures: string[] = [];
    let valid: unknown;
    for (const { path, change } of [...variations, ...(cursor ? forgedCursors(cursor) : [])]) {
      valid ??= await validArguments();
      let value: unknown;
      const variables = changeAt(valid, path, (part) => (value = change(part)));
      if (leadsElsewhere(variables)) continue;
      const reply = await send(query, variables, REFUSAL_MS);
      if (reply.includes('"code":"INTERNAL"'))
        failures.push(`${path.join('.')} = ${JSON.stringify(value)?.slice(0, 200)}`);
      // It has used up its id or its row, and a repeat would end early as a replay or a conflict.
      if (isMutation && !/"errors":\[|"(Validation|NotFound)Error"/.test(reply)) valid = undefined;
    }
    expect(failures, `with SEED=${SEED}`).toEqual([]);
  });
}

it('has made no job fail with the values that it accepted', async () => {
  const failed = await on.sql(
    `select name, output from pgboss.job where output ->> 'message' is not null`,
  );
  expect(failed).toEqual([]);
});
