import { Command } from 'commander';
import { StartupError } from '../core/errors/startup-error.ts';
import { loadProject, type Project, projectConfigOf } from '../host/project.ts';
import type { Module } from '../platform/module.ts';
import { backupCommand, markRestoredCommand, restoreCommand } from './backup/command.ts';
import { addModuleCommands } from './commands.ts';
import { configCommand } from './config/command.ts';
import { devCommand } from './dev/command.ts';
import { doctorCommand } from './doctor/command.ts';
import { explainCommand } from './explain.ts';
import { helpForEveryCommand } from './help.ts';
import { keyCommand } from './key.ts';
import { migrateCommand } from './migrate.ts';
import { migrateCreateCommand } from './migrate-create.ts';
import { moduleCommand } from './module-new.ts';
import { outsideCallsCommand } from './outside-calls.ts';
import { schemaCommand } from './schema.ts';
import { secretKeyCommand } from './secret-key.ts';
import { serve } from './serve.ts';

/** A long report to a pipe is still being written, and would be cut short. */
async function exit(code: number): Promise<never> {
  for (const output of [process.stdout, process.stderr]) {
    if (output.writableLength > 0) await new Promise((resolve) => output.write('', resolve));
  }
  process.exit(code);
}

/** These run without ballast.config.ts, so that a broken one does not stand in a rescue's way. */
function rescueCommands(): Command[] {
  return [
    backupCommand(),
    restoreCommand(),
    markRestoredCommand(),
    outsideCallsCommand(),
    configCommand(),
    explainCommand(),
    keyCommand(),
    secretKeyCommand(),
  ];
}

/** The commands of `builtIn` are there too, whether or not those modules run. */
export function createProgram(project: Project, builtIn: readonly Module[]): Command {
  const { modules } = projectConfigOf(project);
  const program = new Command('ballast')
    .description(
      'A GraphQL platform for operations that must not happen twice, too fast or unrecorded.',
    )
    .addCommand(
      new Command('serve')
        .description('run the server, configured by environment variables')
        .action(() => serve(project)),
    )
    .addCommand(devCommand(builtIn))
    .addCommand(migrateCommand(project).addCommand(migrateCreateCommand(modules, builtIn)))
    .addCommand(moduleCommand([...modules, ...builtIn]))
    .addCommand(schemaCommand(project))
    .addCommand(doctorCommand(project))
    .configureHelp(helpForEveryCommand);
  for (const command of rescueCommands()) program.addCommand(command);
  const others = builtIn.filter(({ name }) => !modules.some((module) => module.name === name));
  addModuleCommands(program, [...modules, ...others]);
  return program;
}

/** Runs the `ballast` command, with the modules of ballast.config.ts or else these, and ends the process. */
export async function runCli(builtIn: readonly Module[]): Promise<never> {
  try {
    const needsNoProject = [...rescueCommands(), devCommand(builtIn)].some(
      (command) => command.name() === process.argv[2],
    );
    const project = needsNoProject ? undefined : await loadProject();
    await createProgram(project ?? builtIn, builtIn).parseAsync();
  } catch (error) {
    console.error(error instanceof StartupError ? error.message : error);
    return exit(1);
  }
  return exit(Number(process.exitCode ?? 0));
}
