import { MikroORM } from '@mikro-orm/postgresql';
import { Kysely, PostgresDialect } from 'kysely';
import { codeOf, messageOf } from '../errors/inspect.ts';
import { StartupError } from '../errors/startup-error.ts';
import type { Logger } from '../host/logger.ts';
import { poolSizes } from './connections.ts';
import { listen } from './listen.ts';
import { CONNECT_TIMEOUT_MS, FOR_BATCHES, FOR_REQUESTS, FOR_UPKEEP, Pool } from './pool.ts';
import { pipeline, query } from './query.ts';
import { SharedPool } from './shared-pool.ts';
import type { Entity, Store } from './store.ts';
import { watchDatabase } from './watchdog.ts';

const OLDEST_VERSION = 15;

const ADVICE_BY_CODE: Record<string, string> = {
  '28P01': 'correct the user and password in DATABASE_URL',
  '28000': 'correct the user in DATABASE_URL, or let it in through pg_hba.conf',
  '3D000': 'create that database, or correct its name in DATABASE_URL',
  ERR_INVALID_URL: 'correct DATABASE_URL, and percent-encode any of /?#@ in its password',
};

interface ServerFacts {
  version: number;
  name: string;
  encoding: string;
}

async function checkServer(orm: MikroORM): Promise<ServerFacts> {
  const [facts] = await query<ServerFacts>(
    orm.em,
    `select current_setting('server_version_num')::int / 10000 as version,
            current_database() as name, current_setting('server_encoding') as encoding`,
  ).catch((error: unknown) => {
    const code = error instanceof Error ? codeOf(error.cause) : undefined;
    const advice =
      ADVICE_BY_CODE[code ?? ''] ?? 'check that it runs and that DATABASE_URL is right';
    throw new StartupError(`Cannot reach the database (${messageOf(error)}): ${advice}.`);
  });
  if (!facts || facts.version < OLDEST_VERSION) {
    throw new StartupError(`Point DATABASE_URL at PostgreSQL ${OLDEST_VERSION} or newer.`);
  }
  if (facts.encoding !== 'UTF8') {
    throw new StartupError(
      `The database ${facts.name} is encoded in ${facts.encoding}: create it with ENCODING 'UTF8'.`,
    );
  }
  return facts;
}

export async function openPostgres(
  url: string,
  connections: number,
  entities: Entity[],
  log: Logger,
): Promise<Store> {
  const sizes = poolSizes(connections);
  const pool = new Pool(url, FOR_REQUESTS, sizes.requests);
  const sharedPool = new SharedPool(pool, sizes.requests);
  const orm = new MikroORM({
    entities,
    // The ORM insists on a name before the pool has connected; the true one is set below.
    dbName: 'ballast',
    ensureDatabase: false,
    driverOptions: new PostgresDialect({ pool: sharedPool }),
    logger: (message) => log.debug(message),
  });
  const facts = await checkServer(orm).catch(async (error: unknown) => {
    await pool.end();
    throw error;
  });
  orm.config.set('dbName', facts.name);
  const batchPool = new Pool(url, FOR_BATCHES, sizes.batches);
  const batches = new Kysely({ dialect: new PostgresDialect({ pool: batchPool }) });
  const upkeepPool = new Pool(url, FOR_UPKEEP, sizes.upkeep);
  const upkeep = new Kysely({ dialect: new PostgresDialect({ pool: upkeepPool }) });
  const watchdog = watchDatabase(url, [pool, batchPool, upkeepPool], log);
  return {
    description: `PostgreSQL ${facts.version}, database ${facts.name}`,
    isShared: true,
    requestConnections: sizes.requests,
    em: orm.em,
    async beginBatch(em) {
      const transaction = await batches.startTransaction().execute();
      await pipeline(transaction);
      em.setTransactionContext(transaction);
    },
    useUpkeepConnections: (em) => em.setTransactionContext(upkeep),
    isExhausted: () => sharedPool.isExhausted,
    jobQueueOptions: {
      connectionString: url,
      max: sizes.jobs,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    },
    listen: (channel, onNotice) => listen(url, channel, onNotice, log),
    isReachable: () => pool.reachable,
    async close() {
      await Promise.all([orm.close(), batchPool.end(), upkeepPool.end()]);
      await watchdog.stop();
    },
  };
}
