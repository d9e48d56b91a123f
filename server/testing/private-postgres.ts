import { type ChildProcess, execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, globSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { freePort } from './ports.ts';
import { sql } from './postgres.ts';
import type { OnSpawn } from './program.ts';
import { until } from './until.ts';

export interface PostgresOptions {
  fsync: boolean;
  /** The URL of another such server. */
  replicaOf?: string;
  env?: NodeJS.ProcessEnv;
  onSpawn?: OnSpawn;
}

export interface PrivatePostgres extends AsyncDisposable {
  url: string;
  folder: string;
  /** Kills the server and the processes that it has forked, with no chance to write anything. */
  crash(): Promise<void>;
  /** Makes a replica a primary with no promotion, and so on the same timeline. */
  restartAsPrimary(): Promise<void>;
  /** After a crash: on the same port and data. */
  start(): Promise<unknown>;
  /** Also deletes its data. */
  stop(): Promise<void>;
}

/** The folder of the programs of PostgreSQL 15 or newer, if that is installed. */
export function installedPrograms(): string | undefined {
  const folders = [
    ...(process.env.PATH ?? '').split(delimiter),
    ...globSync(['/usr/lib/postgresql/*/bin', '/usr/pgsql-*/bin']).sort().reverse(),
  ];
  return folders
    .filter((folder) => existsSync(join(folder, 'postgres')) && existsSync(join(folder, 'initdb')))
    .map((folder) => dirname(realpathSync(join(folder, 'postgres'))))
    .find((folder) => {
      const version = execFileSync(join(folder, 'postgres'), ['--version'], { encoding: 'utf8' });
      return Number(/\d+/.exec(version)) >= 15;
    });
}

/** PostgreSQL refuses to run as root. */
function unprivileged(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string): number =>
    Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}

/** A server of the caller's own, from the folder `programs`. It is empty, or a replica. */
export async function launchPostgres(
  programs: string,
  { fsync, replicaOf, env, onSpawn }: PostgresOptions,
): Promise<PrivatePostgres> {
  const folder = mkdtempSync(join(tmpdir(), 'ballast-postgres-'));
  const user = unprivileged();
  if (user) chownSync(folder, user.uid, user.gid);
  const options = { ...user, cwd: folder, env: { ...process.env, LC_ALL: 'C', ...env } };
  const layout = ['--username=ballast', '--auth=trust', '--encoding=UTF8', '--no-sync'];
  if (replicaOf) {
    const copy = ['--write-recovery-conf', '--checkpoint=fast', '--no-sync', '--pgdata', folder];
    // The caller may be carrying the primary's traffic meanwhile.
    await promisify(execFile)(
      join(programs, 'pg_basebackup'),
      ['--dbname', replicaOf, ...copy],
      options,
    );
  } else execFileSync(join(programs, 'initdb'), [...layout, folder], options);

  const port = await freePort();
  const url = `postgres://ballast@127.0.0.1:${port}/postgres`;
  const settings = [
    'listen_addresses=127.0.0.1',
    'unix_socket_directories=',
    'max_connections=300',
    `fsync=${fsync}`,
  ].flatMap((setting) => ['-c', setting]);
  const launch = (): { child: ChildProcess; exited: Promise<unknown> } => {
    const args = ['-D', folder, '-p', `${port}`, ...settings];
    const child = spawn(join(programs, 'postgres'), args, { ...options, stdio: 'ignore' });
    const exited = once(child, 'exit');
    onSpawn?.({ pid: child.pid as number, exited });
    return { child, exited };
  };
  let server = launch();
  let isStopped = false;
  const kill = (): boolean => server.child.kill('SIGQUIT');
  process.once('exit', kill);
  const start = (): Promise<unknown> =>
    until('PostgreSQL accepts connections', () => {
      if (isStopped) throw new Error('PostgreSQL has been stopped for good.');
      // After a crash it refuses to start until the last of its old processes has gone.
      if ((server.child.exitCode ?? server.child.signalCode) !== null) server = launch();
      return sql(url, 'select 1').catch(() => undefined);
    });

  const stop = async (): Promise<void> => {
    isStopped = true;
    process.off('exit', kill);
    kill();
    await server.exited;
    rmSync(folder, { recursive: true, force: true });
  };

  await start();
  return {
    url,
    folder,
    async crash() {
      const forked = await sql(
        url,
        'select pid from pg_stat_activity where pid <> pg_backend_pid()',
      );
      server.child.kill('SIGKILL');
      for (const { pid } of forked) {
        try {
          process.kill(pid, 'SIGKILL');
        } catch {
          // It has noticed the server's death already.
        }
      }
      await server.exited;
    },
    async restartAsPrimary() {
      kill();
      await server.exited;
      rmSync(join(folder, 'standby.signal'));
      await start();
    },
    start,
    stop,
    [Symbol.asyncDispose]: stop,
  };
}
