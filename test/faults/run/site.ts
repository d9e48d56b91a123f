import assert from 'node:assert/strict';
import { mutate } from '../../support/carrier.ts';
import { ALLOW_LOOPBACK, SECRETS } from '../../support/client.ts';
import { freePort } from '../../support/ports.ts';
import { sql } from '../../support/postgres.ts';
import { startValkey } from '../../support/valkey.ts';
import { ALERT_CHANNEL, startOnCall } from './alerts.ts';
import { startCluster } from './cluster.ts';
import { type Domain, OUTSIDE_TIMEOUT_SECONDS, type StartedDomain } from './domain.ts';
import { Instance } from './instance.ts';

// Leases and waits are short, so that a pause outlasts them and a run settles soon.
const SETTINGS = {
  'idempotency.claim.lease_seconds': 3,
  'notifications.routing.alert_channel': ALERT_CHANNEL,
  'notifications.delivery.timeout_seconds': OUTSIDE_TIMEOUT_SECONDS,
  'notifications.delivery.lease_seconds': OUTSIDE_TIMEOUT_SECONDS + 1,
  'notifications.delivery.retry_base_seconds': 1,
};

export type Site = Awaited<ReturnType<typeof startSite>>;

/** Two instances and their stores. All are the run's own, on loopback. */
export async function startSite(
  started: AsyncDisposableStack,
  { seed, domains, postgres }: { seed: number; domains: Domain[]; postgres?: number },
  onDeath: (problem: string) => void,
) {
  const cluster = await startCluster(started, postgres);
  const { proxy, clockJumps } = cluster;
  const valkey = started.use(await startValkey());
  const env = {
    ...SECRETS,
    ...ALLOW_LOOPBACK,
    DATABASE_URL: proxy.url,
    REDIS_URL: valkey.url,
    BALLAST_LOG_LEVEL: 'warn',
    BALLAST_DRAIN_SECONDS: '1',
    ...Object.fromEntries(domains.flatMap((domain) => Object.entries(domain.env ?? {}))),
  };
  const instances = [
    started.use(new Instance('a', await freePort(), env, onDeath)),
    started.use(new Instance('b', await freePort(), env, onDeath)),
  ];
  await Promise.all(instances.map((instance) => instance.start()));

  const { admin } = instances[0]!;
  const onCall = started.use(await startOnCall(admin));

  // Set on each, as a setting is in force at once only where it was taken.
  for (const [key, value] of [SETTINGS, ...domains.map((one) => one.settings)].flatMap(
    Object.entries,
  )) {
    for (const instance of instances) {
      const result = await mutate(instance.admin, 'settingSet', { key, value });
      assert.equal(result.__typename, 'Setting', `${key}: ${result.message}`);
    }
  }
  const key = { name: 'the clients of the fault run', role: 'ADMIN' };
  const { token } = await mutate(admin, 'apiKeyCreate', key, '... on ApiKeyCreated { token }');
  const { eventCursor } = await admin.data('{ eventCursor }');
  const [{ server_version: version }] = await sql(cluster.primary.url, 'show server_version');
  return {
    seed,
    cluster,
    /** The primary, which a failover replaces. */
    get postgres() {
      return cluster.primary;
    },
    postgresVersion: version as string,
    valkey,
    proxy,
    instances,
    admin,
    /** Of a stored key, so that authentication meets the faults too. */
    token: token as string,
    /** From before anything that the checker looks at. */
    firstCursor: eventCursor as string,
    onCall,
    clockJumps,
    /** What the database's clock shows. */
    databaseNow: () => new Date(clockJumps.reduce((now, { byMs }) => now + byMs, Date.now())),
  };
}

export type RunningDomain = Domain & StartedDomain;

export async function startDomains(site: Site, started: AsyncDisposableStack, domains: Domain[]) {
  const running: RunningDomain[] = [];
  for (const domain of domains) running.push({ ...domain, ...(await domain.start(site, started)) });
  return running;
}
