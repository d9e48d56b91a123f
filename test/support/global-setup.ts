import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { startPostgres } from './postgres.ts';
import { runBallast } from './process.ts';
import { NO_VALKEY, sharedValkey, valkeyProgram } from './valkey.ts';

declare module 'vitest' {
  interface ProvidedContext {
    postgresUrl: string | null;
    /** Shared by all test files: neither flush nor stop it. */
    valkeyUrl: string | null;
    canStartValkey: boolean;
    /** A migrated data folder to copy, which is quicker than making one. */
    embeddedTemplate: string;
  }
}

export default async function setup(project: TestProject) {
  const template = mkdtempSync(join(tmpdir(), 'ballast-template-'));
  const [migrated, postgres, valkey] = await Promise.all([
    runBallast(['migrate', 'up'], { BALLAST_DATA_DIR: template }),
    startPostgres({ fsync: false }),
    sharedValkey(),
  ]);
  if (migrated.code !== 0) throw new Error(migrated.output);
  if (!postgres) {
    console.error(
      'No PostgreSQL: set TEST_DATABASE_URL, or install version 15 or newer, or micromamba.',
    );
  }
  if (!valkey) console.error(NO_VALKEY);
  project.provide('valkeyUrl', valkey?.url ?? null);
  project.provide('canStartValkey', Boolean(valkey && valkeyProgram()));
  project.provide('postgresUrl', postgres?.url ?? null);
  project.provide('embeddedTemplate', template);
  return async () => {
    await postgres?.stop();
    await valkey?.[Symbol.asyncDispose]();
    rmSync(template, { recursive: true, force: true });
  };
}
