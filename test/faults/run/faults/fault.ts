import type { Random } from '../../../../server/testing/faults/random.ts';
import type { Party } from '../domain.ts';
import type { Instance } from '../instance.ts';
import type { RunningDomain, Site } from '../site.ts';
import type { Wire } from '../wire.ts';

export interface Occasion {
  site: Site;
  wire: Wire;
  parties: Party[];
  random: Random;
  /** The one that a fault of an instance strikes. */
  instance: Instance;
  /** How many of its kind came before. */
  earlier: number;
}

export interface Fault {
  /** Faults that share a target take turns. Others overlap. `instance` is the occasion's. */
  targets: ('instance' | 'every instance' | 'database' | 'commits' | 'valkey' | 'parties')[];
  /** What the number that `strike` gives has counted. */
  evidence: string;
  /** Whether a run of these domains has anything for it to strike. */
  applies?(domains: RunningDomain[]): boolean;
  /** Ends when all is whole again. */
  strike(occasion: Occasion): Promise<number>;
}
