import { Random } from '../../../../server/testing/faults/random.ts';
import { Tally } from '../../../../server/testing/faults/tally.ts';
import { until } from '../../../support/until.ts';
import type { FaultSpan } from '../history.ts';
import type { Occasion } from './fault.ts';
import { FAILOVER, FAULTS, KILL } from './kinds.ts';

const PATIENCE_MS = 600_000;

export interface Struck {
  faults: Tally;
  evidence: Tally;
  spans: FaultSpan[];
}

/** Shuffled rounds of all kinds, so that none is left out by chance. Each comes at least once. */
export function planFaults(seed: number, kinds: string[], count: number) {
  const random = new Random(seed, 'faults');
  const plan: string[] = [];
  do {
    const round = random.shuffled(kinds);
    // After a kill, a failover would have to wait until the dead instance no longer counts.
    const [kill, failover] = [round.indexOf(KILL), round.indexOf(FAILOVER)];
    if (kill >= 0 && kill < failover) [round[kill], round[failover]] = [FAILOVER, KILL];
    plan.push(...round);
  } while (plan.length < count);
  return plan.slice(0, Math.max(count, kinds.length));
}

/**
 * Spreads the faults evenly over the clients' `progress`, which goes from 0 to 1. One that is due
 * waits only for the earlier faults of its targets.
 */
export async function strikeAll(
  stage: Pick<Occasion, 'site' | 'wire' | 'parties'>,
  plan: string[],
  progress: () => number,
  onStrike: (kind: string) => void,
): Promise<Struck> {
  const { seed, instances } = stage.site;
  const struck: Struck = { faults: new Tally(), evidence: new Tally(), spans: [] };
  const busy = new Map<string, Promise<void>>();
  const failed = Promise.withResolvers<never>();
  const unlessFailed = (waiting: unknown) => Promise.race([failed.promise, waiting]);

  const strike = async (kind: string, choices: Pick<Occasion, 'random' | 'instance'>) => {
    const [beganAt, earlier] = [Date.now(), struck.faults.get(kind)];
    struck.faults.add(kind);
    onStrike(kind);
    struck.evidence.add(kind, await FAULTS[kind]!.strike({ ...stage, ...choices, earlier }));
    struck.spans.push({ kind, beganAt, endedAt: Date.now() });
  };

  for (const [index, kind] of plan.entries()) {
    const random = new Random(seed, `fault ${index}`);
    const instance = random.pick(instances);
    const targets = FAULTS[kind]!.targets.flatMap((target) => {
      if (target === 'every instance') return instances.map(({ name }) => name);
      return target === 'instance' ? instance.name : target;
    });
    const isDue = () => progress() >= (index + 1) / (plan.length + 1);
    await unlessFailed(until('the clients get on', isDue, PATIENCE_MS));
    const turn = Promise.all(targets.flatMap((target) => busy.get(target) ?? []));
    const striking = turn.then(() => strike(kind, { random, instance }));
    striking.catch(failed.reject);
    for (const target of targets) busy.set(target, striking);
  }
  await unlessFailed(Promise.all(busy.values()));
  return struck;
}
