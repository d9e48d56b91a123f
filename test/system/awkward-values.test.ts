// Generated from the schema, so that a new field is covered as soon as it is bundled.
import * as fc from 'fast-check';
import {
  type GraphQLInputType,
  getNullableType,
  isEnumType,
  isInputObjectType,
  isListType,
  isNonNullType,
} from 'graphql';
import { expect, it } from 'vitest';
import { bundledModules } from '../../modules/index.ts';
import { Application } from '../../server/host/application.ts';
import { createLogger } from '../../server/host/logger.ts';
import type { Untyped } from '../support/client.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { requestFor, rootFields, valueOf } from '../support/generated-requests.ts';

const SEED = Number(process.env.SEED ?? 2031);
const DRAWN = 2;

const TEXTS = [
  '',
  ' ',
  '\0',
  '\ud800',
  `'"\\%_;--`,
  '__proto__',
  '𠮷'.repeat(256),
  'x'.repeat(9000),
];
const AWKWARD: Record<string, unknown[]> = {
  Int: [0, -1, 2 ** 31 - 1, -(2 ** 31)],
  Float: [0, -1, 1e308],
  Boolean: [false],
  Date: ['0001-01-01', '9999-12-31', '2031-02-29'],
  DateTime: [
    '0000-01-01T00:00:00Z',
    '0001-01-01T00:00:00+23:59',
    '9999-12-31T23:59:59-23:59',
    '2016-12-31T23:59:60Z',
  ],
  JSON: [[], 'text', 1e308, { '\0': '\0' }, JSON.parse('{"__proto__":{"toJSON":1}}')],
  String: TEXTS,
  ID: [...TEXTS, '00000000-0000-0000-0000-000000000000'],
};
const RANDOM: Record<string, fc.Arbitrary<unknown>> = {
  Int: fc.integer(),
  JSON: fc.jsonValue(),
  String: fc.string({ unit: 'binary' }),
};

type Part = { name: string; type: GraphQLInputType };

/** Copies of `valid` in which one input at a time is awkward, each with the way to it. */
async function* variations(
  parts: readonly Part[],
  valid: Untyped,
  fill: (part: Part) => unknown,
): AsyncGenerator<[string, unknown]> {
  for (const part of parts) {
    for await (const [path, value] of valuesFor(part, valid[part.name] ?? fill(part), fill)) {
      yield [`${part.name}${path}`, { ...valid, [part.name]: value }];
    }
  }
}

async function* valuesFor(
  { name, type: whole }: Part,
  valid: Untyped,
  fill: (part: Part) => unknown,
): AsyncGenerator<[string, unknown]> {
  const type = getNullableType(whole);
  const each = (values: unknown[]) =>
    values.map((value): [string, unknown] => [` = ${JSON.stringify(value).slice(0, 40)}`, value]);
  if (!isNonNullType(whole)) yield* each([null]);
  if (isListType(type)) {
    yield* each([[], [valid[0], valid[0]]]);
    for await (const [path, item] of valuesFor({ name, type: type.ofType }, valid[0], fill))
      yield [`[0]${path}`, [item]];
  } else if (isInputObjectType(type)) {
    for await (const [path, value] of variations(Object.values(type.getFields()), valid, fill))
      yield [`.${path}`, value];
  } else if (isEnumType(type)) {
    yield* each(type.getValues().map((value) => value.name));
  } else {
    const random = RANDOM[type.name];
    const drawn = random
      ? await fc.sample(random, { seed: SEED + name.length, numRuns: DRAWN })
      : [];
    yield* each([...AWKWARD[type.name]!, ...drawn]);
  }
}

const { schema } = new Application(bundledModules, createLogger('silent'));
const on = deploy(anyDatabase());

for (const { operation, field } of rootFields(schema)) {
  if (field.args.length === 0) continue;
  it(`${field.name} answers awkward values with no internal error`, async () => {
    const sample = { id: 'an-id', text: 'a-text', optionalIds: false };
    const { query, variables } = requestFor(schema, operation, field, {
      ...sample,
      declaresAll: true,
    });
    const fill = ({ name, type }: Part) => valueOf(name, type, sample);
    const failed: string[] = [];
    let executed = 0;
    for await (const [path, awkward] of variations(field.args, variables, fill)) {
      const leaving = new AbortController();
      const headers = {
        accept: operation === 'subscription' ? 'text/event-stream' : 'application/json',
      };
      const response = await on.a.post(
        '/graphql',
        { query, variables: awkward },
        headers,
        leaving.signal,
      );
      // An open subscription has no end to wait for.
      const isOpen = response.headers.get('content-type')?.includes('event-stream') && response.ok;
      const text = isOpen ? '' : await response.text();
      if (response.status === 500 || text.includes('"code":"INTERNAL"')) failed.push(path);
      if (isOpen || text.includes('"data":')) executed++;
      leaving.abort();
    }
    expect(failed).toEqual([]);
    expect(executed).toBeGreaterThan(0);
  });
}
