import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { anyDatabase, deploy, temporaryFolder } from '../support/deployment.ts';
import { cleanEnv, MAIN, ROOT, runBallast, startProgram } from '../support/process.ts';

const on = deploy(anyDatabase());

function blocksOf(language: string) {
  const page = readFileSync(join(ROOT, 'docs/adopting.md'), 'utf8');
  return [...page.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs'))]
    .map(([, block]) => block)
    .join('');
}

it('runs the commands of docs/adopting.md, and prints what it shows', async () => {
  using folder = temporaryFolder();
  const npx = `npx() { shift; "${process.execPath}" "${MAIN}" "$@"; }`;
  const { code, output } = await startProgram('bash', ['-ec', `${npx}\n${blocksOf('sh')}`], {
    cwd: folder.path,
    env: cleanEnv({ BALLAST_URL: on.a.url, BALLAST_TOKEN: on.a.token! }),
  }).exited;
  expect(code, output).toBe(0);
  expect(output).not.toMatch(/"errors"|Error"/);
  expect(output.split(/\r?\n/)).toEqual(expect.arrayContaining(blocksOf('text').split('\n')));
  expect(readFileSync(join(folder.path, 'switches.csv'), 'utf8')).toContain('89860000000000000001');
});

it('fails a command with the lines that are wrong', async () => {
  const flags = ['--mode', 'set', '--url', on.a.url, '--token', on.a.token!];
  expect(
    await runBallast(['stock', 'import', join(ROOT, '.gitignore'), ...flags], {}),
  ).toMatchObject({
    code: 1,
    output: expect.stringMatching(/There is no header.*\nNothing was imported.\n$/),
  });
});
