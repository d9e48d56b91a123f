import { readFileSync } from 'node:fs';
import {
  buildSchema,
  findBreakingChanges,
  getNamedType,
  getNullableType,
  isEnumType,
  isInputObjectType,
  isInterfaceType,
  isListType,
  isNonNullType,
  isObjectType,
  isSpecifiedScalarType,
  isUnionType,
} from 'graphql';
import { describe, expect, it } from 'vitest';
import { bundledModules } from '../../modules/index.ts';
import { printModuleSchema } from '../../server/index.ts';

const read = (path: string) => readFileSync(new URL(path, import.meta.url), 'utf8');
const committed = read('../../schema.graphql');
const schema = buildSchema(committed);
const types = Object.values(schema.getTypeMap()).filter(
  (type) => !type.name.startsWith('__') && !isSpecifiedScalarType(type),
);
const fields = types.flatMap((type) =>
  isObjectType(type) || isInterfaceType(type) ? Object.values(type.getFields()) : [],
);
const mutations = Object.values(schema.getMutationType()!.getFields());

/** Each check lists what breaks its rule. */
const offenders = <Part extends { toString(): string }>(
  parts: Part[],
  obeys: (part: Part) => unknown,
) => parts.filter((part) => !obeys(part)).map(String);

describe('schema.graphql', () => {
  it('is current: `npm run generate` writes it', () => {
    expect(committed).toBe(printModuleSchema(bundledModules));
  });

  it('breaks nothing of the released schema', () => {
    expect(findBreakingChanges(buildSchema(read('released.graphql')), schema)).toEqual([]);
  });

  it('describes everything', () => {
    const parts = [
      ...types,
      ...fields,
      ...fields.flatMap(({ args }) => args),
      ...types.filter(isInputObjectType).flatMap((type) => Object.values(type.getFields())),
      ...types.filter(isEnumType).flatMap((type) => type.getValues()),
    ];
    expect(offenders(parts, ({ description }) => description)).toEqual([]);
  });

  it('says what null means wherever it may appear', () => {
    const nullable = fields.filter(({ type }) => !isNonNullType(type));
    expect(offenders(nullable, ({ description }) => /\bnull\b/i.test(description ?? ''))).toEqual(
      [],
    );
  });

  it('names mutations noun first, and gives each one input', () => {
    const verbFirst =
      /^(add|apply|cancel|close|confirm|create|delete|get|place|release|remove|reset|retry|revoke|send|set|update)[A-Z]/;
    expect(
      offenders(mutations, ({ name }) => /^[a-z]+[A-Z]/.test(name) && !verbFirst.test(name)),
    ).toEqual([]);
    expect(
      offenders(
        mutations,
        ({ args }) =>
          args.length === 1 &&
          args[0]!.name === 'input' &&
          String(args[0]!.type).endsWith('Input!'),
      ),
    ).toEqual([]);
  });

  it('answers every mutation with a union of one result and typed errors', () => {
    const errors = schema.getPossibleTypes(schema.getType('UserError') as never);
    expect(
      offenders(mutations, ({ type }) => {
        const union = getNamedType(type);
        const members = isUnionType(union) && union.name.endsWith('Result') ? union.getTypes() : [];
        return (
          members.length > 1 && members.filter((member) => !errors.includes(member)).length === 1
        );
      }),
    ).toEqual([]);
    expect(
      offenders(
        types,
        (type) =>
          type.name.endsWith('Error') === errors.includes(type as never) ||
          type.name === 'UserError',
      ),
    ).toEqual([]);
  });

  it('pages every connection forwards, and has no null items in lists', () => {
    const connections = fields.filter(({ type }) => getNamedType(type).name.endsWith('Connection'));
    expect(connections.length).toBeGreaterThan(0);
    expect(
      offenders(connections, ({ args }) =>
        ['first', 'after'].every((name) => args.some((arg) => arg.name === name)),
      ),
    ).toEqual([]);
    const lists = fields.filter(({ type }) => isListType(getNullableType(type)));
    expect(offenders(lists, ({ type }) => String(type).includes('!]'))).toEqual([]);
  });
});
