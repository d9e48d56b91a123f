import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { bundledModules } from '../../modules/index.ts';
import { ROOT } from '../support/process.ts';
import { emptyProject, expectToServe, INSTALL_PATIENCE_MS } from './project.ts';

type Packages = Record<string, { version: string; dev?: boolean }>;

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');
const packagesIn = (lockfile: string): Packages => JSON.parse(lockfile).packages;

/** The Dockerfile's command that mounts `/packed`, to be run with no Docker engine. */
function installStep(packed: string) {
  const dockerfile = read('Dockerfile').replaceAll('\\\n', ' ');
  const [, command] = /^RUN (?:--mount=\S+ +)+(.*\/packed.*)$/m.exec(dockerfile)!;
  return command!.replaceAll('/packed', packed);
}

it("runs the lockfile's versions, and no development tool, after the image's install step", {
  timeout: INSTALL_PATIENCE_MS,
}, async () => {
  using packed = emptyProject();
  await packed.run('npm', ['pack', ROOT]);
  for (const file of ['package.json', 'package-lock.json'])
    cpSync(join(ROOT, file), join(packed.path, file));
  using image = emptyProject();
  await image.run('sh', ['-ec', installStep(packed.path)]);

  const tested = packagesIn(read('package-lock.json'));
  const installed = Object.entries(packagesIn(image.read('node_modules/.package-lock.json')));
  expect(installed.map(([path]) => path)).toContain('node_modules/pg-boss');
  expect(
    installed.filter(
      ([path, { version }]) => tested[path]?.version !== version || tested[path].dev,
    ),
  ).toEqual([]);
  await expectToServe(
    image,
    bundledModules.map(({ name }) => name),
  );
});
