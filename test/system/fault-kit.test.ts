import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type FaultTest, type OperationContext, runFaultTest } from 'ballast/testing';
import { afterAll, beforeAll, expect, inject, it, vi } from 'vitest';
import { describeOnPostgres, temporaryFolder } from '../support/deployment.ts';
import { postgresPrograms } from '../support/postgres.ts';
import { cleanEnv, type Env, ROOT, startProgram } from '../support/process.ts';
import { startReceiver } from '../support/receiver.ts';
import { until } from '../support/until.ts';

const project = new URL('../support/till-module.ts', import.meta.url);
const SELL = 'mutation ($id: String!, $amount: Int!) { tillSell(id: $id, amount: $amount) }';
const DEDUCT = 'mutation ($input: StockOpInput!) { stockDeduct(input: $input) { __typename } }';
const STOCK = `mutation { stockSet(input: { ranges: [
  { hotelId: "h", roomTypeId: "r", from: "2031-05-01", to: "2031-05-01", total: 100000 }
] }) { __typename } }`;
const NIGHT = { hotelId: 'h', roomTypeId: 'r', date: '2031-05-01' };

async function sell({ client, newId }: OperationContext) {
  const id = newId();
  await client.data(SELL, { id, amount: 1 });
  return id;
}

/** The message with which a run fails, and the files that it has kept. */
async function failureOf(flaw: string, more: Partial<FaultTest> = {}) {
  const { message } = await runFaultTest({
    project,
    variables: { TILL_FLAW: flaw },
    operations: { sell },
    async invariant({ told, sql }) {
      const [{ amount }] = await sql('select amount from till_total');
      assert.equal(amount, told.sell!.length, `${amount - told.sell!.length} too many.`);
    },
    ...more,
  }).then(
    () => assert.fail('It passed.'),
    (error: Error) => error,
  );
  const folder = /were told, are in (\S+)$/.exec(message)![1]!;
  const read = (name: string) => [name, readFileSync(join(folder, name), 'utf8')];
  const kept = Object.fromEntries(readdirSync(folder).map(read));
  rmSync(folder, { recursive: true });
  return { message, kept, excess: Number(/(\d+) too many/.exec(message)?.[1]) };
}

/** The built kit in a process of its own, on a project of bundled modules. */
function startFaultTest(env: Env, preamble = '') {
  const script = `import { runFaultTest } from 'ballast/testing';
    ${preamble}
    await runFaultTest({
      project: 'dist/lib/modules/idempotency/index.js',
      operations: { ask: ({ client }) => client.data('{ modules }') },
      invariant() {},
    });`;
  return startProgram(process.execPath, ['--input-type=module', '--eval', script], {
    cwd: ROOT,
    env: cleanEnv({ TEST_DATABASE_URL: undefined, ...env }),
  });
}

function livingProcesses() {
  const lines = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,stat='], { encoding: 'utf8' });
  return [...lines.matchAll(/(\d+) +(\d+) +([^Z\s])/g)].map(([, pid, parent, state]) => ({
    pid: Number(pid),
    parent: Number(parent),
    isPaused: state === 'T',
  }));
}

