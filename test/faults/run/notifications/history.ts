import type { History as RunHistory } from '../history.ts';

export interface Arrival {
  /** The channel, and a report's record id or a summary's own id: see `keyOf`. */
  key: string;
  /** Whether the receiver said that it took it, in time or not. */
  confirmed: boolean;
  /** What a summary said: how many it stands for, and the keys of those that it had room to name. */
  summary?: { count: number; named: string[] };
}

export interface Notification {
  key: string;
  channel: string;
  state: string;
  isSummary?: boolean;
  /** Of the summary that it left in. */
  summaryKey?: string | null;
}

/** A report whose route escalates. Its times are the database's. */
export interface RoutedReport {
  recordId: string;
  createdAt: number;
  isAcknowledged: boolean;
  escalations: { channel: string; createdAt: number }[];
}

export interface Stored {
  notifications: Notification[];
  routedReports: RoutedReport[];
}

export interface Outside {
  arrivals: Arrival[];
}

export type History = RunHistory<Stored, Outside>;

export const keyOf = (channel: string, id: string) => `${channel}/${id}`;
