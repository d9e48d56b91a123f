import { Command } from 'commander';
import { StartupError } from '../errors/startup-error.ts';
import type { Module } from '../host/module.ts';
import { backupCommand, markRestoredCommand, restoreCommand } from './backup.ts';
import { addModuleCommands } from './commands.ts';
import { doctorCommand } from './doctor.ts';
import { helpForEveryCommand } from './help.ts';
import { keyCommand } from './key.ts';
import { migrateCommand } from './migrate.ts';
import { outsideCallsCommand } from './outside-calls.ts';
import { secretKeyCommand } from './secret-key.ts';
import { serve } from './serve.ts';

/** A long report to a pipe is still being written, and would be cut short. */
async function exit(code: number): Promise<never> {
  for (const output of [process.stdout, process.stderr]) {
    if (output.writableLength > 0) await new Promise((resolve) => output.write('', resolve));
  }
  process.exit(code);
}

/** Runs the `ballast` command with these modules, and ends the process. */
export async function runCli(modules: readonly Module[]): Promise<never> {
  const program = new Command('ballast')
    .description(
      'A GraphQL platform for operations that must not happen twice, too fast or unrecorded.',
    )
    .addCommand(
      new Command('serve')
        .description('run the server, configured by environment variables')
        .action(() => serve(modules)),
    )
    .addCommand(migrateCommand(modules))
    .addCommand(backupCommand())
    .addCommand(restoreCommand())
    .addCommand(markRestoredCommand())
    .addCommand(outsideCallsCommand())
    .addCommand(doctorCommand(modules))
    .addCommand(keyCommand())
    .configureHelp(helpForEveryCommand)
    .addCommand(secretKeyCommand());
  try {
    addModuleCommands(program, modules);
    await program.parseAsync();
  } catch (error) {
    console.error(error instanceof StartupError ? error.message : error);
    return exit(1);
  }
  return exit(0);
}
