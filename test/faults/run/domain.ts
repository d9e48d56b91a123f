import type { Untyped } from '../../support/client.ts';
import type { Env } from '../../support/process.ts';
import type { Work } from './actor.ts';
import type { Effect, Facts, FeedEvent, History } from './history.ts';
import type { Site } from './site.ts';

/** How long Ballast waits for any outside party. */
export const OUTSIDE_TIMEOUT_SECONDS = 2;

/** The manifest of a domain. The run finds it as `domain` in `<folder>/domain.ts`. */
export interface Domain<Stored = unknown, Outside = unknown> {
  /** Its folder's. */
  name: string;
  /** For both instances. */
  env?: Env;
  /** In force before `start`. Keep leases and waits short, so that a pause outlasts them. */
  settings: Record<string, unknown>;
  /** Starts its outside parties, and registers what its clients work on. No fault has struck yet. */
  start(site: Site, started: AsyncDisposableStack): Promise<StartedDomain<Stored, Outside>>;
  /** Each must succeed at least once. */
  operationKinds: string[];
  /** SQL by kind of effect. Each gives a `key`, perhaps `isOwn`, and the facts that clients can be told. */
  effects: Record<string, string>;
  /** SQL for each of its lists in `stored`. All are read in one snapshot. */
  lists: { [Name in keyof Stored]: string };
  /** The work that Ballast has still to do by itself, as `<table> where <condition>` by name. */
  unfinished: Record<string, string>;
  feeds: Feed[];
  /** The part of a result that every replay must give again, if that is not all of it. */
  lastingPart?(result: Facts): Facts;
  /** By guarantee. Each gives the violations that it finds. */
  checks: Record<string, Check<Stored, Outside>>;
  /** The guarantees that hold after lost commits too. They then get `stored`, and no operation. */
  invariants?: string[];
  /** One name for each thing that happened, to be counted. */
  outcomes?(history: History<Stored, Outside>): Iterable<string>;
  /** Without these, some check would have had nothing to find fault with. */
  neededOutcomes: string[];
}

export type Check<Stored = unknown, Outside = unknown> = (
  history: History<Stored, Outside>,
) => Iterable<string>;

export interface StartedDomain<Stored = unknown, Outside = unknown> {
  works: Work[];
  parties?: Party[];
  /** Called when the faults are over, before the run waits for Ballast to finish. */
  calmDown?(): Promise<void>;
  /** Its lists in `outside`, at the moment of the snapshot. */
  received?(
    stored: Stored,
  ): (Outside & { effects?: Effect[] }) | Promise<Outside & { effects?: Effect[] }>;
}

/** An outside party, as the faults see it. */
export interface Party {
  name: string;
  /** It answers this much later from now on; with Infinity, never. */
  slowDown(delayMs: number): void;
  /** Of the calls that `slowDown` affects. */
  callCount(): number;
  /** Every request that changes something there, oldest first. One that is sent again has the same key. */
  sent(): { key: string; at: number }[];
}

/** A subscription that the run follows on both transports. */
export interface Feed {
  topic: string;
  field: string;
  selection: string;
  /** It may skip an event that a later one makes good. */
  coalesces?: boolean;
  read(event: Untyped): Omit<FeedEvent, 'position'>;
  /** SQL for the `id` and `state` of each thing that its events are about. */
  states: string;
}

/** A feed whose events have the states before and after, of the rows of `table`. */
export function changesOfState(topic: string, field: string, id: string, table: string): Feed {
  return {
    topic,
    field,
    selection: `id: ${id} state previousState`,
    read: (event) => ({ states: { [event.id]: event.state }, previous: event.previousState }),
    states: `select id, state from ${table}`,
  };
}
