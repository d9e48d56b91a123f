import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Target } from './api.ts';
import { ReplayError } from './replay-error.ts';

const MAIN = join(import.meta.dirname, '../../dist/lib/modules/main.js');
const END_WITH_PARENT = import.meta.resolve('./end-with-parent.ts');
const MAX_LOG_LENGTH = 4000;

export interface OwnServer extends AsyncDisposable {
  database: string;
  /** Rejects if the server ends, or the run is aborted, before it is ready. */
  ready: Promise<Target>;
}

function variable(name: string): string | undefined {
  return process.env[name]?.trim() || undefined;
}

/** Starts the built server on DATABASE_URL or a temporary folder. Its end aborts the run. */
export function startOwnServer(run: AbortController): OwnServer {
  const onPostgres = variable('DATABASE_URL') !== undefined;
  const secret = (name: string): string =>
    (onPostgres ? variable(name) : undefined) ?? randomBytes(32).toString('hex');
  const token = secret('BALLAST_ADMIN_TOKEN');
  const folder = mkdtempSync(join(tmpdir(), 'ballast-replay-'));
  const child = spawn(process.execPath, ['--import', END_WITH_PARENT, MAIN, 'serve'], {
    stdio: ['ignore', 'pipe', 'pipe'],
    env: {
      ...process.env,
      HOST: '127.0.0.1',
      PORT: '0',
      BALLAST_DRAIN_SECONDS: '0',
      BALLAST_DATA_DIR: folder,
      BALLAST_MODULES: 'inventory',
      BALLAST_LOG_LEVEL: 'error',
      BALLAST_ADMIN_TOKEN: token,
      BALLAST_SECRET_KEY: secret('BALLAST_SECRET_KEY'),
    },
  });

  let log = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    log = (log + text).slice(-MAX_LOG_LENGTH);
  });
  const closed = new Promise<void>((resolve) => {
    child.on('close', (code, signal) => {
      const cause = log.trim() || `it ended with ${signal ?? `exit code ${code}`}.`;
      run.abort(new ReplayError(`The replay's server stopped: ${cause}`));
      resolve();
    });
  });
  const ready = new Promise<Target>((resolve, reject) => {
    run.signal.addEventListener('abort', () => reject(run.signal.reason));
    createInterface(child.stdout).on('line', (line) => {
      const [, url] = /ready at (\S+)/.exec(line) ?? [];
      if (url) resolve({ endpoint: new URL(url), token });
    });
  });

  // Only a database that stays is worth an orderly stop.
  const kill = (): void => void child.kill(onPostgres ? 'SIGTERM' : 'SIGKILL');
  // On exit, so that even a crash leaves nothing behind.
  process.once('exit', () => {
    kill();
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  });
  return {
    database: onPostgres ? 'the PostgreSQL of DATABASE_URL' : 'a temporary embedded database',
    ready,
    [Symbol.asyncDispose]() {
      kill();
      return closed;
    },
  };
}
