import type { History as RunHistory } from '../history.ts';

export interface SeenEvent {
  id: string;
  /** Of all its other fields. */
  digest: string;
}

export interface PulledEvent extends SeenEvent {
  type: string;
  tenantId: string | null;
  /** Its cursor, without the epoch. */
  place: string;
}

/** One request, as it reached the receiver. */
export interface Delivery {
  endpoint: string;
  at: number;
  isSigned: boolean;
  /** Whether the receiver answered 2xx, in time or not. */
  isTaken: boolean;
  events: SeenEvent[];
}

export interface Endpoint {
  name: string;
  topics: string[];
  tenantIds?: string[];
  batchSize: number;
  /** After its first requests, its receiver gives only this status. */
  breaksWith?: number;
}

export interface Stored {
  /** The feed's rows of the topics that are pulled. `batch` is the data of one that has several events. */
  publicRows: { position: number; batch: string | null }[];
}

export interface Outside {
  /** By one reader, from the feed's start to its end. */
  pulled: PulledEvent[];
  /** `skipped` of the pulled events came before the endpoints were made. */
  endpoints: (Endpoint & { skipped: number })[];
  /** Oldest first. */
  deliveries: Delivery[];
}

export type History = RunHistory<Stored, Outside>;
