import { camelCase, pascalCase, snakeCase } from './names.ts';

function faultTest(name: string): string {
  const [type, field] = [`${pascalCase(name)}Item`, `${camelCase(name)}Item`];
  return `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runFaultTest } from 'ballast/testing';

const CREATE = \`mutation ($input: ${type}CreateInput!) {
  result: ${field}Create(input: $input) { ... on ${type} { id text } }
}\`;

test('stores each item once, through kills, pauses, cut commits and duplicates', async (t) => {
  await runFaultTest({
    project: new URL('./index.ts', import.meta.url),
    signal: t.signal,
    operations: {
      async create({ client, random, newId }) {
        const input = { tenantId: random.pick(['t1', 't2']), requestId: newId(), text: newId() };
        const { result } = await client.data(CREATE, { input });
        assert.equal(result.text, input.text);
        return result.id;
      },
    },
    async invariant({ told, sql }) {
      const rows = await sql('select id from ${snakeCase(name)}_item');
      const [stored, answered] = [new Set(rows.map(({ id }) => id)), new Set(told.create)];
      assert.equal(answered.difference(stored).size, 0, 'Items were answered, and not stored.');
      assert.equal(stored.difference(answered).size, 0, 'Items were stored, and never answered.');
    },
  });
});
`;
}

/** A new module's fault test, by its path in its folder. */
export function faultTestFiles(name: string): Record<string, string> {
  return { [`${name}.faults.test.ts`]: faultTest(name) };
}
