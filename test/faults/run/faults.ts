import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Random } from '../../../server/testing/faults/random.ts';
import { sql } from '../../support/postgres.ts';
import type { CommitCut } from '../../support/proxy.ts';
import { until } from '../../support/until.ts';
import { OUTSIDE_TIMEOUT_SECONDS, type Party } from './domain.ts';
import type { Instance } from './instance.ts';
import type { RunningDomain, Site } from './site.ts';

// Past the leases of claims, notifications and switches.
const SHORT_PAUSE_MS = 8000;
// Also past a job's heartbeat and its next inspection, polling's lease and an idle transaction.
const LONG_PAUSE_MS = 21_000;
const COMMITS_OF_A_CUT = 30;
const CUT_SHARE = 0.15;
const TIMEOUT_MS = OUTSIDE_TIMEOUT_SECONDS * 1000;

export interface Occasion {
  site: Site;
  parties: Party[];
  random: Random;
  /** The one that a fault of an instance strikes. */
  instance: Instance;
  /** How many of its kind came before. */
  earlier: number;
}

export interface Fault {
  /** Faults of one target take turns. Others overlap. */
  target: 'instance' | 'database' | 'commits' | 'valkey' | 'parties';
  /** What the number that `strike` gives has counted. */
  evidence: string;
  /** Whether a run of these domains has anything for it to strike. */
  applies?(domains: RunningDomain[]): boolean;
  /** Ends when all is whole again. */
  strike(occasion: Occasion): Promise<number>;
}

async function kill({ instance }: Occasion) {
  const requests = await instance.amidRequests(() => instance.kill());
  await instance.start();
  return requests;
}

async function pause({ instance, earlier }: Occasion) {
  const requests = await instance.amidRequests(() => instance.signal('SIGSTOP'));
  await sleep(earlier % 2 === 0 ? LONG_PAUSE_MS : SHORT_PAUSE_MS);
  instance.signal('SIGCONT');
  return requests;
}

async function crash({ site: { postgres, instances }, random }: Occasion) {
  // Only recovery from a crash empties an unlogged table.
  await sql(postgres.url, 'create unlogged table canary as select 1 as alive');
  // That commit has flushed the log, so a crash straight after it could lose nothing.
  await sleep(random.between(250, 1000));
  await until('clients are at work', () => instances.some(({ inFlight }) => inFlight > 0));
  await postgres.crash();
  await sleep(random.between(0, 2000));
  await postgres.start();
  assert.deepEqual(await sql(postgres.url, 'select from canary'), []);
  await sql(postgres.url, 'drop table canary');
  return 1;
}

function cutCommits(side: CommitCut) {
  return async ({ site: { proxy }, random }: Occasion) => {
    const before = proxy.commitsCut[side];
    const cut = () => proxy.commitsCut[side] - before;
    proxy.cutCommits(() => (random.chance(CUT_SHARE) ? side : undefined));
    await until(`connections are cut ${side} commits`, () => cut() >= COMMITS_OF_A_CUT);
    proxy.cutCommits();
    return cut();
  };
}

async function emptyValkey({ site: { valkey } }: Occasion) {
  const keys = await until('Valkey holds keys', async () => Number(await valkey.command('dbsize')));
  await valkey.flush();
  return keys;
}

async function stopValkey({ site: { valkey }, random }: Occasion) {
  const connections = await until('instances are connected to Valkey', async () => {
    const clients = String(await valkey.command('info', 'clients'));
    return Number(/connected_clients:(\d+)/.exec(clients)?.[1]) - 1;
  });
  await valkey.stop();
  await sleep(random.between(1000, 4000));
  await valkey.start();
  return connections;
}

/** Each party is slow until some calls have met that. */
function slowParties(delayMs: (random: Random) => number) {
  return async ({ parties, random }: Occasion) => {
    const slowed = parties.map(async (party) => {
      const before = party.callCount();
      party.slowDown(delayMs(random));
      await Promise.all([
        until(`calls reach the ${party.name}`, () => party.callCount() > before),
        sleep(TIMEOUT_MS),
      ]);
      party.slowDown(0);
      return party.callCount() - before;
    });
    return (await Promise.all(slowed)).reduce((sum, calls) => sum + calls);
  };
}

const hasParties = (domains: RunningDomain[]) => domains.some(({ parties }) => parties?.length);
const usesValkey = (domains: RunningDomain[]) => domains.some(({ name }) => name === 'carriers');

export const FAULTS = {
  'instance killed': { target: 'instance', evidence: 'requests under way', strike: kill },
  'instance paused': { target: 'instance', evidence: 'requests under way', strike: pause },
  'PostgreSQL crashed': { target: 'database', evidence: 'recoveries', strike: crash },
  'cut before COMMIT': { target: 'commits', evidence: 'commits', strike: cutCommits('before') },
  'cut after COMMIT': { target: 'commits', evidence: 'commits', strike: cutCommits('after') },
  'Valkey emptied': {
    target: 'valkey',
    evidence: 'keys',
    applies: usesValkey,
    strike: emptyValkey,
  },
  'Valkey stopped': { target: 'valkey', evidence: 'connections', strike: stopValkey },
  'parties hang': {
    target: 'parties',
    evidence: 'calls',
    applies: hasParties,
    strike: slowParties(() => Infinity),
  },
  'parties answer late': {
    target: 'parties',
    evidence: 'calls',
    applies: hasParties,
    // On either side of the timeout, so that answers also race with it.
    strike: slowParties((random) => random.between(TIMEOUT_MS - 300, TIMEOUT_MS + 1000)),
  },
} satisfies Record<string, Fault>;

export type FaultKind = keyof typeof FAULTS;
export const FAULT_KINDS = Object.keys(FAULTS) as FaultKind[];
