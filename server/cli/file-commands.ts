import { createWriteStream } from 'node:fs';
import { open, rm } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { type Command, Option } from 'commander';
import { renameDurably } from '../core/disk.ts';
import { codeOf, messageOf } from '../core/errors/inspect.ts';
import { StartupError } from '../core/errors/startup-error.ts';
import type { NewIds } from '../files/entities.ts';
import type { ExportKind } from '../files/export-route.ts';
import { quotedId } from '../files/ids/spelling.ts';
import type { ImportResult } from '../files/import.ts';
import { type ImportKind, type ImportUpdate, optionRulesOf } from '../files/import-route.ts';
import type { OptionRules } from '../files/options.ts';
import { ProgressLine } from './progress.ts';
import { Remote, type RemoteFlags, remoteCommand } from './remote.ts';

type Flags = RemoteFlags & Record<string, unknown>;

/** Gives the command a flag for each query parameter, and returns how to read them back. */
export function addFlags(command: Command, rules: OptionRules): (flags: Flags) => object {
  for (const [name, rule] of Object.entries(rules)) {
    const flag = `--${name.replaceAll(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
    const { success: isOptional, data: preset } = rule.safeParse(undefined);
    const option = new Option(preset === false ? flag : `${flag} <value>`, rule.description);
    command.addOption(option.makeOptionMandatory(!isOptional));
  }
  return (flags) => Object.fromEntries(Object.entries(flags).filter(([name]) => name in rules));
}

function reportNew(kind: string, { count, listed }: NewIds): void {
  if (count === 0) return;
  const words = kind.replaceAll(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  const names = listed.map((parts) => Object.values(parts).map(quotedId).join(' / '));
  const more =
    count > listed.length ? `, and ${(count - listed.length).toLocaleString('en')} more` : '';
  console.log(`New ${words}: ${names.join(', ')}${more}.`);
}

function report({ rows, counts, newIds = {}, warnings, dryRun, duplicated }: ImportResult): void {
  const figures = Object.entries({ rows, ...counts })
    .map(([name, count]) => `${name}: ${count.toLocaleString('en')}`)
    .join(', ');
  const verdict = duplicated
    ? 'This file was imported before under this id, so nothing changed'
    : dryRun
      ? 'The file can be imported. This was a dry run, so nothing changed'
      : 'Imported';
  console.log(`${verdict} (${figures}).`);
  for (const [kind, ids] of Object.entries(newIds)) reportNew(kind, ids);
  for (const warning of warnings) console.log(`Warning: ${warning}`);
}

export async function* bytesOf(path: string, progress: ProgressLine): AsyncGenerator<Buffer> {
  try {
    await using file = await open(path);
    const { size } = await file.stat();
    let done = 0;
    for await (const piece of file.createReadStream() as AsyncIterable<Buffer>) {
      yield piece;
      done += piece.length;
      progress.show('uploading', done, size);
    }
  } catch (error) {
    throw new StartupError(`Cannot read ${path} (${messageOf(error)}).`);
  }
}

async function upload(
  remote: Remote,
  name: string,
  path: string,
  query: object,
): Promise<ImportResult> {
  using progress = new ProgressLine();
  const reply = await remote.send(`/imports/${name}`, {
    query: { ...query, progress: true },
    body: Readable.from(bytesOf(path, progress)),
    type: 'application/octet-stream',
  });
  try {
    for await (const line of createInterface({ input: reply })) {
      const news = JSON.parse(line) as ImportUpdate;
      if ('result' in news) return news.result;
      if ('error' in news) throw new StartupError(news.error.message);
      progress.show(news.progress.step, news.progress.done, news.progress.total);
    }
  } catch (error) {
    if (error instanceof StartupError) throw error;
  }
  throw new StartupError(
    'The connection was lost, and the file was applied wholly or not at all: run the same command again.',
  );
}

/** A command that sends a file to an `importRoute` of a running server, and shows the progress. */
export function importCommand(name: string, kind: ImportKind): Command {
  const command = remoteCommand(name, kind.description).argument(
    '<file>',
    'a workbook (.xlsx) or a CSV file',
  );
  const queryOf = addFlags(command, optionRulesOf(kind));
  return command.action(async (path: string, flags: Flags) => {
    report(await upload(new Remote(flags), kind.name, path, queryOf(flags)));
  });
}

/** Written aside, so that a file under the name asked for is always whole. */
export async function save(csv: Readable, path: string): Promise<void> {
  const draft = `${path}.part`;
  try {
    await pipeline(csv, createWriteStream(draft, { flush: true }));
    renameDurably(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

/** A command that saves an `exportRoute`'s file from a running server. */
export function exportCommand(name: string, kind: ExportKind): Command {
  const command = remoteCommand(name, kind.description).argument('[file]', 'default: the output');
  const queryOf = addFlags(command, kind.options);
  return command.action(async (path: string | undefined, flags: Flags) => {
    const csv = await new Remote(flags).send(`/exports/${kind.name}`, { query: queryOf(flags) });
    await (path ? save(csv, path) : pipeline(csv, process.stdout, { end: false })).catch(
      (error: unknown) => {
        // A reader such as `head` has all that it wants.
        if (codeOf(error) === 'EPIPE') return;
        throw new StartupError(`The export is not complete (${messageOf(error)}).`);
      },
    );
  });
}
