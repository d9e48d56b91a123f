import assert from 'node:assert/strict';
import { condaPrograms } from '../../../launcher/conda.js';
import { launchPostgres, type PrivatePostgres } from '../../../server/testing/private-postgres.ts';
import { CAN_MOVE_CLOCKS, movableClock } from '../../support/movable-clock.ts';
import { postgresPrograms, sql } from '../../support/postgres.ts';
import { databaseProxy } from '../../support/proxy.ts';
import type { ClockJump } from './history.ts';

/** The run's PostgreSQL, with fsync on: a primary, the address that leads to it, and its clock. */
export async function startCluster(started: AsyncDisposableStack, major: number | undefined) {
  const programs = major ? condaPrograms('postgresql', major) : postgresPrograms();
  assert.ok(
    programs,
    major
      ? `PostgreSQL ${major} could not be had from conda-forge: that needs micromamba.`
      : 'No PostgreSQL to crash: install version 15 or newer, or micromamba.',
  );
  const clock = CAN_MOVE_CLOCKS ? started.use(movableClock()) : undefined;
  const clockJumps: ClockJump[] = [];
  const launch = async (replicaOf?: string) =>
    started.use(await launchPostgres(programs, { fsync: true, replicaOf, env: clock?.env }));
  let primary = await launch();
  const proxy = started.use(await databaseProxy(primary.url));
  return {
    get primary() {
      return primary;
    },
    proxy,
    clockJumps,
    setClock(bySeconds: number) {
      clock!.move(bySeconds);
      clockJumps.push({ at: Date.now(), byMs: bySeconds * 1000 });
    },
    /** Each failover makes its own, so that the rest of the run does not pay for one. */
    startReplica: () => launch(primary.url),
    /** The proxy must be refusing, and stays so. */
    async promote(replica: PrivatePostgres) {
      await primary.stop();
      await sql(replica.url, 'select pg_promote()');
      primary = replica;
      proxy.routeTo(replica.url);
    },
  };
}
