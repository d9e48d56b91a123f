import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { extname, join } from 'node:path';
import type { OnSpawn } from '../program.ts';

/** One line of the reaper's input. */
export type Chore =
  | { pid: number; signal: NodeJS.Signals }
  | { ended: number }
  | { folder: string }
  | { serverUrl: string; database: string };

export interface Reaper extends AsyncDisposable {
  add(chore: Chore): void;
  /** Has each process that it is told of ended by this signal, unless it has ended by then. */
  ending(signal: NodeJS.Signals): OnSpawn;
}

/** The path of a program in this folder, which is TypeScript in a checkout and JavaScript once built. */
export function siblingProgram(name: string): string {
  return join(import.meta.dirname, name + extname(import.meta.filename));
}

/**
 * A process that cleans up when its input ends, which it does however this process ends. A signal
 * handler could not: a test runner may use SIGKILL, and a paused instance would then stay for ever.
 */
export function startReaper(): Reaper {
  // Detached, so that Ctrl-C does not reach it.
  const child = spawn(process.execPath, [siblingProgram('reaper-main')], {
    detached: true,
    stdio: ['pipe', 'ignore', 'inherit'],
    env: { ...process.env, NODE_OPTIONS: undefined },
  });
  const exited = once(child, 'exit');
  // If it has died, it has said why.
  child.stdin.on('error', () => {});
  const add = (chore: Chore): void => void child.stdin.write(`${JSON.stringify(chore)}\n`);
  return {
    add,
    ending:
      (signal) =>
      ({ pid, exited: ended }) => {
        add({ pid, signal });
        const forget = (): void => add({ ended: pid });
        ended.then(forget, forget);
      },
    async [Symbol.asyncDispose]() {
      child.stdin.end();
      await exited;
    },
  };
}
