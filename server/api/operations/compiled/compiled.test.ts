// graphql-js is the oracle: each case must give exactly what it gives.
import {
  type ExecutionArgs,
  executeRootSelectionSet,
  type OperationDefinitionNode,
  parse,
  type ValidatedExecutionArgs,
  validateExecutionArgs,
} from 'graphql';
import { describe, expect, it, vi } from 'vitest';
import { ConflictError, ValidationError } from '../../../core/errors/user-errors.ts';
import { assembleSchema } from '../../schema/assemble.ts';
import { CompiledInputs } from './inputs.ts';
import { executeMutation } from './mutations.ts';

const answer = vi.fn<(...args: unknown[]) => unknown>();

const schema = assembleSchema([
  {
    owner: 'notes',
    add(builder, platform) {
      const Line = builder.inputRef<{ text: string }>('Line');
      const Mood = platform.enumOf('Mood', '', { GOOD: '', BAD: '' });
      Line.implement({
        fields: (t) =>
          ({
            text: t.string(),
            id: t.id({ required: false }),
            size: t.int({ defaultValue: 3 }),
            mood: t.field({ type: Mood, required: false }),
            at: t.field({ type: 'DateTime', required: false }),
            more: t.field({ type: [Line], required: false }),
          }) as never,
      });
      const Note = builder.objectRef<{ size: number; tags: string[]; at?: Date; next?: never }>(
        'Note',
      );
      Note.implement({
        fields: (t) => ({
          size: t.exposeInt('size'),
          renamed: t.exposeInt('size'),
          guarded: t.exposeInt('size', { access: { role: 'ADMIN' } }),
          double: t.int({ resolve: async ({ size }) => size * 2 }),
          tags: t.exposeStringList('tags'),
          at: t.expose('at', { type: 'DateTime', nullable: true }),
          next: t.expose('next', { type: Note, nullable: true }),
        }),
      });
      const access = { role: 'SERVICE', tenants: 'none' } as const;
      const Result = platform.result('NoteResult', Note, [ConflictError, ValidationError]);
      builder.queryField('nothing', (t) => t.int({ access, resolve: () => 0 }));
      builder.mutationField('write', (t) =>
        t.field({
          type: [Result],
          access,
          commitsItself: 'repeatable',
          args: {
            lines: t.arg({ type: [Line], required: false }),
            times: t.arg.int({ defaultValue: 1 }),
          },
          resolve: (_, args, _context, info) => answer(args, info) as never,
        }),
      );
    },
  },
]);

const contextOf = (role = 'SERVICE') => ({ caller: { role }, rootOutcomes: [] });

function validate(given: ExecutionArgs) {
  const args = validateExecutionArgs(given);
  if (!('schema' in args)) throw new Error(args.map(({ message }) => message).join());
  return args;
}

describe('compiled inputs', () => {
  const document = parse(`mutation ($lines: [Line!]!, $times: Int! = 2, $unused: ID) {
    write(lines: $lines, times: $times) { __typename } }`);
  const operation = document.definitions[0] as OperationDefinitionNode;
  const inputs = new CompiledInputs();
  const given = (variableValues: Record<string, unknown>) => {
    return { schema, document, contextValue: contextOf(), variableValues };
  };
  inputs.argsOf(operation, given({ lines: [], times: 1, unused: 'first' }), validate);

  it.each([
    [[]],
    [{ text: 'not a list' }],
    [
      [
        { size: 1, id: 7, text: '' },
        { text: 'b', id: null, mood: 'BAD' },
      ],
    ],
    [[{ text: 'a', at: '2031-05-01T08:30:00+08:00', more: [{ text: 'b', more: null }] }]],
  ])('coerce %j as graphql does, without it', (lines) => {
    const request = given({ lines, times: 5, other: 1 });
    const args = inputs.argsOf(operation, request, () => expect.unreachable());
    expect(args).toStrictEqual(validate(request));
    const { coerced } = args.variableValues;
    expect(JSON.stringify(coerced)).toBe(JSON.stringify(validate(request).variableValues.coerced));
    expect(Object.getPrototypeOf((coerced.lines as object[])[0] ?? coerced)).toBeNull();
  });

  it("leave a variable's default to graphql", () => {
    const { variableValues } = inputs.argsOf(operation, given({ lines: [] }), validate);
    expect(variableValues.coerced).toEqual({ lines: [], times: 2 });
  });

  it.each([
    undefined,
    null,
    'text',
    [[null]],
    [[[]]],
    [[{}]],
    [[{ text: null }]],
    [[{ text: 1 }]],
    [[{ text: 'a', size: null }]],
    [[{ text: 'a', size: 1.5 }]],
    [[{ text: 'a', mood: 'good' }]],
    [[{ text: 'a', at: 'never' }]],
    [[{ text: 'a', unknown: null }]],
    [[JSON.parse('{"text":"a","__proto__":1}')]],
    [[{ text: 'a', more: [{ text: 'b', more: [{}] }] }]],
  ])('have graphql refuse %j', (lines) => {
    expect(() => inputs.argsOf(operation, given({ lines, times: 1 }), validate)).toThrow(
      'Variable "$lines"',
    );
  });
});

