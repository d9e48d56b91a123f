import { setTimeout as sleep } from 'node:timers/promises';
import { outsideCalls, resumeOutsideCalls } from '../../../support/outside-calls-api.ts';
import { sql } from '../../../support/postgres.ts';
import { catchUp } from '../../../support/replication.ts';
import { until } from '../../../support/until.ts';
import type { Site } from '../site.ts';
import type { Occasion } from './fault.ts';

const LOOK_PAUSE_MS = 200;

// As Ballast counts them.
const WITNESSES = `
  select from platform_instance
  where seen_at >= (select max(seen_at) from platform_instance) - interval '20 s'`;
const DECIDED = `
  select from platform_instance join platform_timeline using (timeline)
  where timeline = ('x' || left(pg_walfile_name(pg_current_wal_lsn()), 8))::bit(32)::int`;

function untilOneForEachInstance(what: string, { postgres, instances }: Site, rows: string) {
  return until(what, async () => {
    await sleep(LOOK_PAUSE_MS);
    return (await sql(postgres.url, rows)).length === instances.length;
  });
}

/** Ends when every instance has decided about the new primary. */
export const untilDecided = (site: Site) =>
  untilOneForEachInstance('every instance is on the new timeline', site, DECIDED);

/** As an operator does. */
export async function liftPause({ instances }: Site) {
  for (const { admin } of instances) {
    await until('the pause is lifted', async () => {
      const state = await resumeOutsideCalls(admin)
        .then(() => outsideCalls(admin))
        .catch(() => undefined);
      return state?.paused === false;
    });
  }
}

/** The replica gets every commit first. */
export async function failOver({ site }: Occasion) {
  const { cluster, proxy, instances } = site;
  const replica = await cluster.startReplica();
  // Ballast rightly pauses for an instance that was killed just before, as that cannot vouch.
  await untilOneForEachInstance('no dead instance counts as alive', site, WITNESSES);
  await catchUp(cluster.primary, replica);
  const requests = await until('clients are at work', () =>
    instances.reduce((sum, { inFlight }) => sum + inFlight, 0),
  );
  proxy.set('refusing');
  await catchUp(cluster.primary, replica);
  await cluster.promote(replica);
  proxy.set('open');
  await untilDecided(site);
  // A pause is the checker's to report, and the run must be able to end.
  await liftPause(site);
  return requests;
}
