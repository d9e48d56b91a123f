import { chmodSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { temporaryFolder } from '../support/deployment.ts';
import { cleanEnv, ROOT, startProgram } from '../support/process.ts';

// Claims an old version until the launcher has started it again.
const PROGRAM = `
  import { launch } from '${join(ROOT, 'launcher/launch.js')}';
  if (!process.env.BALLAST_LAUNCHER_PID) Object.defineProperty(process.versions, 'node', { value: '20.0.0' });
  await launch(async () => {
    process.on('SIGTERM', () => { console.log('got SIGTERM'); process.exit(7); });
    console.log('running with', process.argv.slice(2).join('|'));
    if (process.argv[2] === 'flags') console.log(process.execArgv);
    if (process.argv[2] === 'stay') setInterval(() => {}, 1000);
    else process.exitCode = 3;
  });`;

// Stands in for the real one: its "environment" holds the Node that runs this test.
const MICROMAMBA = `#!/bin/sh
  [ "$1" = create ] || exit 0
  echo "micromamba $*"
  while [ "$1" != --prefix ]; do shift; done
  /bin/mkdir -p "$2" && /bin/ln -s '${dirname(process.execPath)}' "$2/bin"`;

function machine({ micromamba }: { micromamba: boolean }) {
  const folder = temporaryFolder();
  const [bin, program] = [join(folder.path, 'bin'), join(folder.path, 'program.mjs')];
  mkdirSync(bin);
  symlinkSync(process.execPath, join(bin, 'node'));
  writeFileSync(program, PROGRAM);
  if (micromamba) {
    writeFileSync(join(bin, 'micromamba'), MICROMAMBA);
    chmodSync(join(bin, 'micromamba'), 0o755);
  }
  const env = cleanEnv({ PATH: bin, BALLAST_CACHE_DIR: join(folder.path, 'cache') });
  const startWith = (flags: string[], ...args: string[]) =>
    startProgram('node', [...flags, program, ...args], { env });
  return { ...folder, startWith, start: (...args: string[]) => startWith([], ...args) };
}

it('limits the young heap, unless whoever starts it has chosen a size', async () => {
  using any = machine({ micromamba: true });
  expect((await any.start('flags').exited).output).toContain("[ '--max-semi-space-size=16' ]");
  const chosen = any.startWith(['--max-semi-space-size=64'], 'flags');
  expect((await chosen.exited).output).toContain("[ '--max-semi-space-size=64' ]");
});

describe('the launcher on an old Node', () => {
  it('fetches Node 24 once, also for commands started together, and passes on arguments and exit codes', async () => {
    using old = machine({ micromamba: true });
    const together = await Promise.all([
      old.start('a b', 'c').exited,
      old.start('a b', 'c').exited,
    ]);
    expect(together).toMatchObject(
      Array(2).fill({ code: 3, output: expect.stringContaining('running with a b|c') }),
    );
    expect(together.map(({ output }) => output).join()).toMatch(
      /--channel conda-forge .* nodejs=24/,
    );
    expect(await old.start('again').exited).toMatchObject({
      code: 3,
      output: 'running with again\n',
    });
  });

  it('passes on signals, and takes its program along when it is killed', async () => {
    using old = machine({ micromamba: true });
    for (const [signal, code] of [
      ['SIGTERM', 7],
      ['SIGKILL', null],
    ] as const) {
      const program = old.start('stay');
      await program.printed(/running/);
      expect(await program.kill(signal)).toMatchObject({
        code,
        output: expect.stringContaining('got SIGTERM'),
      });
    }
  });

  it('says what to install when it cannot fetch', async () => {
    using old = machine({ micromamba: false });
    expect(await old.start().exited).toMatchObject({
      code: 1,
      output: expect.stringMatching(
        /^Ballast needs Node 24 and this is 20.0.0: install Node 24, or micromamba.*\n$/,
      ),
    });
  });
});
