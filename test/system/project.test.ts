import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, it } from 'vitest';
import { temporaryFolder } from '../support/deployment.ts';
import { cleanEnv, MAIN, ROOT, startProgram } from '../support/process.ts';

const IMPORT = `import { gateway, inventory } from '${join(ROOT, 'dist/lib/modules/index.js')}';`;

async function inProject(config: string | undefined, ...args: string[]) {
  using folder = temporaryFolder();
  if (config) writeFileSync(join(folder.path, 'ballast.config.ts'), `${IMPORT}\n${config}`);
  const options = { cwd: folder.path, env: cleanEnv() };
  const ended = await startProgram(process.execPath, [MAIN, ...args], options).exited;
  return { ...ended, files: readdirSync(folder.path) };
}

describe('ballast.config.ts', () => {
  it('decides which modules run', async ({ expect }) => {
    const { output } = await inProject(
      'export default { modules: [inventory] };',
      'schema',
      'print',
    );
    expect(output).toContain('stockDeduct');
    expect(output).not.toContain('carrierCall');
  });

  it.for([
    [
      'export default { modules: [gateway] };',
      /^gateway requires error-classification: add it to \S+\.ts\.\n$/,
    ],
    ["export default { modules: ['inventory'] };", /modules themselves and not their names/],
    ['export default {', /^Cannot load \S+ballast\.config\.ts: /],
  ] as const)('says what is wrong with %s', async ([config, message], { expect }) => {
    expect(await inProject(config, 'serve')).toMatchObject({
      code: 1,
      output: expect.stringMatching(message),
    });
  });

  it('is not needed by a command that rescues', async ({ expect }) => {
    const { output } = await inProject('export default {', 'backup', 'today.backup');
    expect(output).toContain('holds no database');
  });
});

it.for(['Gift Cards', 'inventory'])('writes no module named %s', async (name, { expect }) => {
  expect(await inProject(undefined, 'module', 'new', name)).toMatchObject({ code: 1, files: [] });
});
