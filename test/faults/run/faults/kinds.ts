import { CAN_MOVE_CLOCKS } from '../../../support/movable-clock.ts';
import type { RunningDomain } from '../site.ts';
import { crash, cutCommits, makeReadOnly, setClock, silence } from './database.ts';
import { failOver } from './failover.ts';
import type { Fault } from './fault.ts';
import { kill, pause, restartInTurn } from './instances.ts';
import { answerLate, emptyValkey, hang, stopValkey } from './outside.ts';

const hasParties = (domains: RunningDomain[]) => domains.some(({ parties }) => parties?.length);
const usesValkey = (domains: RunningDomain[]) => domains.some(({ name }) => name === 'carriers');

const AMID_REQUESTS = 'requests under way';
// One instance stays well, or a jump forward would pass for time in which none ran.
const ON_CLOCK = {
  targets: ['database', 'instance'],
  evidence: 'jumps noticed',
  applies: () => CAN_MOVE_CLOCKS,
} satisfies Omit<Fault, 'strike'>;
const ON_PARTIES = { targets: ['parties'], evidence: 'calls', applies: hasParties } satisfies Omit<
  Fault,
  'strike'
>;

export const KILL = 'instance killed';
export const FAILOVER = 'failover';
/** It ends what the other faults' checks rest on, so it comes after those. */
export const LOSSY_FAILOVER = 'failover with lost commits';

export const FAULTS: Record<string, Fault> = {
  [KILL]: { targets: ['instance'], evidence: AMID_REQUESTS, strike: kill },
  'instance paused': { targets: ['instance'], evidence: AMID_REQUESTS, strike: pause },
  'rolling restart': {
    targets: ['every instance'],
    evidence: AMID_REQUESTS,
    strike: restartInTurn,
  },
  'PostgreSQL crashed': { targets: ['database'], evidence: 'recoveries', strike: crash },
  [FAILOVER]: {
    // An instance that cannot report in time makes it count as one that lost commits.
    targets: ['database', 'commits', 'every instance'],
    evidence: AMID_REQUESTS,
    strike: failOver,
  },
  'connections go silent': { targets: ['database'], evidence: 'left unanswered', strike: silence },
  'PostgreSQL read-only': {
    targets: ['database'],
    evidence: 'writes refused',
    strike: makeReadOnly,
  },
  'clock set forward': { ...ON_CLOCK, strike: setClock(1) },
  'clock set back': { ...ON_CLOCK, strike: setClock(-1) },
  'cut before COMMIT': { targets: ['commits'], evidence: 'commits', strike: cutCommits('before') },
  'cut after COMMIT': { targets: ['commits'], evidence: 'commits', strike: cutCommits('after') },
  'Valkey emptied': {
    targets: ['valkey'],
    evidence: 'keys',
    applies: usesValkey,
    strike: emptyValkey,
  },
  'Valkey stopped': { targets: ['valkey'], evidence: 'connections', strike: stopValkey },
  'parties hang': { ...ON_PARTIES, strike: hang },
  'parties answer late': { ...ON_PARTIES, strike: answerLate },
};

export const FAULT_KINDS = [...Object.keys(FAULTS), LOSSY_FAILOVER];

export const evidenceOf = (kind: string) => FAULTS[kind]?.evidence ?? 'acknowledged effects lost';
