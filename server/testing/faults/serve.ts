import { serve } from '../../cli/serve.ts';
import { StartupError } from '../../core/errors/startup-error.ts';
import { defaultPathsIn } from '../../host/module-variables.ts';
import { importFile, isModule, loadProject, type ProjectConfig } from '../../host/project.ts';
import { withRequired } from '../server.ts';

async function projectIn(file: string): Promise<ProjectConfig> {
  const exported = await importFile(file);
  const modules = Object.values(exported).filter(isModule);
  if (exported.default && !isModule(exported.default))
    return (await loadProject(file)) as ProjectConfig;
  if (modules.length > 0) return { modules: withRequired(modules) };
  throw new StartupError(`${file} exports neither a configuration nor a module.`);
}

/** Like `ballast serve`, with every module of the file on, and no default path that leads to real data. */
export async function serveProjectFile(file: string): Promise<never> {
  try {
    const project = await projectIn(file);
    const defaults = {
      BALLAST_MODULES: project.modules.map(({ name }) => name).join(),
      ...defaultPathsIn(process.env.BALLAST_DATA_DIR as string, project.modules),
    };
    for (const [name, value] of Object.entries(defaults)) process.env[name] ??= value;
    await serve(project);
  } catch (error) {
    console.error(error instanceof StartupError ? error.message : error);
  }
  // Nobody asks it to stop.
  process.exit(1);
}
