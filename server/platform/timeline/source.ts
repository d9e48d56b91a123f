// What a module's `timeline` hook gives the host.
import type { Caller, Role } from '../../core/caller.ts';
import type { EntityManager } from '../../database/store.ts';

/** Entries of one millisecond are listed in this order. */
export const ENTRY_KINDS = {
  UNREAD: 'A module failed to give its part, so entries may be missing.',
  CUT: 'A module has more than a timeline reads, so entries may be missing.',
  REQUEST: 'Somebody asked for something.',
  INTERVENTION: 'A person stepped in, or an audited change was made.',
  MESSAGE: 'A message to people was queued.',
  CALL: 'A call to an outside party, with its result.',
  DECISION: 'What Ballast decided, or learned.',
  JOB: 'A job that waits, runs or has failed for good.',
} as const;
export type EntryKind = keyof typeof ENTRY_KINDS;

/** Something that a timeline tells of, or links to. */
export interface TimelineThing {
  /** Such as `hold`. Pages link to it if a module's own pages offer a kind of this name. */
  kind: string;
  id: string;
  /** What people call it, such as the id that its caller gave it. */
  name?: string | null;
  /** Other tenants' rows with the same `id` or `name` are about something else. */
  tenantId?: string | null;
}

/** A thing that the other modules are asked about, with what helps them find their rows. */
export interface TimelineReference extends TimelineThing {
  /** The tenant whose it is, if its id is unique and so it has no `tenantId`. */
  owner?: string | null;
  /** Where its audit rows are, if their target is not its `id`. They must have `after`'s values. */
  audit?: { target: string; after?: object };
  /** Its jobs have `data`'s values. Say `onlyFailed` once none that waits can matter. */
  jobs?: { name: string; data: object; onlyFailed?: boolean }[];
  /** The keys of the alerts that may have been raised about it. */
  alertKeys?: string[];
}

/** One thing that happened. */
export interface TimelineEntry {
  /** Unique in its module, and the same on every read. Cursors show it. */
  key: string;
  at: Date;
  kind: Exclude<EntryKind, 'UNREAD' | 'CUT'>;
  /** A plain English sentence, for which the module's `messages` have the Chinese. */
  summary: string;
  /** Free text, such as a note or an error's message. */
  detail?: string | null;
  /** The mutation, if the entry is an audit row. */
  action?: string;
  /** As the audit trail names callers. */
  actor?: string | null;
  /** A caller that is limited to tenants gets only entries that name one of them. */
  tenantId?: string | null;
  subject: TimelineThing;
  /** Up to five. */
  links?: TimelineThing[];
  /** As `currentTraceparent` gave it. */
  traceparent?: string | null;
}

/** One module's answer. */
export interface TimelinePart {
  entries: TimelineEntry[];
  /** Every other module is asked about each of these, once. */
  references?: TimelineReference[];
  /** There is more that the caller may see. */
  isCut?: boolean;
}

/** Who reads a timeline, and how much. */
export interface TimelineReading {
  em: EntityManager;
  caller: Caller;
  /** The tenants to read. Null for all. */
  tenantIds: string[] | null;
  /** The most rows to give of one list. Read one more, to know whether it `isCut`. */
  limit: number;
}

/** A module's part in timelines. It must read by index, and only what the caller may see. */
export interface TimelineSource {
  /** As on the module's own queries. For any other caller it is left out, without a word. */
  access: { role: Role; tenants: 'filtered' | 'none' };
  /** What it adds to the query's cost: about 1,000 for each statement. 2,000 by default. */
  cost?: number;
  /** For the id that was asked for, which may be any line of text. */
  find?(id: string, reading: TimelineReading): Promise<TimelinePart>;
  /** For what other modules referred to. */
  follow?(references: TimelineReference[], reading: TimelineReading): Promise<TimelinePart>;
}
