import { chmodSync, existsSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { temporaryFolder } from './deployment.ts';
import { freePort } from './ports.ts';
import { sql } from './postgres.ts';
import { startProgram } from './process.ts';
import { until } from './until.ts';

export const PGBOUNCER = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin']
  .map((folder) => join(folder, 'pgbouncer'))
  .find((path) => existsSync(path));

/** A pooler in front of a server that trusts its user. */
export async function startPgBouncer(databaseUrl: string, settings: Record<string, unknown>) {
  const started = new AsyncDisposableStack();
  const { path } = started.use(temporaryFolder());
  const url = new URL(databaseUrl);
  const target = `host=${url.hostname} port=${url.port} user=${url.username}`;
  url.port = `${await freePort()}`;
  const all = {
    listen_addr: '127.0.0.1',
    listen_port: url.port,
    unix_socket_dir: '',
    auth_type: 'any',
    default_pool_size: 30,
    // It refuses to run as root.
    ...(process.getuid?.() === 0 && { user: 'nobody' }),
    ...settings,
  };
  const lines = Object.entries(all).map(([name, value]) => `${name} = ${value}`);
  const file = join(path, 'pgbouncer.ini');
  writeFileSync(file, ['[databases]', `* = ${target}`, '[pgbouncer]', ...lines, ''].join('\n'));
  chmodSync(path, 0o755);
  started.use(startProgram(PGBOUNCER!, [file]));
  await until('PgBouncer answers', () => sql(url.href, 'select 1').catch(() => undefined));
  return { url: url.href, [Symbol.asyncDispose]: () => started.disposeAsync() };
}
