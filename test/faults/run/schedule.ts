import { Random } from '../../../server/testing/faults/random.ts';
import { Tally } from '../../../server/testing/faults/tally.ts';
import { until } from '../../support/until.ts';
import type { Party } from './domain.ts';
import { FAULTS, type Fault, type FaultKind } from './faults.ts';
import type { FaultSpan } from './history.ts';
import type { Site } from './site.ts';

const PATIENCE_MS = 600_000;

export interface Struck {
  faults: Tally<FaultKind>;
  evidence: Tally<FaultKind>;
  spans: FaultSpan[];
}

/** Shuffled rounds of all kinds, so that none is left out by chance. */
function plan(seed: number, all: FaultKind[], count: number) {
  const random = new Random(seed, 'faults');
  const kinds: FaultKind[] = [];
  while (kinds.length < count) kinds.push(...random.shuffled(all));
  return kinds.slice(0, count);
}

/** Spreads the faults evenly over the clients' `progress`, which goes from 0 to 1. */
export async function strikeAll(
  site: Site,
  { parties, kinds, count }: { parties: Party[]; kinds: FaultKind[]; count: number },
  progress: () => number,
  onStrike: (kind: FaultKind, number: number) => void,
): Promise<Struck> {
  const { seed } = site;
  const struck: Struck = { faults: new Tally(), evidence: new Tally(), spans: [] };
  const busy = new Map<string, Promise<void>>();
  const failed = Promise.withResolvers<never>();
  const unlessFailed = (waiting: unknown) => Promise.race([failed.promise, waiting]);

  for (const [index, kind] of plan(seed, kinds, count).entries()) {
    const fault: Fault = FAULTS[kind];
    const random = new Random(seed, `fault ${index}`);
    const instance = random.pick(site.instances);
    const target = fault.target === 'instance' ? instance.name : fault.target;
    const isDue = () => progress() >= (index + 1) / (count + 1);
    await unlessFailed(until('the clients get on', isDue, PATIENCE_MS));
    await unlessFailed(busy.get(target));
    onStrike(kind, index + 1);
    const beganAt = Date.now();
    const striking = fault.strike({
      site,
      parties,
      random,
      instance,
      earlier: struck.faults.get(kind),
    });
    struck.faults.add(kind);
    busy.set(
      target,
      striking.then((evidence) => {
        struck.evidence.add(kind, evidence);
        struck.spans.push({ kind, beganAt, endedAt: Date.now() });
      }, failed.reject),
    );
  }
  await unlessFailed(Promise.all(busy.values()));
  return struck;
}
