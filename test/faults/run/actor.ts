import type { Random } from '../../../server/testing/faults/random.ts';
import type { Journal } from './journal.ts';

/** One client. It does one thing at a time, and its ids and choices follow from the seed. */
export interface Actor {
  number: number;
  random: Random;
  perform: Journal['perform'];
  newKey(): string;
}

export type Step = () => Promise<unknown>;

/** What one client does in one domain, each step with its weight among all. */
export type Work = (actor: Actor) => Promise<[weight: number, step: Step][]>;

/**
 * Makes a costly step rare in a long run, and still certain in a short one: it is taken at its
 * `first` draws, and then at every `nth`. Clients share the count.
 */
export function tapering(first: number, nth: number) {
  let draws = 0;
  return async (step: Step) => {
    if (++draws <= first || draws % nth === 0) await step();
  };
}
