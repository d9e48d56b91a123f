import { MikroORM, NotFoundError } from '@mikro-orm/postgresql';
import { Kysely, PostgresDialect } from 'kysely';
import { poolSizes } from '../config/connections.ts';
import type { Logger } from '../core/logger.ts';
import { ConnectionLost } from './failures.ts';
import { Listener } from './listen.ts';
import { Pool } from './pool.ts';
import { FOR_BATCHES, FOR_JOBS, FOR_MIGRATIONS, FOR_REQUESTS, FOR_UPKEEP } from './pool-kinds.ts';
import { pipeline } from './query.ts';
import { reserveConnection } from './reserved-connection.ts';
import { checkServer } from './server-checks.ts';
import { SharedPool } from './shared-pool.ts';
import type { Entity, Store } from './store.ts';
import { TroubleMonitor } from './troubles.ts';
import { WalProgress } from './wal.ts';
import { Watchdog } from './watchdog.ts';

export async function openPostgres(
  url: string,
  connections: number,
  entities: Entity[],
  log: Logger,
): Promise<Store> {
  const facts = await checkServer(url, connections);
  const sizes = poolSizes(connections);
  const parts = { url, troubles: new TroubleMonitor(log), wal: new WalProgress() };
  const pool = new Pool(parts, FOR_REQUESTS, sizes.requests);
  const sharedPool = new SharedPool(pool, sizes.requests);
  const orm = new MikroORM({
    entities,
    dbName: facts.name,
    ensureDatabase: false,
    // Triggers are written in migrations, so a drafted one must not drop them.
    schemaGenerator: { ignoreTriggers: true },
    driverOptions: new PostgresDialect({ pool: sharedPool }),
    findOneOrFailHandler(name, where) {
      const error = NotFoundError.findOneFailed(name, where);
      // The row may be among the lost commits. That is no bug, and the request may be repeated.
      return parts.wal.hasJustFailedOver ? new ConnectionLost(error) : error;
    },
    logger: (message) => log.debug(message),
  });
  const batchPool = new Pool(parts, FOR_BATCHES, sizes.batches);
  const batches = new Kysely({ dialect: new PostgresDialect({ pool: batchPool }) });
  const upkeepPool = new Pool(parts, FOR_UPKEEP, sizes.upkeep);
  const upkeep = new Kysely({ dialect: new PostgresDialect({ pool: upkeepPool }) });
  const jobPool = new Pool(parts, FOR_JOBS, sizes.jobs);
  // Its connection is closed before the others fill up, so it is not counted among them.
  const migrationPool = new Pool(parts, FOR_MIGRATIONS, 1);
  const pools = [pool, batchPool, upkeepPool, jobPool, migrationPool];
  const watchdog = new Watchdog(parts, pools, log);
  const listener = new Listener(url, log);
  return {
    description: `PostgreSQL ${facts.version}, database ${facts.name}`,
    isShared: true,
    requestConnections: sizes.requests,
    em: orm.em,
    wal: parts.wal,
    troubles: parts.troubles,
    async beginBatch(em) {
      const transaction = await batches.startTransaction().execute();
      await pipeline(transaction);
      em.setTransactionContext(transaction);
    },
    useBatchConnections: (em) => em.setTransactionContext(batches),
    useUpkeepConnections: (em) => em.setTransactionContext(upkeep),
    reserveConnection: () => reserveConnection(migrationPool, upkeepPool),
    isExhausted: () => sharedPool.isExhausted,
    jobQueueOptions: { db: { executeSql: (sql, values) => jobPool.query(sql, values) } },
    guardedJobQueue: (beforeSend) => ({
      executeSql: (sql, values) => jobPool.query(sql, values, beforeSend),
    }),
    listen: (channel, onNotice) => listener.on(channel, onNotice),
    isReachable: () => watchdog.isReachable,
    oldestSnapshot: () => watchdog.oldestSnapshot,
    async close() {
      await orm.close();
      await Promise.all([listener.stop(), ...pools.map((one) => one.end())]);
      await watchdog.stop();
    },
  };
}
