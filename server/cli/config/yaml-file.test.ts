import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { Shape } from '../../services/configuration/shape.ts';
import { exportText } from './export-text.ts';
import { YamlFile } from './yaml-file.ts';

const shape = new Shape({ properties: { pin: { type: 'object', writeOnly: true } } });
const read = (text: string): YamlFile => new YamlFile(text, shape);

it('reads back whatever an export wrote, with the order of its keys', async () => {
  const awkward = fc.constantFrom(
    '<<',
    'no',
    '007',
    '~',
    '',
    ' a\n b \n',
    '#',
    '*a',
    '1e3',
    '\u2028',
  );
  const text = fc.oneof(awkward, fc.string(), fc.string({ unit: 'binary' }));
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(text, fc.maxSafeInteger(), fc.constantFrom(true, null, 0.5, 1e-7)),
      fc.array(tie('value')),
      fc.dictionary(text, tie('value')),
    ),
  }));
  const comesBack = fc.asyncProperty(value, async (section) => {
    const file = read(exportText({ section }, '#'));
    expect(file.problems).toEqual([]);
    expect(JSON.stringify(file.configuration)).toBe(JSON.stringify({ section }));
  });
  await fc.assert(comesBack, { seed: 23, numRuns: 200 });
});

it.each([
  'pin: "hunter2',
  'pin: hunter2: x',
  'pin: *hunter2',
  'pin: !hunter2',
  'pin: @hunter2',
  'pin: |hunter2',
  'pin: "\\hunter2"',
  'pin: hunter2\n---\n',
  '\tpin: hunter2\n\tb: 1',
])('names the line of %j, and does not quote it', (text) => {
  const { problems, configuration } = read(`a: 1\n${text}`);
  expect(problems[0]?.line).toBeGreaterThan(1);
  expect(JSON.stringify([problems, configuration])).not.toContain('unter2');
});

it.each(['hunter2', '{ env: hunter2 }', '{ hunter2 }', '[hunter2]', '{ env: A, or: hunter2 }'])(
  'keeps the secret %s from the server',
  (secret) => expect(read(`pin: ${secret}`).configuration).toEqual({ pin: '' }),
);

it.each([
  ['aliases', (last: string) => `[${`*${last},`.repeat(9)}]`],
  ['merges', (last: string) => `{ <<: [${`*${last},`.repeat(9)}] }`],
])('refuses %s that multiply', (_, uses) => {
  const levels = Array.from({ length: 12 }, (_, at) => `a${at + 1}: &a${at + 1} ${uses(`a${at}`)}`);
  const { problems, configuration } = read(['a0: &a0 { b: 1 }', ...levels].join('\n'));
  expect(configuration).toBeUndefined();
  expect(problems).toMatchObject([{ message: expect.stringContaining('aliases written out') }]);
});

it.each(['a: &a [*a]', 'a: &a { <<: *a }', `a: ${'['.repeat(5000)}${']'.repeat(5000)}`])(
  'refuses what has no bottom (%#)',
  (text) => expect(read(text).problems[0]?.message).toContain('nested'),
);
