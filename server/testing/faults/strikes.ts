import { setTimeout as sleep } from 'node:timers/promises';
import type { CommitCut, DatabaseProxy } from '../proxy.ts';
import { until } from '../until.ts';
import type { Crowd } from './crowd.ts';
import type { Instance } from './instance.ts';
import type { Random } from './random.ts';

/** Past a client's first timeout and a claim's lease, so that the other instance takes the work over. */
const PAUSE_MS = 3500;
// An operation's transaction escapes all the cuts of a spell once in 0.6^-25, or 350,000, spells.
const CUT_SHARE = 0.4;
const CALLS_OF_A_SPELL = 25;
// Lower, as a request with several of these must still get as far as its transaction.
const AUTOCOMMIT_CUT_SHARE = 0.1;
const CUTS_OF_A_SPELL = 10;
const LONGEST_SPELL_MS = 30_000;
const NO_COMMITS_MS = 500;

export interface Occasion {
  proxy: DatabaseProxy;
  crowd: Crowd;
  random: Random;
  /** The one that a fault of an instance strikes. */
  instance: Instance;
  signal: AbortSignal;
}

interface Fault {
  /** What the number that `strike` gives has counted. */
  evidence: string;
  /** Ends when all is whole again. */
  strike(occasion: Occasion): Promise<number>;
}

async function kill({ instance }: Occasion): Promise<number> {
  const requests = await instance.amidRequests(() => instance.kill());
  await instance.start();
  return requests;
}

async function pause({ instance, signal }: Occasion): Promise<number> {
  const requests = await instance.amidRequests(() => instance.signal('SIGSTOP'));
  await sleep(PAUSE_MS, undefined, { signal });
  instance.signal('SIGCONT');
  return requests;
}

async function cutCommits(side: CommitCut, occasion: Occasion): Promise<number> {
  const { proxy, crowd, random, signal } = occasion;
  const earlier = proxy.commitsCut[side];
  const cuts = (): number => proxy.commitsCut[side] - earlier;
  const cutBy = (share: number): CommitCut | undefined => (random.chance(share) ? side : undefined);
  let lastCommitAt = performance.now();
  // Ballast takes its leases in single statements, and one whose answer is lost must run out. So
  // answers to those are cut only for a project that makes no transactions.
  const spareAnswers = (): boolean => performance.now() - lastCommitAt < NO_COMMITS_MS;
  proxy.cutCommits(
    () => {
      lastCommitAt = performance.now();
      return cutBy(CUT_SHARE);
    },
    () => (side === 'after' && spareAnswers() ? undefined : cutBy(AUTOCOMMIT_CUT_SHARE)),
  );
  const haveAllMetIt = crowd.demand(CALLS_OF_A_SPELL);
  const endsAt = performance.now() + LONGEST_SPELL_MS;
  await until(
    'commits are cut',
    () =>
      (haveAllMetIt() && cuts() >= CUTS_OF_A_SPELL) || performance.now() > endsAt || signal.aborted,
  );
  proxy.cutCommits();
  return cuts();
}

export const FAULTS: Record<string, Fault> = {
  'instance killed': { evidence: 'requests under way', strike: kill },
  'instance paused': { evidence: 'requests under way', strike: pause },
  'cut before COMMIT': { evidence: 'commits', strike: (one) => cutCommits('before', one) },
  'cut after COMMIT': { evidence: 'commits', strike: (one) => cutCommits('after', one) },
};
