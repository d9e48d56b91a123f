import { join } from 'node:path';
import { expect, it } from 'vitest';
import type { Described } from '../support/command-tree.ts';
import { ROOT, runBallast } from '../support/process.ts';

it('describes every command, argument and option, and lists every command in --help', async () => {
  const NODE_OPTIONS = `--import "${join(ROOT, 'test/support/command-tree.ts')}"`;
  const { code, output } = await runBallast(['--help'], { NODE_OPTIONS });
  expect(code).toBe(0);
  const [tree = '', ...page] = output.split('\n');
  const parts: Described[] = JSON.parse(tree);
  expect(parts.filter(({ description }) => !description?.trim())).toEqual([]);

  const commands = parts.filter(({ isRunnable }) => isRunnable);
  expect(commands.map(({ path }) => path)).toEqual(
    expect.arrayContaining(['serve', 'doctor', 'key create', 'sandbox carrier']),
  );
  const help = page
    .join(' ')
    .replaceAll(/ [<[][\w.-]+[>\]]/g, '')
    .replaceAll(/\s+/g, ' ');
  for (const { path, description } of commands) expect(help).toContain(` ${path} ${description}`);
});
