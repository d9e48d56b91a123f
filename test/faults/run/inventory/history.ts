import type { Limits as Restrictions } from '../../../inventory/model-calendar.ts';
import type { History as RunHistory } from '../history.ts';

/** What operators set for a night. */
export type Limits = Restrictions & { total: number };

/** An operation took effect between these times. */
export interface Span {
  startedAt: number;
  answeredAt: number;
}

export type Version = Limits & Span;

export interface Entry {
  night: string;
  /** Its `opId`. */
  key: string;
  isOfHold: boolean;
  kind: 'DEDUCT' | 'RELEASE';
  qty: number;
  /** What it added to `used`, and to `held`. */
  rooms: number;
  heldRooms: number;
  remain: number;
  /** Of a refusal. */
  cause: string | null;
}

export interface Stay {
  checkIn: string;
  checkOut: string;
  qty: number;
}

export interface Round extends Stay {
  /** `key/round` */
  name: string;
  hotelId: string;
  state: string;
  isConfirmed: boolean;
  /** The stay of the round that was moved to this one. */
  movedFrom: Stay | null;
  wasMoved: boolean;
  groupId: string | null;
  groupSize: number | null;
  /** `name` is that of the round that did not fit. */
  refusal: { name: string; cause: string; date: string } | null;
}

export interface Stored {
  nights: (Limits & { night: string; used: number; held: number })[];
  /** Those of one night are in the order in which they were decided. */
  entries: Entry[];
  /** One for each night of each round that is not over. */
  heldNights: { night: string; rooms: number }[];
  rounds: Round[];
  /** The feed's rows about holds, in order. `at` is on the database's clock. */
  holdEventRows: { at: number; data: string }[];
}

/** What a client read from a route, beside what its own answered operations had led to. */
export interface Reading {
  what: string;
  shown: string[];
  expected: string[];
}

/** The operators' own notes. */
export interface Outside {
  /** By night: each state of its limits that an answer acknowledged, oldest first. */
  versions: Record<string, Version[]>;
  readings: Reading[];
}

export type History = RunHistory<Stored, Outside>;
