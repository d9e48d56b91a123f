import { describe, expect, it } from 'vitest';
import { defineModule, importRoute, readTime } from '../../server/index.ts';
import { anyDatabase, deploy, describeOnBoth } from '../support/deployment.ts';
import { importFile } from '../support/files.ts';

const HEADER = 'name,time,note\n';
const ROW = 'a,2031-05-01T12:00:00Z,\n';

/** The lines of the rows that were read, in a list for each turn of the event loop. */
let turns: number[][] = [];
let isNewTurn = true;

const probe = defineModule({
  name: 'probe',
  create: () => ({}),
  routes: () => [
    importRoute(
      { name: 'probe', description: '', access: { role: 'ADMIN', tenants: 'none' }, options: {} },
      () => ({
        layout: { columns: { name: [], time: [] }, needs: [['name', 'time']] },
        stagedColumns: 'time text',
        read(row) {
          if (isNewTurn) {
            isNewTurn = false;
            turns.push([]);
            setImmediate(() => (isNewTurn = true));
          }
          turns.at(-1)!.push(row.line);
          return { time: readTime(row, 'time') };
        },
        check: async () => ({}),
        write: async () => {},
      }),
    ),
  ],
});

describe('an import', () => {
  const on = deploy(anyDatabase(), [probe]);
  const send = (file: string) => {
    turns = [];
    return importFile(on.a, 'probe', file);
  };

  it.for([
    ['blank lines', '\n'],
    ['rows of empty cells', ',\n'],
  ])('of 500,000 %s lets other requests in all along', async ([, line]) => {
    const file = HEADER + (line!.repeat(500) + ROW).repeat(1000);
    expect(await send(file)).toMatchObject({ status: 200, rows: 1000 });
    expect(turns.at(-1)!.at(-1)).toBe(501_001);
    const linesInATurn = turns.map((lines) => lines.at(-1)! - lines[0]!);
    expect(Math.max(...linesInATurn)).toBeLessThan(5000);
  });

  it('is refused once it has too many lines without data', async () => {
    const refusal = await send(HEADER + '\n'.repeat(2_100_000) + ROW);
    expect(JSON.stringify(refusal)).toContain('more than 2,000,000 empty lines');
    expect(turns).toEqual([]);
  });

  it('is refused for a time of a million digits', async () => {
    const refusal = await send(`${HEADER}a,${'1'.repeat(1_000_000)}`);
    expect(JSON.stringify(refusal)).toContain('must be a time with its zone');
  });
});

const TEXTS = [
  'a\tb',
  'a\nb\r\nc\r',
  '\\',
  '\\N',
  '\\.',
  '\n\\.\n',
  '"{a,b}"',
  'NULL',
  '',
  '房 😀',
];
const NULLS = { text: null, json: null, list: null, number: null, flag: null };
// COPY takes these. Later ones bring fields that the first lacks.
const PLAIN = [
  ...TEXTS.map((text) => ({ text, number: 1.5 })),
  { json: { texts: TEXTS }, flag: false },
  { json: [0], text: null },
];
// COPY would misread these, or find no column for them.
const OTHERS = [{ json: '1' }, { list: [...TEXTS, null] }, { unused: 1 }];
const STAGED: object[] = [...PLAIN, ...OTHERS];

const echo = defineModule({
  name: 'echo',
  create: () => ({}),
  routes: () => [
    importRoute(
      { name: 'echo', description: '', access: { role: 'ADMIN', tenants: 'none' }, options: {} },
      () => ({
        layout: { columns: { index: [] }, needs: [['index']] },
        stagedColumns: 'flag boolean, text text, json jsonb, list text[], number float8',
        read: ({ cells }) => STAGED[Number(cells.index)] ?? { flag: 'neither' },
        check: async () => ({}),
        preview: ({ transaction }) =>
          transaction.query<object>(
            'select text, json, to_json(list) as list, number, flag from staged order by line',
          ),
        write: async () => {},
      }),
    ),
  ],
});

describeOnBoth("an importer's values", (kind) => {
  const on = deploy(kind, [echo]);

  const send = (indexes: number[]) =>
    importFile(on.a, 'echo', ['index', ...indexes.map(String)], { dryRun: true });
  const stored = (at: number) => ({ ...NULLS, ...STAGED[at], unused: undefined });

  it('reach their columns as they are, also after a COPY that failed', async () => {
    expect(await send([0, STAGED.length, 1])).toMatchObject({ status: 500 });
    expect((await send([...PLAIN.keys()])).preview).toEqual([...PLAIN.keys()].map(stored));
  });

  it.for(OTHERS)('reach them as they are after %j', async (other) => {
    const indexes = [STAGED.indexOf(other), ...PLAIN.keys()];
    expect((await send(indexes)).preview).toEqual(indexes.map(stored));
  });
});
