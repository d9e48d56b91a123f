import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { z } from 'zod';
import { StartupError } from '../errors/startup-error.ts';
import { adminToken, type Config, secretKey } from './config.ts';

export interface Secrets {
  adminToken: string;
  /** Where the token is kept, unless it came from the environment. */
  adminTokenFile: string | undefined;
  secretKey: string;
}

/** Instances that share a database must share secrets, so none of them may make its own. */
export function assertSecretsConfigured(config: Config): void {
  if (!config.databaseUrl) return;
  const missing = [
    ...(config.adminToken ? [] : ['BALLAST_ADMIN_TOKEN']),
    ...(config.secretKey ? [] : ['BALLAST_SECRET_KEY']),
  ];
  if (missing.length === 0) return;
  throw new StartupError(
    `With DATABASE_URL, also set ${missing.join(' and ')}, the same on every instance: ` +
      '`openssl rand -hex 32` prints a suitable value.',
  );
}

function readOrGenerate(path: string, rule: z.ZodType<string>): string {
  if (!existsSync(path)) {
    const draft = `${path}.new`;
    writeFileSync(draft, `${randomBytes(32).toString('hex')}\n`, { mode: 0o600, flush: true });
    renameSync(draft, path);
  }
  const { data, error } = rule.safeParse(readFileSync(path, 'utf8').trim());
  if (error) throw new StartupError(`The contents of ${path} ${error.issues[0]?.message}.`);
  return data;
}

/** Call it while holding the data folder's lock. */
export function loadSecrets(config: Config): Secrets {
  const tokenFile = join(config.dataDir, 'admin-token');
  return {
    adminToken: config.adminToken ?? readOrGenerate(tokenFile, adminToken),
    adminTokenFile: config.adminToken ? undefined : tokenFile,
    secretKey: config.secretKey ?? readOrGenerate(join(config.dataDir, 'secret-key'), secretKey),
  };
}
