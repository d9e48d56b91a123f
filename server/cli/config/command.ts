import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { Command } from 'commander';
import { messageOf } from '../../core/errors/inspect.ts';
import { StartupError } from '../../core/errors/startup-error.ts';
import type { Exported, Report } from '../../services/configuration/report.ts';
import { type JsonSchema, Shape } from '../../services/configuration/shape.ts';
import { save } from '../file-commands.ts';
import { Remote, type RemoteFlags, remoteCommand } from '../remote.ts';
import { exportText, SCHEMA_FILE, schemaCommentOf } from './export-text.ts';
import { readText } from './file-text.ts';
import { printable, problemLines, reportLines } from './report-lines.ts';
import { YamlFile } from './yaml-file.ts';

const DIFFERS = 1;
const FAILED = 2;

type Flags = RemoteFlags & { prune?: boolean };

async function ask<Reply>(remote: Remote, action: string, request?: object): Promise<Reply> {
  const options = request && { body: JSON.stringify(request), type: 'application/json' };
  const body = await remote.send(`/configuration/${action}`, { ...options, answers: [403, 422] });
  const reply = (await body.json()) as { code?: string; message?: string; problems?: unknown };
  if (reply.code && !reply.problems) throw new StartupError(reply.message);
  return reply as Reply;
}

async function write(path: string, text: string): Promise<void> {
  await save(Readable.from([text]), path).catch((error: unknown) => {
    throw new StartupError(`Cannot write ${path} (${messageOf(error)}).`);
  });
}

async function open(remote: Remote, text: string): Promise<YamlFile> {
  return new YamlFile(text, new Shape(await ask<JsonSchema>(remote, 'schema')));
}

/** Only the items that name variables: the server needs no more to keep those names. */
function itemsWithSecrets({ configuration = {}, references }: YamlFile): object {
  const places = new Set(references.map(({ path }) => path.slice(0, 2).join(' ')));
  return Object.fromEntries(
    Object.entries(configuration).flatMap(([section, items]) =>
      Array.isArray(items)
        ? [[section, items.filter((_, at) => places.has(`${section} ${at}`))]]
        : [],
    ),
  );
}

async function exportTo(path: string, flags: Flags): Promise<void> {
  const remote = new Remote(flags);
  const text = existsSync(path) ? await readText(path) : '';
  const file = await open(remote, text);
  if (!file.configuration) {
    const advice = `${path} was not replaced, as its names of variables would be lost: mend or delete it.`;
    throw new StartupError([...problemLines(path, file.problems), advice].join('\n'));
  }
  const previous = itemsWithSecrets(file);
  const { configuration, variables, leftOut } = await ask<Exported>(remote, 'export', { previous });
  const sections = Object.keys(configuration);
  if (sections.length === 0) throw new StartupError('This key may export no section: use another.');
  const lost = leftOut.filter((name) => Object.hasOwn(file.configuration ?? {}, name));
  if (lost.length > 0) {
    throw new StartupError(
      `${path} has ${lost.join(', ')}, which this key may not export: use another key, or another file.`,
    );
  }
  const comment = schemaCommentOf(text);
  await write(path, exportText(configuration, comment));
  console.log(`Wrote ${sections.join(', ')} to ${path}.`);
  if (leftOut.length > 0)
    console.log(`Left out, as this key may not see them: ${leftOut.join(', ')}.`);
  if (variables.length > 0)
    console.log('It holds no secrets. For diff and apply, set these variables:');
  for (const { name, section, key, field } of variables)
    console.log(printable(`  ${name}  (${section}: ${key}, ${field})`));
  const schemaPath = join(dirname(path), SCHEMA_FILE);
  if (comment.endsWith(`=${SCHEMA_FILE}`) && !existsSync(schemaPath))
    console.log(`For editors, run: ballast config schema ${schemaPath}`);
}

/** Prints what differs and gives the number of changes, or throws with every problem. */
async function submit(action: 'diff' | 'apply', path: string, flags: Flags): Promise<number> {
  const remote = new Remote(flags);
  const file = await open(remote, await readText(path));
  const { configuration, references } = file;
  const problems = [...file.problems];
  if (configuration) {
    const secrets = Object.fromEntries(
      references.map(({ variable }) => [variable, process.env[variable]]),
    );
    const request = { configuration, secrets, prune: flags.prune };
    // A file with problems of its own is still tried, so that all of them are named at once.
    const commits = action === 'apply' && problems.length === 0;
    const report = await ask<Report>(remote, commits ? 'apply' : 'diff', request).catch(
      (error: unknown) => {
        if (!commits) throw error;
        throw new StartupError(
          `${messageOf(error)}\nAll of it was applied, or none. It is safe to run this again.`,
        );
      },
    );
    problems.push(...report.problems.map((problem) => file.locate(problem)));
    if (action === 'diff' || problems.length === 0)
      for (const line of reportLines(report)) console.log(line);
    if (problems.length === 0) return report.changes.length;
  }
  const end = action === 'diff' ? 'The comparison is not complete.' : 'Nothing was changed.';
  throw new StartupError([...problemLines(path, problems), end].join('\n'));
}

async function diff(path: string, flags: Flags): Promise<void> {
  try {
    const count = await submit('diff', path, flags);
    console.log(count > 0 ? `Differences: ${count.toLocaleString('en')}.` : 'No differences.');
    if (count > 0) process.exitCode = DIFFERS;
  } catch (error) {
    console.error(error instanceof StartupError ? error.message : error);
    process.exitCode = FAILED;
  }
}

async function apply(path: string, flags: Flags): Promise<void> {
  const count = await submit('apply', path, flags);
  console.log(count > 0 ? `Changes applied: ${count.toLocaleString('en')}.` : 'Nothing to change.');
}

async function schema(path: string | undefined, flags: Flags): Promise<void> {
  const text = `${JSON.stringify(await ask(new Remote(flags), 'schema'), null, 2)}\n`;
  if (path) await write(path, text);
  else process.stdout.write(text);
}

export function configCommand(): Command {
  const PRUNE = "also remove what the file's sections do not name";
  return new Command('config')
    .description("keep a running server's configuration in a YAML file")
    .addCommand(
      remoteCommand(
        'export',
        "write a running server's configuration to a YAML file, without secrets",
      )
        .argument('<file>', 'if it exists, its names of variables are kept')
        .action(exportTo),
    )
    .addCommand(
      remoteCommand(
        'diff',
        'show what apply would change; exits 1 on a difference, and 2 on an error',
      )
        .argument('<file>', 'the YAML file')
        .option('--prune', PRUNE)
        // A mistyped flag must not pass for a difference.
        .exitOverride(({ exitCode }) => process.exit(exitCode && FAILED))
        .action(diff),
    )
    .addCommand(
      remoteCommand('apply', 'make the server match the file, wholly or not at all')
        .argument('<file>', 'the YAML file')
        .option('--prune', PRUNE)
        .action(apply),
    )
    .addCommand(
      remoteCommand('schema', "write the file's JSON Schema, for the modules that are on")
        .argument('[file]', 'default: the output')
        .action(schema),
    );
}
