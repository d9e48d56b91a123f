// Loaded before the program, with --import: it prints the commands that the program has put together.
import { Command } from 'commander';

export interface Described {
  /** Such as `migrate down` or `key create --name`. */
  path: string;
  description: string;
  isRunnable: boolean;
}

function describeAll(command: Command, parents: string[]): Described[] {
  const words = command.parent ? [...parents, command.name()] : [];
  const path = words.join(' ');
  return [
    { path, description: command.description(), isRunnable: command.commands.length === 0 },
    ...[...command.registeredArguments, ...command.options].map((part) => ({
      path: `${path} ${part.name()}`,
      description: part.description,
      isRunnable: false,
    })),
    ...command.commands.flatMap((child) => describeAll(child, words)),
  ];
}

Command.prototype.parseAsync = async function (this: Command) {
  console.log(JSON.stringify(describeAll(this, [])));
  return this.parse();
};
