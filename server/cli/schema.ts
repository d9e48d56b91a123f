import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import {
  buildSchema,
  findBreakingChanges,
  type GraphQLSchema,
  lexicographicSortSchema,
  printSchema,
} from 'graphql';
import { conventionBreaches } from '../api/schema/conventions.ts';
import { readConfig } from '../config/config.ts';
import { messageOf } from '../core/errors/inspect.ts';
import { StartupError } from '../core/errors/startup-error.ts';
import { printModuleSchema, printOpenApi } from '../host/application.ts';
import { type Project, withModulesOn } from '../host/project.ts';

function readSchema(file: string): GraphQLSchema {
  try {
    return buildSchema(readFileSync(file, 'utf8'));
  } catch (error) {
    throw new StartupError(
      `Cannot read a schema from ${file} (${messageOf(error)}): \`ballast schema print\` writes one.`,
    );
  }
}

function check(current: GraphQLSchema, file: string, exact: boolean): string {
  const pinned = readSchema(file);
  const sorted = (schema: GraphQLSchema): string => printSchema(lexicographicSortSchema(schema));
  const isSame = sorted(pinned) === sorted(current);
  const renew = `\`ballast schema print > ${file}\` brings it up to date.`;
  const problems = [
    ...findBreakingChanges(pinned, current).map(({ description }) => `Breaking: ${description}`),
    ...conventionBreaches(current),
    ...(exact && !isSame ? [`${file} differs: ${renew}`] : []),
  ];
  if (problems.length > 0) throw new StartupError(problems.join('\n'));
  return isSame ? `${file} is current.` : `The schema has changed, but breaks nothing: ${renew}`;
}

export function schemaCommand(project: Project): Command {
  const modulesOn = (): Project => withModulesOn(project, readConfig(process.env).modules);
  const print = (): string => printModuleSchema(modulesOn());
  const command = new Command('schema').description(
    'print or check the API of the modules that are on; it reads no database',
  );
  command
    .command('print')
    .description('print the GraphQL schema, sorted')
    .action(() => void process.stdout.write(print()));
  command
    .command('openapi')
    .description('print the OpenAPI document of the plain HTTP routes')
    .action(() => void process.stdout.write(printOpenApi(modulesOn())));
  command
    .command('check')
    .description("fail if the schema breaks a saved one's clients or Ballast's conventions")
    .argument('<file>', 'what `ballast schema print` wrote')
    .option('--exact', 'fail on any difference too')
    .action((file: string, { exact = false }: { exact?: boolean }) =>
      console.log(check(buildSchema(print()), file, exact)),
    );
  return command;
}
