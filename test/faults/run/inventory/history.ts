import type { History as RunHistory } from '../history.ts';

export interface Stored {
  nights: { night: string; total: number; used: number; held: number }[];
  /** `rooms` is negative for a release. */
  entries: { night: string; rooms: number; isOfHold: boolean }[];
  /** One for each night of each round that is not over. */
  heldNights: { night: string; rooms: number }[];
}

export type History = RunHistory<Stored>;
