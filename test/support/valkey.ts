import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { Valkey } from 'iovalkey';
import { condaPrograms } from '../../launcher/conda.js';
import { freePort } from './ports.ts';
import { until } from './until.ts';

export const NO_VALKEY =
  'No Valkey: set TEST_REDIS_URL, or install valkey-server, redis-server 7 or newer, or micromamba.';

/** An installed valkey-server or redis-server, else the one from conda-forge. */
export function valkeyProgram() {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const installed = ['valkey-server', 'redis-server']
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .filter((program) => existsSync(program))
    .find((program) => {
      const version = execFileSync(program, ['--version'], { encoding: 'utf8' });
      return Number(/v=(\d+)/.exec(version)?.[1]) >= 7;
    });
  if (installed) return installed;
  const programs = condaPrograms('valkey-server', 9);
  return programs && join(programs, 'valkey-server');
}

/** Runs one command on a connection of its own. */
async function valkeyCommand(url: string, name: string, ...args: (string | number)[]) {
  const client = new Valkey(url, {
    lazyConnect: true,
    retryStrategy: () => null,
    disconnectTimeout: 0,
  });
  client.on('error', () => {});
  try {
    await client.connect();
    return await client.call(name, args);
  } finally {
    client.disconnect();
  }
}

/** A server of the caller's own, never that of TEST_REDIS_URL. It saves only when told to. */
export async function startValkey({
  password,
  env,
}: {
  password?: string;
  env?: NodeJS.ProcessEnv;
} = {}) {
  const program = valkeyProgram();
  if (!program) throw new Error(NO_VALKEY);
  const folder = mkdtempSync(join(tmpdir(), 'ballast-valkey-'));
  const port = await freePort();
  const url = `redis://${password ? `:${encodeURIComponent(password)}@` : ''}127.0.0.1:${port}`;
  const settings = ['--bind', '127.0.0.1', '--port', `${port}`, '--dir', folder, '--save', ''];
  if (password) settings.push('--requirepass', password);
  const command = (name: string, ...args: (string | number)[]) => valkeyCommand(url, name, ...args);

  let kill: (() => Promise<unknown>) | undefined;
  const stop = async () => {
    await kill?.();
    kill = undefined;
  };
  const start = async () => {
    if (kill) return;
    const server = spawn(program, settings, { stdio: 'ignore', env: { ...process.env, ...env } });
    const exited = once(server, 'exit');
    const signal = () => server.kill('SIGKILL');
    process.once('exit', signal);
    kill = () => {
      process.off('exit', signal);
      signal();
      return exited;
    };
    await until('Valkey accepts connections', () => command('ping').catch(() => undefined));
  };

  await start();
  return {
    url,
    command,
    flush: () => command('flushall'),
    /** Kills it, as a crash would. */
    stop,
    /** On the same port, with what it last saved. */
    start,
    async [Symbol.asyncDispose]() {
      await stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** TEST_REDIS_URL, else a throw-away server. Others use it too: neither flush nor stop it. */
export async function sharedValkey(): Promise<({ url: string } & AsyncDisposable) | undefined> {
  const given = process.env.TEST_REDIS_URL;
  if (given) return { url: given, [Symbol.asyncDispose]: async () => {} };
  return valkeyProgram() ? startValkey() : undefined;
}
