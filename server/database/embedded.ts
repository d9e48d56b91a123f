import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { MikroORM } from '@mikro-orm/pglite';
import { fromPglite } from 'pg-boss';
import { messageOf } from '../errors/inspect.ts';
import { StartupError } from '../errors/startup-error.ts';
import { lockFile } from './file-lock.ts';
import type { Entity, Store } from './store.ts';

// Long enough for a process that has just been killed to be gone.
const LOCK_WAIT_MS = 1000;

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

async function connect(folder: string, entities: Entity[]): Promise<MikroORM> {
  const orm = new MikroORM({ dbName: folder, entities, ensureDatabase: false });
  await orm.em.execute(`set timezone = 'UTC'`);
  return orm;
}

export async function openEmbedded(dataDir: string, entities: Entity[]): Promise<Store> {
  // Two processes that open one PGlite folder lose each other's rows.
  const lock = lockFolder(dataDir);
  try {
    const folder = join(dataDir, 'database');
    if (!existsSync(folder)) {
      // Made aside, so that a kill during the first start leaves no half-made database.
      const draft = `${folder}.new`;
      rmSync(draft, { recursive: true, force: true });
      await (await connect(draft, entities)).close();
      renameSync(draft, folder);
    }
    const orm = await connect(folder, entities);
    const client = await orm.em.getConnection().getNativeClient();
    return {
      description:
        `embedded, in ${dataDir}. It is for trying and developing, as it does not fsync: ` +
        'set DATABASE_URL for real use.',
      isShared: false,
      requestConnections: 1,
      em: orm.em,
      // With one connection, nothing ever waits for a lock.
      beginBatch: (em) => em.begin(),
      useUpkeepConnections: () => {},
      isExhausted: () => false,
      jobQueueOptions: { db: fromPglite(client), backend: 'pglite' },
      // There is no other instance to hear from.
      listen: () => ({ stop: async () => {} }),
      isReachable: () => true,
      async close() {
        using _lock = lock;
        await orm.close();
      },
    };
  } catch (error) {
    lock[Symbol.dispose]();
    throw new StartupError(
      `Cannot open the embedded database in ${dataDir} (${messageOf(error)}): ` +
        'restore that folder from a copy, or set BALLAST_DATA_DIR to another.',
      { cause: error },
    );
  }
}
