// Generated from the schema, so that a new input is covered as soon as it is bundled.
import * as fc from 'fast-check';
import {
  type GraphQLInputType,
  getNullableType,
  isEnumType,
  isInputObjectType,
  isListType,
  isNonNullType,
} from 'graphql';
import { awkwardText, jsonDamage, type Path, SEED, textDamage } from './awkward.ts';
import type { Untyped } from './client.ts';

type Change = (valid: Untyped) => unknown;
type Input = { name: string; type: GraphQLInputType };

export interface Variation {
  /** Such as `HoldFilter.date`. */
  input: string;
  path: Path;
  change: Change;
}

// Four bytes each and in no order: neither a limit in characters nor compression makes it small.
const WIDE = Array.from({ length: 256 }, (_, n) =>
  String.fromCodePoint(0x2_0000 + ((n * n * 7919) % 40_000)),
).join('');
const TEXTS = ['', ' ', '\0', '\ud800', `?'"%_;--$1\\`, '__proto__', WIDE, WIDE.repeat(20)];
const FIXED: Record<string, unknown[]> = {
  Int: [0, -1, 2 ** 31 - 1, -(2 ** 31)],
  Float: [0, -1, 1e308],
  Boolean: [false, true],
  Date: ['0001-01-01', '9999-12-31', '2031-02-29'],
  DateTime: [
    '0000-01-01T00:00:00Z',
    '0001-01-01T00:00:00Z',
    '0001-01-01T00:00:00+23:59',
    '9999-12-31T23:59:59.999Z',
    '9999-12-31T23:59:59-23:59',
    '2016-12-31T23:59:60Z',
  ],
  JSON: [[], 'text', 1e308, { '\0': '\0' }, JSON.parse('{"__proto__":{"toJSON":1}}')],
  String: TEXTS,
  ID: [...TEXTS, '00000000-0000-0000-0000-000000000000'],
};

const to =
  (value: unknown): Change =>
  () =>
    value;
const instants = fc.date({
  min: new Date('0001-01-01'),
  max: new Date('9999-12-31'),
  noInvalidDate: true,
});
const texts = [
  awkwardText.map(to),
  textDamage.map(
    (damage): Change =>
      (valid) =>
        damage(valid ?? ''),
  ),
];

/** One change is drawn from each. */
const DRAWN: Record<string, fc.Arbitrary<Change>[]> = {
  Int: [fc.integer().map(to), fc.nat(1000).map(to)],
  Date: [instants.map((time) => to(time.toISOString().slice(0, 10)))],
  DateTime: [instants.map(to)],
  JSON: Array(8).fill(
    jsonDamage.map(
      (damage): Change =>
        (valid) =>
          damage(valid ?? {}),
    ),
  ),
  String: texts,
  ID: [...texts, fc.constant((valid) => valid?.toUpperCase())],
};

let draws = 0;

async function changesOf(scalar: string): Promise<Change[]> {
  const drawn = (DRAWN[scalar] ?? []).map((changes) =>
    fc.sample(fc.noBias(changes), { seed: SEED * 100_003 + draws++, numRuns: 1 }),
  );
  return [...FIXED[scalar]!.map(to), ...(await Promise.all(drawn)).flat()];
}

async function* vary(
  input: string,
  whole: GraphQLInputType,
  path: Path,
): AsyncGenerator<Variation> {
  const type = getNullableType(whole);
  const each = (changes: Change[]) => changes.map((change) => ({ input, path, change }));
  if (!isNonNullType(whole)) yield* each([to(null)]);
  if (isListType(type)) {
    yield* each([to([]), (valid) => valid && [...valid, ...valid]]);
    yield* vary(input, type.ofType, [...path, 0]);
  } else if (isInputObjectType(type)) {
    yield* each([to({})]);
    yield* variationsOf(type.name, Object.values(type.getFields()), path);
  } else if (isEnumType(type)) {
    yield* each(type.getValues().map(({ name }) => to(name)));
  } else {
    yield* each(await changesOf(type.name));
  }
}

/** Changes that each make one of these inputs, or one inside them, awkward. */
export async function* variationsOf(owner: string, inputs: readonly Input[], path: Path = []) {
  for (const { name, type } of inputs) yield* vary(`${owner}.${name}`, type, [...path, name]);
}

const SORT_KEYS = [
  '',
  '\0',
  'x',
  WIDE,
  '9'.repeat(18),
  -(2 ** 31),
  '0001-01-01T00:00:00Z',
  '9999-12-31T23:59:59.9999999Z',
];

/** A page's real cursor with each sort key forged in turn, which noise would never decode to. */
export function forgedCursors(cursor: string): Variation[] {
  const keys: unknown[] = JSON.parse(Buffer.from(cursor, 'base64url').toString());
  const forged = keys.flatMap((_, at) => SORT_KEYS.map((key) => keys.with(at, key)));
  return [keys, ...forged].map((one) => ({
    input: 'after',
    path: ['after'],
    change: to(Buffer.from(JSON.stringify(one)).toString('base64url')),
  }));
}