describeOnPostgres('a fault test', () => {
  beforeAll(() => void vi.stubEnv('TEST_DATABASE_URL', inject('postgresUrl')!));
  afterAll(() => void vi.unstubAllEnvs());

  it.concurrent('passes a sound module, once its consumer and its jobs have done their work', async () => {
    await using printer = await startReceiver();
    const report = await runFaultTest({
      project,
      variables: { TILL_PRINTER_URL: printer.url },
      setUp: ({ admin }) => admin.data(STOCK),
      operations: {
        sell,
        async deduct({ client, random, newId }) {
          const input = { ...NIGHT, qty: random.between(1, 3), opId: newId() };
          const { stockDeduct } = await client.data(DEDUCT, { input });
          return stockDeduct.__typename === 'StockChange' ? input.qty : undefined;
        },
      },
      weights: { deduct: 4 },
      async invariant({ told, sql }) {
        const printed = new Set(printer.requests.map(({ body }) => body));
        assert.deepEqual(printed, new Set(told.sell));
        const [{ amount }] = await sql('select amount from till_total');
        assert.equal(amount, told.sell.length);
        const [{ used }] = await sql('select used from inventory_stock');
        const deducted = told.deduct.reduce((sum, qty) => sum + qty);
        assert.equal(used, deducted);
      },
    });
    expect(Object.keys(report.operations).sort()).toEqual(['deduct', 'sell']);
    expect(Object.values(report.faults).filter((count) => count > 0)).toHaveLength(5);
  });

  it.concurrent('catches a rare operation that writes outside its transaction, many times over', async () => {
    const { message, kept, excess } = await failureOf('writes outside its transaction', {
      operations: {
        sell,
        look: ({ client }) => client.route('GET', '/readyz'),
        idle: async () => {},
      },
      weights: { look: 20 },
    });
    expect(excess).toBeGreaterThanOrEqual(3);
    expect(message).toMatch(/seed (\d+)\..*The invariant does not hold.*BALLAST_TEST_SEED=\1\./s);
    for (const fault of ['killed', 'paused', 'before COMMIT', 'after COMMIT', 'duplicated'])
      expect(message).toMatch(new RegExp(`${fault}: [1-9]`));
    expect(message).toContain('The operation idle never sent anything.');
    expect(Object.keys(kept)).toEqual(['a.log', 'b.log', 'told.txt']);
  });

  it.concurrent('catches one that is not safe to repeat, and cuts its writes though it has no transaction', async () => {
    const { message, excess } = await failureOf('is not safe to repeat');
    expect(excess).toBeGreaterThanOrEqual(3);
    expect(message).not.toContain('never struck');
  });

  it('stops at an internal error, and keeps the log that explains it', async () => {
    const { message, kept } = await failureOf('throws');
    expect(message).toMatch(/An instance had an internal error: .*tillSell/);
    expect(kept['a.log'] + kept['b.log']).toContain('The drawer is stuck.');
  });

  it('says why a project does not start', async () => {
    const { message } = await failureOf('', { project: join(ROOT, 'test/support/ports.ts') });
    expect(message).toContain('exports neither a configuration nor a module');
  });

  it('leaves no process and no folder when it is killed while an instance is paused', async () => {
    using folder = temporaryFolder();
    // PostgreSQL may run as another user.
    chmodSync(folder.path, 0o755);
    await using test = startFaultTest({
      PATH: [postgresPrograms(), process.env.PATH].join(delimiter),
      TMPDIR: folder.path,
      // Its first fault is the pause.
      BALLAST_TEST_SEED: '9',
    });
    const children = await until('an instance is paused', () => {
      const all = livingProcesses().filter(({ parent }) => parent === test.pid);
      return all.some(({ isPaused }) => isPaused) && all.map(({ pid }) => pid);
    });
    expect(children).toHaveLength(4);
    expect((await test.kill('SIGKILL')).output).toBe('Fault test with the seed 9\n');
    await until(
      'all have ended',
      () => !livingProcesses().some(({ pid }) => children.includes(pid)),
    );
    expect(readdirSync(folder.path).filter((name) => name.startsWith('ballast'))).toEqual([]);
  });
});

it('fails, and says what to do, on a machine with no PostgreSQL', async () => {
  const hidePrograms = `process.getBuiltinModule('fs').existsSync = () => false;
    process.getBuiltinModule('module').syncBuiltinESMExports();`;
  expect(await startFaultTest({}, hidePrograms).exited).toMatchObject({
    code: 1,
    output: expect.stringMatching(/needs PostgreSQL 15.*Install it.*or set TEST_DATABASE_URL/),
  });
});

it('refuses a PostgreSQL whose traffic it cannot read', async () => {
  const TEST_DATABASE_URL = 'postgres://ballast:hush@127.0.0.1:1/postgres?sslmode=require';
  const { code, output } = await startFaultTest({ TEST_DATABASE_URL }).exited;
  expect([code, output]).toEqual([1, expect.stringContaining('no sslmode but `disable`')]);
  expect(output).not.toContain('hush');
});

it.for([
  [{ operations: {} }, 'Give at least one operation.'],
  [{ weights: { sel: 1 } }, 'There is no operation sel to weigh.'],
  [{ weights: { sell: 0 } }, 'The weight of sell must be a whole number from 1 to 1000000.'],
  [{ rounds: 0 }, 'rounds must be a whole number from 1 to 1000.'],
] as const)('refuses a fault test with %j', async ([options, message]) => {
  const test: FaultTest = { project, operations: { sell }, invariant() {}, ...options };
  await expect(runFaultTest(test)).rejects.toThrow(message);
});
