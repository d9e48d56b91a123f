import { DatabaseSync } from 'node:sqlite';

const SQLITE_BUSY = 5;

/**
 * Takes an exclusive lock on a file, or gives undefined if another holder keeps it for `waitMs`.
 *
 * SQLite is Node's only way to an operating-system lock. Unlike a marker file, that lock ends
 * with its process, however the process ends, and a busy event loop cannot make it look stale.
 */
export function lockFile(path: string, waitMs: number): Disposable | undefined {
  const file = new DatabaseSync(path, { timeout: waitMs });
  try {
    file.exec('pragma journal_mode = off; begin exclusive');
    return file;
  } catch (error) {
    file.close();
    if (error instanceof Error && 'errcode' in error && error.errcode === SQLITE_BUSY) {
      return undefined;
    }
    throw error;
  }
}
