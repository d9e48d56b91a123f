import { existsSync, realpathSync } from 'node:fs';
import { registerHooks } from 'node:module';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { AnyPlugin } from '../api/operations/plugin.ts';
import type { PothosOptions } from '../api/schema/pothos-plugins.ts';
import { messageOf } from '../core/errors/inspect.ts';
import { StartupError } from '../core/errors/startup-error.ts';
import type { Module } from '../platform/module.ts';
import { selectModules } from './composition.ts';

const CONFIG_FILE = 'ballast.config.ts';
const CONFIG_KEYS = ['modules', 'plugins', 'pothos'];

/** What `defineConfig` takes. */
export interface ProjectConfig {
  /** Bundled or your own, in any order. BALLAST_MODULES chooses among them. */
  modules: readonly Module[];
  /** Yoga, Envelop and `aroundMutation` plugins. They run in this order, before those of the modules. */
  plugins?: readonly AnyPlugin[];
  /** Pothos plugins and their options, for the builder that all modules share. */
  pothos?: PothosOptions;
}

/** What `defineConfig` returned, or only its modules. */
export type Project = ProjectConfig | readonly Module[];

export function projectConfigOf(project: Project): ProjectConfig {
  return 'modules' in project ? project : { modules: project };
}

/** With only the modules that `names` turns on, or else the default ones. */
export function withModulesOn(project: Project, names: string[] | undefined): ProjectConfig {
  const config = projectConfigOf(project);
  return { ...config, modules: selectModules(config.modules, names) };
}

/** For the default export of `ballast.config.ts`. */
export function defineConfig(config: ProjectConfig): ProjectConfig {
  return config;
}

export function configFile(): string {
  return resolve(process.env.BALLAST_CONFIG?.trim() || CONFIG_FILE);
}

/** What a file of the project exports. */
export async function importFile(file: string): Promise<Record<string, unknown>> {
  const url = pathToFileURL(realpathSync(file)).href;
  // `npm init` declares a project to be CommonJS, in which Node would refuse the file's imports.
  const hooks = registerHooks({
    resolve: (specifier, context, next) =>
      specifier === url && url.endsWith('.ts')
        ? { url, format: 'module-typescript', shortCircuit: true }
        : next(specifier, context),
  });
  try {
    return (await import(url)) as Record<string, unknown>;
  } catch (error) {
    const reason =
      error instanceof SyntaxError ? error.stack?.split('\n    at ')[0] : messageOf(error);
    throw new StartupError(`Cannot load ${file}: ${reason}`);
  } finally {
    hooks.deregister();
  }
}

export function isModule(value: unknown): value is Module {
  const { name, create } = (value ?? {}) as Partial<Module>;
  return typeof name === 'string' && typeof create === 'function';
}

/** The project's configuration, or undefined if it has no such file. */
export async function loadProject(file: string = configFile()): Promise<ProjectConfig | undefined> {
  if (!existsSync(file)) {
    if (file === resolve(CONFIG_FILE)) return undefined;
    throw new StartupError(`BALLAST_CONFIG names ${file}, which does not exist.`);
  }
  const config = ((await importFile(file)).default ?? {}) as { modules?: unknown };
  const { modules } = config;
  if (!Array.isArray(modules) || !modules.every(isModule)) {
    throw new StartupError(
      `${file} must end in \`export default defineConfig({ modules: [...] })\`, ` +
        'with the imported modules themselves and not their names.',
    );
  }
  for (const { name, requires = {} } of modules) {
    const missing = Object.values(requires).find((other) => !modules.includes(other));
    if (missing) throw new StartupError(`${name} requires ${missing.name}: add it to ${file}.`);
  }
  // A misspelt `plugins` would leave an allow-list out without a word.
  const unknown = Object.keys(config).find((key) => !CONFIG_KEYS.includes(key));
  if (unknown) {
    throw new StartupError(
      `${file} sets "${unknown}", which is none of ${CONFIG_KEYS.join(', ')}.`,
    );
  }
  return { ...config, modules: [...new Set(modules)] };
}
