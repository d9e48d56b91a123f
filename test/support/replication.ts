import type { Project } from '../../server/index.ts';
import { ALLOW_LOOPBACK, SECRETS } from './client.ts';
import { startInstance } from './deployment.ts';
import { type Postgres, sql, startPrivatePostgres } from './postgres.ts';
import { databaseProxy } from './proxy.ts';
import { until } from './until.ts';

/** Waits until the replica has all that the primary has committed by now. */
export async function catchUp(primary: Postgres, replica: Postgres) {
  const [{ lsn }] = await sql(primary.url, 'select pg_current_wal_flush_lsn() as lsn');
  await until('the replica has caught up', async () => {
    const [row] = await sql(replica.url, 'select pg_last_wal_replay_lsn() >= $1 as has', [lsn]);
    return row.has;
  });
}

/** From then on the replica gets nothing more. */
export async function stopReplicating(primary: Postgres, replica: Postgres) {
  await catchUp(primary, replica);
  await sql(replica.url, `alter system set primary_conninfo = ''`);
  await sql(replica.url, 'select pg_reload_conf()');
  await until(
    'the stream has ended',
    async () => (await sql(replica.url, 'select from pg_stat_wal_receiver')).length === 0,
  );
}

/** A primary and its streaming replica, behind one address that leads to either. */
export async function startCluster() {
  const started = new AsyncDisposableStack();
  const startServer = async (replicaOf?: string) =>
    started.use((await startPrivatePostgres({ fsync: false, replicaOf }))!);
  const primary = await startServer();
  const replica = await startServer(primary.url);
  const proxy = started.use(await databaseProxy(primary.url));
  const env = { ...SECRETS, ...ALLOW_LOOPBACK, DATABASE_URL: proxy.url };

  const promote = async (firstStatement = 'select') => {
    await sql(replica.url, 'select pg_promote()');
    await sql(replica.url, firstStatement);
    proxy.routeTo(replica.url);
    proxy.set('open');
  };
  return {
    primary,
    replica,
    proxy,
    env,
    catchUp: () => catchUp(primary, replica),
    startInstance: async (project?: Project) => started.use(await startInstance(env, project)),
    stopReplicating: () => stopReplicating(primary, replica),
    /** `firstStatement` runs on the new primary before any instance reaches it. */
    async failOver(firstStatement?: string) {
      proxy.set('refusing');
      await primary.stop();
      await promote(firstStatement);
    },
    /** A failover for which the replica gets everything first. */
    async switchOver() {
      proxy.set('refusing');
      await catchUp(primary, replica);
      await primary.stop();
      await promote();
    },
    [Symbol.asyncDispose]: () => started.disposeAsync(),
  };
}
