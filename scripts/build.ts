// Imports nothing from node_modules, which may not exist yet.
import type { SpawnOptions } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { run } from '../launcher/launch.js';
import { lockFile } from '../server/database/file-lock.ts';
import { isInstalled } from './install.ts';

export const ROOT: string = dirname(import.meta.dirname);
const WORK_FOLDER = join(ROOT, '.build');
const LOCK_WAIT_MS = 200;

export interface Step {
  name: string;
  inputs: string[];
  outputs: string[];
  /** Writes each whole output into the folder that stands in for it. */
  make(...folders: string[]): Promise<void>;
}

type Options = Pick<SpawnOptions, 'env' | 'stdio'>;

/** Ends this process with the program's exit code if it fails. */
async function program(
  path: string,
  args: string[],
  { env, stdio = 'inherit' }: Options = {},
): Promise<void> {
  const code = await run(path, args, { cwd: ROOT, env: { ...process.env, ...env }, stdio });
  if (code !== 0) process.exit(code);
}

/** Runs an installed tool. */
export function tool(name: string, args: string[], options?: Options): Promise<void> {
  return program(join(ROOT, 'node_modules/.bin', name), args, options);
}

export const SHELL = 'modules/console/app';
export const PAGES: string[] = fs.globSync('modules/*/console', { cwd: ROOT }).sort();

function typesOf(name: string, sources: string[]): Step {
  return {
    name: `the types of ${name} operations`,
    inputs: [
      'codegen.ts',
      'schema.graphql',
      ...sources.map((source) => `${source}/{*,!(generated)/**/*}.{ts,tsx}`),
    ],
    outputs: sources.map((source) => `${source}/generated`),
    make: (...folders) =>
      tool('graphql-codegen', ['--errors-only'], {
        env: { CODEGEN_FOLDERS: sources.join(), CODEGEN_OUTPUTS: folders.join('\n') },
        // Drops its progress alone: --silent would drop what is wrong with an operation too.
        stdio: ['ignore', 'ignore', 'inherit'],
      }),
  };
}

export const TEST_TYPES: Step = typesOf("the tests'", ['test']);
export const CONSOLE_TYPES: Step = typesOf("the console's", [SHELL, ...PAGES]);

const PRODUCT: Step[] = [
  {
    name: 'the server',
    inputs: [
      '{server,migrations}/**/!(*.test).ts',
      'modules/{*.ts,*/!(*.test).ts,*/!(console|app)/**/!(*.test).ts}',
      'tsconfig*.json',
    ],
    outputs: ['dist/lib'],
    make: (folder) => tool('tsc', ['--project', 'tsconfig.build.json', '--outDir', folder]),
  },
  {
    name: 'GraphiQL',
    inputs: ['server/api/transport/graphiql/*'],
    outputs: ['dist/graphiql'],
    make: (folder) => tool('vite', ['build', 'server/api/transport/graphiql', '--outDir', folder]),
  },
  CONSOLE_TYPES,
  {
    name: 'the console',
    inputs: [
      'scripts/build-console.ts',
      'modules/console/*.ts',
      'modules/*/common/*.ts',
      'server/client/*.ts',
      ...[SHELL, ...PAGES].map((source) => `${source}/**/*.*`),
    ],
    outputs: ['dist/console'],
    make: (folder) =>
      program(process.execPath, ['scripts/build-console.ts', folder], {
        env: { NODE_ENV: 'production' },
      }),
  },
  {
    name: 'the types of ballast/console',
    inputs: [
      `${SHELL}/{index.ts,{api,modules,ui}/*}`,
      'server/client/*.ts',
      'modules/{,console/}tsconfig*.json',
    ],
    outputs: ['dist/console-types'],
    make: (folder) =>
      tool('tsc', ['--project', 'modules/console/tsconfig.types.json', '--outDir', folder]),
  },
];

function fingerprint(step: Step): string {
  const hash = createHash('sha256');
  for (const path of fs.globSync([...step.inputs, 'package-lock.json'], { cwd: ROOT }).sort()) {
    hash.update(`\0${path}\0`).update(fs.readFileSync(join(ROOT, path)));
  }
  return hash.digest('hex');
}

/** With the list of files, so that an output that has lost one is stale too. */
function stampOf(inputs: string, folder: string): string {
  return [inputs, ...fs.globSync('**/*', { cwd: folder }).sort()].join('\n');
}

function isCurrent(inputs: string, output: string): boolean {
  const stamp = join(output, '.inputs');
  return fs.existsSync(stamp) && fs.readFileSync(stamp, 'utf8') === stampOf(inputs, output);
}

async function build(step: Step): Promise<void> {
  const inputs = fingerprint(step);
  // Made aside and swapped in, so that a failed or killed build leaves the last one whole.
  const swaps = step.outputs.map((output, index) => ({
    output: join(ROOT, output),
    next: join(WORK_FOLDER, `next-${index}`),
  }));
  if (swaps.every(({ output }) => isCurrent(inputs, output))) return;

  console.error(`Building ${step.name} ...`);
  const last = join(WORK_FOLDER, 'last');
  const folders = swaps.map(({ next }) => next);
  for (const folder of [...folders, last]) fs.rmSync(folder, { recursive: true, force: true });
  await step.make(...folders);
  for (const { output, next } of swaps) {
    fs.writeFileSync(join(next, '.inputs'), stampOf(inputs, next));
    fs.mkdirSync(dirname(output), { recursive: true });
    if (fs.existsSync(output)) fs.renameSync(output, last);
    fs.renameSync(next, output);
    fs.rmSync(last, { recursive: true, force: true });
  }
}

function lockCheckout(): Disposable {
  fs.mkdirSync(WORK_FOLDER, { recursive: true });
  for (let attempt = 0; ; attempt++) {
    const lock = lockFile(join(WORK_FOLDER, 'lock'), LOCK_WAIT_MS);
    if (lock) return lock;
    if (attempt === 5) console.error('Waiting for another build in this checkout ...');
  }
}

/** Installs and builds whatever is missing or stale. */
export async function prepare(steps: Step[] = PRODUCT): Promise<void> {
  using _lock = lockCheckout();
  if (!isInstalled(ROOT)) {
    console.error('Installing dependencies ...');
    const options = ['--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'];
    const code = await run('npm', ['ci', ...options, '--loglevel=error'], {
      cwd: ROOT,
      stdio: ['ignore', 2, 2],
    });
    if (code !== 0) process.exit(code);
  }
  for (const step of steps) await build(step);
}
