import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { bundledModules, demo } from '../modules/index.ts';
import { createProgram } from '../server/cli/cli.ts';
import { createLogger } from '../server/core/logger.ts';
import { Application } from '../server/host/application.ts';
import { ROOT } from './build.ts';
import { eventLines } from './event-catalogue.ts';
import { packageEntries } from './exports.ts';
import { ALL_VARIABLE_NAMES } from './reference.ts';
import { shownNames } from './shown-names.ts';

export const SURFACE_FILE: string = join(ROOT, 'test/contract/released.txt');

function exportLines(isWanted: (name: string) => boolean): string[] {
  return packageEntries().flatMap(({ specifier, path, names }) =>
    path
      ? names.filter(({ name }) => isWanted(name)).map(({ name }) => `export ${specifier} ${name}`)
      : `export ${specifier}`,
  );
}

/** The members that each bundled module has in `deps`, by the module's name. */
export function exposedMembers(): Map<string, string[]> {
  const application = new Application(bundledModules, createLogger('silent'));
  return new Map(
    bundledModules.map((module) => [
      module.name,
      Object.keys(module.expose?.(application.serviceOf(module)) ?? {}).sort(),
    ]),
  );
}

/** An argument or flag that is required is in its command's line, so a new one is a break too. */
function commandLines(command: Command, parents: string[] = []): string[] {
  const path = [...parents, command.name()];
  const name = `command ${path.join(' ')}`;
  const required = [
    ...command.registeredArguments.filter((one) => one.required).map(() => '<argument>'),
    ...command.options.filter(({ mandatory }) => mandatory).map(({ long }) => long),
  ];
  return [
    [name, ...required].join(' '),
    ...command.registeredArguments.flatMap((one, at) =>
      one.required ? [] : `${name} [argument ${at + 1}]`,
    ),
    ...command.options.flatMap(({ short, long, required: takesValue }) =>
      [short, long]
        .filter(Boolean)
        .map((flag) => `${name} [${flag}${takesValue ? ' <value>' : ''}]`),
    ),
    ...command.commands.flatMap((child) => commandLines(child, path)),
  ];
}

/** All that a program outside can use, beside the schema: one line for each thing. */
export function surface(isWanted: (exported: string) => boolean = () => true): string[] {
  const all = [...bundledModules, demo];
  const { settings, routes, publicEvents } = new Application(
    bundledModules,
    createLogger('silent'),
  );
  return [
    ...exportLines(isWanted),
    ...[...exposedMembers()].flatMap(([name, members]) =>
      members.map((one) => `deps ${name} ${one}`),
    ),
    ...commandLines(createProgram(all, all)),
    ...ALL_VARIABLE_NAMES.map((name) => `variable ${name}`),
    ...all.map(({ name }) => `module ${name}`),
    ...routes.map(({ method, path }) => `route ${method} ${path}`),
    ...eventLines(publicEvents.topics),
    ...settings.list().map(({ key, type }) => `setting ${key} ${type}`),
  ].sort();
}

/** What later releases must keep. Of the exports, that is those which the guides show. */
export function promisedSurface(): string[] {
  const shown = shownNames();
  return surface((name) => shown.has(name));
}

export function releasedSurface(): string[] {
  return readFileSync(SURFACE_FILE, 'utf8').split('\n').filter(Boolean);
}
