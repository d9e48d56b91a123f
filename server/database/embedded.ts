import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { PGliteInterface, PGliteOptions } from '@electric-sql/pglite';
import { MikroORM } from '@mikro-orm/pglite';
import type { DatabaseConnection } from 'kysely';
import { fromPglite } from 'pg-boss';
import type { Config } from '../config/config.ts';
import { syncFoldersAbove, syncTree } from '../core/disk.ts';
import { messageOf } from '../core/errors/inspect.ts';
import { StartupError } from '../core/errors/startup-error.ts';
import type { Logger } from '../core/logger.ts';
import { type Stoppable, startLoop } from '../core/loop.ts';
import { refuseAbortedCommits } from './aborted-commits.ts';
import { acceptCopies } from './copy.ts';
import { durableOptions } from './embedded-disk.ts';
import { lockFile } from './file-lock.ts';
import { traceStatementsOf, transactionSpans } from './statement-spans.ts';
import type { Entity, Store } from './store.ts';

// Long enough for a process that has just been killed to be gone.
const LOCK_WAIT_MS = 1000;
const CHECKPOINT_PAUSE_MS = 5000;
const CHECKPOINT_AFTER_BYTES = 64 * 2 ** 20;

function lockFolder(dataDir: string): Disposable {
  let lock: Disposable | undefined;
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    lock = lockFile(join(dataDir, 'lock'), LOCK_WAIT_MS);
  } catch (error) {
    throw new StartupError(
      `Cannot use the data folder ${dataDir} (${messageOf(error)}): ` +
        'set BALLAST_DATA_DIR to a folder that you may write to.',
    );
  }
  if (lock) return lock;
  throw new StartupError(
    `Another Ballast process is using the data folder ${dataDir}: ` +
      'stop it, or set BALLAST_DATA_DIR to another folder.',
  );
}

async function connect(
  folder: string,
  entities: Entity[],
  driverOptions: PGliteOptions = {},
): Promise<MikroORM> {
  const orm = new MikroORM({
    dbName: folder,
    entities,
    ensureDatabase: false,
    // Triggers are written in migrations, so a drafted one must not drop them.
    schemaGenerator: { ignoreTriggers: true },
    driverOptions,
    // The ORM passes on Kysely's connection.
    onCreateConnection: (connection) => traceStatementsOf(connection as DatabaseConnection),
  });
  await orm.em.execute(`set timezone = 'UTC'`);
  orm.em.getEventManager().registerSubscriber(refuseAbortedCommits);
  orm.em.getEventManager().registerSubscriber(transactionSpans());
  return orm;
}

/** Made aside, so that a kill or a power cut during the first start leaves no half-made database. */
async function create(folder: string, entities: Entity[], isThrowAway: boolean): Promise<void> {
  const draft = `${folder}.new`;
  rmSync(draft, { recursive: true, force: true });
  await (await connect(draft, entities)).close();
  if (!isThrowAway) syncTree(draft);
  renameSync(draft, folder);
}

async function connectDurably(folder: string, entities: Entity[]): Promise<MikroORM> {
  // PostgreSQL takes what it finds to be on the disk. After a copy, or after 0.1.0, it may not be.
  syncTree(folder);
  syncFoldersAbove(folder);
  let isOpen = false;
  const onPanic = (reason: string): void => {
    if (!isOpen) return;
    // As PostgreSQL does: a second fsync could report success for lost bytes. And PGlite would
    // spin for ever at the next statement, so not even an orderly stop is possible.
    console.error(
      `The embedded database in ${folder} has failed (${reason}): check that disk and its free ` +
        'space, and start again.',
    );
    process.exit(1);
  };
  const orm = await connect(folder, entities, durableOptions(folder, onPanic));
  isOpen = true;
  return orm;
}

/** PGlite has no checkpointer: its log would grow, and be replayed whole after a power cut. */
function startCheckpoints(client: PGliteInterface, log: Logger): Stoppable {
  return startLoop('checkpointing', CHECKPOINT_PAUSE_MS, log, async () => {
    const { rows } = await client.query(
      'select 1 from pg_control_checkpoint() where pg_current_wal_insert_lsn() - redo_lsn > $1',
      [CHECKPOINT_AFTER_BYTES],
    );
    if (rows.length > 0) await client.query('checkpoint');
  });
}

export async function openEmbedded(
  { dataDir, isThrowAway }: Pick<Config, 'dataDir' | 'isThrowAway'>,
  entities: Entity[],
  log: Logger,
): Promise<Store> {
  // Two processes that open one PGlite folder lose each other's rows.
  const lock = lockFolder(dataDir);
  try {
    const folder = join(dataDir, 'database');
    if (!existsSync(folder)) await create(folder, entities, isThrowAway);
    const orm = await (isThrowAway ? connect : connectDurably)(folder, entities);
    const client = await orm.em.getConnection().getNativeClient();
    acceptCopies(client);
    const checkpoints = startCheckpoints(client, log);
    return {
      description: `embedded, in ${dataDir}. It serves this one process: for more, set DATABASE_URL.`,
      isShared: false,
      requestConnections: 1,
      em: orm.em,
      // With one connection, nothing ever waits for a lock.
      beginBatch: (em) => em.begin(),
      useBatchConnections: () => {},
      useUpkeepConnections: () => {},
      isExhausted: () => false,
      jobQueueOptions: { db: fromPglite(client), backend: 'pglite' },
      isReachable: () => true,
      async close() {
        using _lock = lock;
        await checkpoints.stop();
        await orm.close();
      },
    };
  } catch (error) {
    lock[Symbol.dispose]();
    throw new StartupError(
      `Cannot open the embedded database in ${dataDir} (${messageOf(error)}): ` +
        'check its disk, restore it from a backup, or set BALLAST_DATA_DIR to another.',
      { cause: error },
    );
  }
}