describe('a compiled mutation', () => {
  const note = { size: 1, tags: ['a'], at: new Date(0), next: { size: 2, tags: [] } };
  const ALL = `{ write { __typename ...N ... on UserError { code } ... on ValidationError { issues { path } } } }
    fragment N on Note { size tags at next { size } ... { again: size next { tags next { size } } } }`;
  const ANSWERS: Record<string, () => unknown> = {
    'results and typed errors': () => [
      note,
      new ConflictError('No.'),
      ValidationError.at('a', 'b'),
    ],
    'an empty list': () => [],
    null: () => null,
    'a null item': () => [note, null],
    'a missing value': () => [{ tags: [] }],
    'a wrong scalar': () => [{ ...note, size: 'one' }],
    'a wrong value under a nullable field': () => [{ ...note, next: { size: 0.5, tags: [] } }],
    'an error as a value': () => [{ ...note, next: new Error('Lost.') }],
    promises: () => [Promise.resolve(note), { ...note, next: Promise.resolve(note) }],
    'a method': () => [{ ...note, size: () => 7 }],
    'another iterable': () => [{ ...note, tags: new Set(['a']) }],
    'an unknown type': () => [{ __typename: 'Query' }],
    'an exception': () => Promise.reject(new Error('Down.')),
  };

  /** Gives how many times the resolver ran for each. */
  async function expectSame(text: string, role?: string) {
    const document = parse(`mutation ${text}`);
    const run = async (execute: (args: ValidatedExecutionArgs) => unknown) => {
      answer.mockClear();
      const contextValue = contextOf(role);
      const reply = JSON.stringify(await execute(validate({ schema, document, contextValue })));
      const calls = answer.mock.calls.map(([args, info]) => [args, Object.keys(info as object)]);
      return { reply, calls, outcomes: contextValue.rootOutcomes.length };
    };
    const expected = await run(executeRootSelectionSet);
    for (const _ of ['planned', 'kept']) expect(await run(executeMutation)).toEqual(expected);
    return expected.calls.length;
  }

  it.each(Object.keys(ANSWERS))('answers %s as graphql does, and resolves once', async (name) => {
    answer.mockImplementation(ANSWERS[name]!);
    expect(await expectSame(ALL)).toBe(1);
  });

  it.each([
    '{ w: write(times: 2) { ... on Note { renamed double } } }',
    '{ write { ... on Note { guarded } } }',
    '{ write { ... on Note { __proto__: next { size } } } }',
    '{ __proto__: write { __typename } }',
    '{ write { ... on Note { size @skip(if: true) tags } } }',
    '{ write @skip(if: true) { __typename } }',
    '{ write { __typename } ... { write { ... on Note { size } } } }',
    '{ one: write { __typename } two: write { __typename } __typename }',
    '{ __typename }',
  ])('runs %s as graphql does', async (text) => {
    answer.mockImplementation(() => [note]);
    await expectSame(text);
  });

  it('checks access first', async () => {
    expect(await expectSame(ALL, 'VIEWER')).toBe(0);
  });

  it('reads a plain answer once, and aborts the signal of its resolver at the end', async () => {
    const size = vi.fn(() => 1);
    let signal: AbortSignal | undefined;
    answer.mockImplementation((_, info) => {
      signal = (info as { getAbortSignal(): AbortSignal }).getAbortSignal();
      return [Object.defineProperty({}, 'size', { get: size })];
    });
    const document = parse('mutation { write { ... on Note { size } } }');
    const { data } = await executeMutation(
      validate({ schema, document, contextValue: contextOf() }),
    );
    // graphql's own objects have no prototype.
    expect(data).toStrictEqual({ write: [{ size: 1 }] });
    expect([size.mock.calls.length, signal?.aborted]).toEqual([1, true]);
  });
});
