import { statSync } from 'node:fs';
import { Readable } from 'node:stream';
import type { Command } from 'commander';
import { messageOf } from '../core/errors/inspect.ts';
import { StartupError } from '../core/errors/startup-error.ts';
import {
  type ComparisonKind,
  type ComparisonResult,
  type ComparisonUpdate,
  comparisonRulesOf,
} from '../files/comparison-route.ts';
import { addFlags, bytesOf, save } from './file-commands.ts';
import { ProgressLine } from './progress.ts';
import { Remote, type RemoteFlags, remoteCommand } from './remote.ts';

type Flags = RemoteFlags & Record<string, unknown> & { output?: string };

/** Unlike readline, it reads no faster than the disk takes the lines, and ends them only at \n. */
async function* linesOf(reply: Readable): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let rest = '';
  for await (const piece of reply as AsyncIterable<Buffer>) {
    const lines = (rest + decoder.decode(piece, { stream: true })).split('\n');
    rest = lines.pop() ?? '';
    yield* lines;
  }
}

function isSameFile(...paths: [string, string]): boolean {
  const [one, other] = paths.map((path) => statSync(path, { throwIfNoEntry: false }));
  return one !== undefined && one.ino === other?.ino && one.dev === other.dev;
}

async function compare<Details>(
  name: string,
  path: string,
  query: object,
  { output, ...flags }: Flags,
): Promise<ComparisonResult<Details>> {
  if (output && isSameFile(path, output)) {
    throw new StartupError(`--output would replace ${path}: name another file.`);
  }
  using progress = new ProgressLine();
  const reply = await new Remote(flags).send(`/comparisons/${name}`, {
    query: { ...query, progress: true, csv: Boolean(output) },
    body: Readable.from(bytesOf(path, progress)),
    type: 'text/csv',
  });
  const { promise: result, resolve } = Promise.withResolvers<ComparisonResult<Details>>();
  async function* csv(): AsyncGenerator<string> {
    for await (const line of linesOf(reply)) {
      const news = JSON.parse(line) as ComparisonUpdate<Details>;
      if ('result' in news) return resolve(news.result);
      if ('error' in news) throw new StartupError(news.error.message);
      if ('csv' in news) yield news.csv;
      else progress.show(news.progress.step, news.progress.done, news.progress.total);
    }
    throw new Error('the connection was lost');
  }
  await (output ? save(Readable.from(csv()), output) : Readable.from(csv()).toArray()).catch(
    (error: unknown) => {
      if (error instanceof StartupError) throw error;
      throw new StartupError(`The comparison is not complete (${messageOf(error)}).`);
    },
  );
  return result;
}

/** A command that sends a file to a `comparisonRoute`, prints `report`'s lines, and fails on a difference. */
export function comparisonCommand<Details>(
  name: string,
  kind: ComparisonKind,
  report: (result: ComparisonResult<Details>) => string[],
): Command {
  const command = remoteCommand(name, kind.description).argument('<file>', 'the list to compare');
  const queryOf = addFlags(command, comparisonRulesOf(kind));
  return command
    .option('--output <file>', 'write all that it finds to this CSV file')
    .action(async (path: string, flags: Flags) => {
      const result = await compare<Details>(kind.name, path, queryOf(flags), flags);
      for (const line of report(result)) console.log(line);
      for (const warning of result.warnings) console.log(`Warning: ${warning}`);
      if (result.differences > 0) {
        throw new StartupError(`Differences: ${result.differences.toLocaleString('en')}.`);
      }
      console.log('No differences.');
    });
}
