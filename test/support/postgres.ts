import { condaPrograms } from '../../launcher/conda.js';
import { createDatabase, sql } from '../../server/testing/postgres.ts';
import {
  installedPrograms,
  launchPostgres,
  type PostgresOptions,
} from '../../server/testing/private-postgres.ts';

export { createDatabase, sql };

export interface Postgres {
  url: string;
  stop(): Promise<void>;
}

/** The folder of PostgreSQL's programs: installed ones, else from conda-forge. */
export function postgresPrograms() {
  return installedPrograms() ?? condaPrograms('postgresql', 18);
}

/** TEST_DATABASE_URL, else a throw-away server. Others use it too: do not crash it. */
export async function startPostgres(options: { fsync: boolean }): Promise<Postgres | undefined> {
  const given = process.env.TEST_DATABASE_URL;
  return given ? { url: given, stop: async () => {} } : startPrivatePostgres(options);
}

/** A server of the caller's own, which is empty or a replica of another such server. */
export async function startPrivatePostgres(options: PostgresOptions) {
  const programs = postgresPrograms();
  return programs ? launchPostgres(programs, options) : undefined;
}
