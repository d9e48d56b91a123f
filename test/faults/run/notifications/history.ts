import type { History as RunHistory } from '../history.ts';

export interface Arrival {
  /** A report's record id, or an alert's own id. */
  key: string;
  /** Whether the receiver said that it took it, in time or not. */
  confirmed: boolean;
}

export interface Stored {
  notifications: { key: string; state: string }[];
}

export interface Outside {
  arrivals: Arrival[];
}

export type History = RunHistory<Stored, Outside>;
