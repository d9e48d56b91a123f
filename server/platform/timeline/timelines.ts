import { type Caller, mayUseModule, ROLES } from '../../core/caller.ts';
import { Fault } from '../../core/errors/fault.ts';
import { isTransientError } from '../../core/errors/sqlstate.ts';
import type { Logger } from '../../core/logger.ts';
import { PLATFORM_TENANT } from '../../core/tenants.ts';
import { parseTraceparent } from '../../core/tracing/traceparent.ts';
import { databaseNow } from '../../database/query.ts';
import {
  ENTRY_KINDS,
  type EntryKind,
  type TimelineEntry,
  type TimelinePart,
  type TimelineReading,
  type TimelineReference,
  type TimelineSource,
  type TimelineThing,
} from './source.ts';

export const TIMELINE_LIMITS = { rows: 200, entries: 2000, references: 500, depth: 3, links: 5 };
const USUAL_COST = 2000;
const RANKS = Object.keys(ENTRY_KINDS);

export interface ListedEntry
  extends Omit<TimelineEntry, 'key' | 'kind' | 'subject' | 'links' | 'traceparent'> {
  kind: EntryKind;
  module: string;
  /** Orders the entries of one millisecond. */
  place: string;
  subject: TimelineThing | null;
  links: TimelineThing[];
  traceId?: string;
}

interface Owned {
  module: string;
  source: TimelineSource;
}

/** A reference, and the modules that gave it: they have told what they know of it. */
interface Lead {
  reference: TimelineReference;
  givenBy: Set<string>;
}

export function inTimeOrder(a: Pick<ListedEntry, 'at' | 'place'>, b: typeof a): number {
  return +a.at - +b.at || Number(a.place > b.place) - Number(a.place < b.place);
}

function placeOf(kind: EntryKind, module: string, key = ''): string {
  return `${RANKS.indexOf(kind)} ${module} ${key}`;
}

function isOpen({ module, source: { access } }: Owned, reading: TimelineReading): boolean {
  return (
    mayUseModule(reading.caller, module) &&
    ROLES.indexOf(reading.caller.role) >= ROLES.indexOf(access.role) &&
    (access.tenants === 'filtered' || !reading.tenantIds)
  );
}

function listed(module: string, caller: Caller, entry: TimelineEntry): ListedEntry {
  const { key, links = [], traceparent, ...facts } = entry;
  if (Number.isNaN(entry.at.getTime())) throw new Error(`the entry ${key} has no valid time`);
  // Traces are the deployment's, and no tenant's.
  const traceId = caller.tenantIds ? undefined : parseTraceparent(traceparent)?.traceId;
  const place = placeOf(entry.kind, module, key);
  return { ...facts, module, place, links: links.slice(0, TIMELINE_LIMITS.links), traceId };
}

function gapOf(kind: 'UNREAD' | 'CUT', module: string, at: Date): ListedEntry {
  const summary =
    kind === 'CUT'
      ? `The module ${module} has more than a timeline reads, so entries may be missing.`
      : `The module ${module} could not be read, so entries may be missing. The server's log says why.`;
  return { at, kind, module, summary, place: placeOf(kind, module), subject: null, links: [] };
}

/** The part, with what is no tenant's counted as this one's. */
function claimed(part: TimelinePart, tenantId: string): TimelinePart {
  const isFree = (tenant?: string | null): boolean => !tenant || tenant === PLATFORM_TENANT;
  return {
    ...part,
    entries: part.entries.map((one) => (isFree(one.tenantId) ? { ...one, tenantId } : one)),
    references: part.references?.map((one) =>
      isFree(one.owner ?? one.tenantId) ? { ...one, owner: tenantId } : one,
    ),
  };
}

/** One reading of one timeline. */
class Walk {
  readonly #reading: TimelineReading;
  readonly #log: Logger;
  readonly #entries = new Map<string, ListedEntry>();
  readonly #known = new Map<string, Lead>();
  readonly #gaps = new Map<string, 'UNREAD' | 'CUT'>();
  #leads: Lead[] = [];

  constructor(reading: TimelineReading, log: Logger) {
    this.#reading = reading;
    this.#log = log;
  }

