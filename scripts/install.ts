import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

interface Lockfile {
  packages: Record<string, { version?: string; optional?: boolean }>;
}

function readLockfile(path: string): Lockfile {
  return JSON.parse(readFileSync(path, 'utf8')) as Lockfile;
}

/** Whether node_modules holds what the lockfile asks for, whoever installed it. */
export function isInstalled(root: string): boolean {
  // npm writes this record last, so an interrupted install has none.
  const record = join(root, 'node_modules/.package-lock.json');
  if (!existsSync(record)) return false;
  const installed = readLockfile(record).packages;
  return Object.entries(readLockfile(join(root, 'package-lock.json')).packages).every(
    ([path, { version, optional }]) =>
      path === '' ||
      optional ||
      (installed[path]?.version === version && existsSync(join(root, path))),
  );
}
