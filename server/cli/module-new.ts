import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { Command } from 'commander';
import { StartupError } from '../core/errors/startup-error.ts';
import { MODULE_NAME } from '../host/composition.ts';
import { configFile } from '../host/project.ts';
import type { Module } from '../platform/module.ts';
import { withListed } from './scaffold/lists.ts';
import { FIRST_CONFIG, moduleFiles, REQUIRED_MODULE, variableOf } from './scaffold/module-files.ts';
import { PAGES_ADVICE } from './scaffold/page-files.ts';

// PostgreSQL cuts names at 63 characters, and those of tables and indexes begin with this one.
const MAX_NAME_LENGTH = 32;

function assertFree(name: string, folder: string, known: readonly Module[]): void {
  if (!MODULE_NAME.test(name) || name.length > MAX_NAME_LENGTH) {
    throw new StartupError(
      `A module's name is in lower case, with - between words, and has at most ${MAX_NAME_LENGTH} ` +
        'characters, such as gift-cards.',
    );
  }
  if (name === 'platform' || known.some((module) => module.name === name)) {
    throw new StartupError(`There is a module named ${name} already: choose another name.`);
  }
  if (existsSync(folder)) throw new StartupError(`${folder} exists: choose another name.`);
}

function create(name: string, known: readonly Module[]): string {
  const config = relative('.', configFile());
  const folder = join(dirname(config), 'modules', name);
  assertFree(name, folder, known);
  for (const [path, contents] of Object.entries(moduleFiles(name))) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), contents);
  }
  const before = existsSync(config) ? readFileSync(config, 'utf8') : FIRST_CONFIG;
  const listed = withListed(before, /modules:/, variableOf(name), `./modules/${name}/index.ts`);
  if (listed) writeFileSync(config, listed);
  const listing = listed
    ? `, and listed it in ${config}.`
    : `. Add ${variableOf(name)} to the modules of ${config}, with ${REQUIRED_MODULE}.`;
  return `Wrote ${folder}${listing}

  node --test ${join(folder, `${name}.test.ts`)}
  node --test ${join(folder, `${name}.faults.test.ts`)}   # through crashes; it needs PostgreSQL
  npx ballast dev   # restarts when you save a change, and keeps its data
  npx ballast migrate create ${name}   # after changing its entities

${PAGES_ADVICE}`;
}

export function moduleCommand(known: readonly Module[]): Command {
  const command = new Command('module').description('write modules of your own');
  command
    .command('new')
    .description(
      'write a small working module with a page and tests, and list it in ballast.config.ts',
    )
    .argument('<name>', 'lower case, with - between words')
    .action((name: string) => console.log(create(name, known)));
  return command;
}
