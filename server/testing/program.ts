import { type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { until } from './until.ts';

// A first start makes the embedded database, which is slow on a busy machine.
const START_PATIENCE_MS = 120_000;

export type Env = Record<string, string | undefined>;

export interface Program extends AsyncDisposable {
  pid: number;
  exited: Promise<{ code: number | null; signal: string | null; output: string }>;
  output(): string;
  kill(signal: NodeJS.Signals): Program['exited'];
  printed(pattern: RegExp): Promise<RegExpExecArray>;
}

/** Told of each process that is started, and of when it has ended. */
export type OnSpawn = (child: { pid: number; exited: Promise<unknown> }) => void;

/** A child process whose output is collected. Disposing of it kills it. */
export function startProgram(program: string, args: string[], options: SpawnOptions = {}): Program {
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'pipe'], ...options });
  let output = '';
  let ended = false;
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding('utf8').on('data', (text) => {
      output += text;
    });
  }
  const exited = once(child, 'close').then(([code, signal]) => {
    ended = true;
    return { code: code as number | null, signal: signal as string | null, output };
  });
  return {
    pid: child.pid as number,
    exited,
    output: () => output,
    kill(signal) {
      child.kill(signal);
      return exited;
    },
    printed: (pattern) =>
      until(
        `${program} prints ${pattern}`,
        () => {
          const match = pattern.exec(output);
          if (!match && ended) throw new Error(`It ended without printing ${pattern}:\n${output}`);
          return match;
        },
        START_PATIENCE_MS,
      ),
    async [Symbol.asyncDispose]() {
      child.kill('SIGKILL');
      await exited;
    },
  };
}