  /** One source at a time, so that a timeline takes one connection. */
  async run(sources: Owned[], id: string, signal: AbortSignal): Promise<ListedEntry[]> {
    for (const { module, source } of sources)
      await this.#ask(module, () => source.find?.(id, this.#reading));
    for (let depth = 0; depth < TIMELINE_LIMITS.depth && !signal.aborted; depth++) {
      const leads = this.#leads;
      this.#leads = [];
      for (const { module, source } of sources) {
        const others = leads.filter(({ givenBy }) => !givenBy.has(module));
        const references = others.map(({ reference }) => reference);
        await this.#follow({ module, source }, references);
      }
    }
    for (const module of this.#leads.flatMap(({ givenBy }) => [...givenBy])) this.#cut(module);
    return this.#list();
  }

  /** For one who may see all and chose a tenant, rows of no tenant go by what they are about. */
  async #follow({ module, source }: Owned, references: TimelineReference[]): Promise<void> {
    const reading = this.#reading;
    const chosen = reading.caller.tenantIds ? undefined : reading.tenantIds?.[0];
    const isChosen = ({ owner, tenantId }: TimelineReference): boolean =>
      chosen !== undefined && (owner ?? tenantId) === chosen;
    const others = references.filter((one) => !isChosen(one));
    if (others.length > 0) await this.#ask(module, () => source.follow?.(others, reading));
    const own = references.filter(isChosen);
    if (chosen === undefined || own.length === 0) return;
    await this.#ask(module, () =>
      source.follow?.(own, { ...reading, tenantIds: null }).then((part) => claimed(part, chosen)),
    );
  }

  async #ask(module: string, read: () => Promise<TimelinePart> | undefined): Promise<void> {
    try {
      const part = await read();
      if (part) this.#take(module, part);
    } catch (error) {
      // The caller should try again, and the other modules would fare no better.
      if (isTransientError(error) || (error instanceof Fault && error.code === 'UNAVAILABLE'))
        throw error;
      this.#log.error({ err: error, module }, "a module's timeline failed");
      this.#gaps.set(module, 'UNREAD');
    }
  }

  #take(module: string, { entries, references = [], isCut }: TimelinePart): void {
    const { caller, tenantIds } = this.#reading;
    for (const entry of entries) {
      if (tenantIds && !(entry.tenantId != null && tenantIds.includes(entry.tenantId))) continue;
      // The later answer knows better what the entry is about.
      this.#entries.set(`${module} ${entry.key}`, listed(module, caller, entry));
    }
    for (const reference of references) {
      const { kind, id, tenantId = null } = reference;
      const owner = tenantId === null ? null : (reference.owner ?? tenantId);
      if (tenantIds && owner !== null && !tenantIds.includes(owner)) continue;
      const name = JSON.stringify([kind, id, tenantId]);
      const known = this.#known.get(name);
      if (known) known.givenBy.add(module);
      else if (this.#known.size >= TIMELINE_LIMITS.references) this.#cut(module);
      else {
        const lead = { reference, givenBy: new Set([module]) };
        this.#known.set(name, lead);
        this.#leads.push(lead);
      }
    }
    if (isCut) this.#cut(module);
  }

  #cut(module: string): void {
    if (!this.#gaps.has(module)) this.#gaps.set(module, 'CUT');
  }

  /** Gaps come first, so that a client which asks only for entries learns of them too. */
  async #list(): Promise<ListedEntry[]> {
    const entries = [...this.#entries.values()].sort(inTimeOrder);
    const dropped = entries.splice(0, entries.length - TIMELINE_LIMITS.entries);
    for (const { module } of dropped) this.#cut(module);
    if (this.#gaps.size === 0) return entries;
    const at = entries[0]?.at ?? (await databaseNow(this.#reading.em));
    const gaps = [...this.#gaps].map(([module, kind]) => gapOf(kind, module, at));
    return [...gaps.sort(inTimeOrder), ...entries];
  }
}

/** Joins what the modules know of an id. */
export class Timelines {
  readonly #sources: Owned[] = [];

  add(module: string, source: TimelineSource): void {
    this.#sources.push({ module, source });
  }

  get cost(): number {
    return this.#sources.reduce((sum, { source }) => sum + (source.cost ?? USUAL_COST), 0);
  }

  /** All of it, earliest first. */
  read(
    id: string,
    asker: Omit<TimelineReading, 'limit'>,
    { log, signal }: { log: Logger; signal: AbortSignal },
  ): Promise<ListedEntry[]> {
    const reading = { ...asker, limit: TIMELINE_LIMITS.rows };
    const sources = this.#sources.filter((owned) => isOpen(owned, reading));
    return new Walk(reading, log).run(sources, id, signal);
  }
}
