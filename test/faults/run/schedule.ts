import { Random } from '../../../server/testing/faults/random.ts';
import { Tally } from '../../../server/testing/faults/tally.ts';
import { until } from '../../support/until.ts';
import { FAULT_KINDS, FAULTS, type Fault, type FaultKind } from './faults.ts';
import type { Site } from './site.ts';

const PATIENCE_MS = 600_000;

export interface Struck {
  faults: Tally<FaultKind>;
  evidence: Tally<FaultKind>;
}

/** Shuffled rounds of all kinds, so that none is left out by chance. */
function plan(seed: number, count: number) {
  const random = new Random(seed, 'faults');
  const kinds: FaultKind[] = [];
  while (kinds.length < count) kinds.push(...random.shuffled(FAULT_KINDS));
  return kinds.slice(0, count);
}

/** Spreads the faults evenly over the clients' `progress`, which goes from 0 to 1. */
export async function strikeAll(
  site: Site,
  { seed, faults: count }: { seed: number; faults: number },
  progress: () => number,
  onStrike: (kind: FaultKind, number: number) => void,
): Promise<Struck> {
  const struck: Struck = { faults: new Tally(), evidence: new Tally() };
  const busy = new Map<string, Promise<void>>();
  const failed = Promise.withResolvers<never>();
  const unlessFailed = (waiting: unknown) => Promise.race([failed.promise, waiting]);

  for (const [index, kind] of plan(seed, count).entries()) {
    const fault: Fault = FAULTS[kind];
    const random = new Random(seed, `fault ${index}`);
    const instance = random.pick(site.instances);
    const target = fault.target === 'instance' ? instance.name : fault.target;
    const isDue = () => progress() >= (index + 1) / (count + 1);
    await unlessFailed(until('the clients get on', isDue, PATIENCE_MS));
    await unlessFailed(busy.get(target));
    onStrike(kind, index + 1);
    const striking = fault.strike({ site, random, instance, earlier: struck.faults.get(kind) });
    struck.faults.add(kind);
    busy.set(
      target,
      striking.then((evidence) => struck.evidence.add(kind, evidence), failed.reject),
    );
  }
  await unlessFailed(Promise.all(busy.values()));
  return struck;
}
