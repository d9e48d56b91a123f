import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { bundledModules } from '../../modules/index.ts';
import { ROOT } from '../support/process.ts';
import { emptyProject, expectDemoToRun, expectToServe, INSTALL_PATIENCE_MS } from './project.ts';

// npm clones the checkout, so this is of its last commit.
it('serves and shows the demo when installed from a git URL', {
  timeout: INSTALL_PATIENCE_MS,
}, async () => {
  using project = emptyProject();
  await project.install(`git+${pathToFileURL(ROOT).href}`);
  expect(readdirSync(join(project.path, 'node_modules/ballast'))).not.toContain('test');
  await expectToServe(
    project,
    bundledModules.map(({ name }) => name),
  );
  await expectDemoToRun(project);
});
