import { Blocked } from '../../server/public/database.ts';
import type { HoldEvent } from './hold-events.ts';
import { ALL_HOTELS, type HotelScope, ONE_HOTEL } from './hotel-scope.ts';
import type { RoundName, StockOp } from './inputs.ts';
import { type Counts, type RefusalCause, remainOf } from './restrictions.ts';
import type { Round } from './rounds.ts';

export type OpKind = StockOp['kind'];

/** SKIPPED: made while stock keeping was off. OPENING: a count that a cut-over loaded. */
export type EntryOutcome = 'APPLIED' | 'REFUSED' | 'SKIPPED' | 'OPENING';

export interface NightName {
  hotelId: string;
  roomTypeId: string;
  date: string;
}

export interface Night extends NightName, Counts {
  held: number;
}

export interface Entry extends StockOp {
  outcome: EntryOutcome;
  changed: number;
  remain: number;
  /** Of a refusal. Unset, it is TOO_FEW_ROOMS. */
  cause?: RefusalCause | null;
  caller?: string;
  holdId?: string;
  /** The caller's `HotelScope`. */
  reachId?: string | null;
  /** It is a caller's operation, and does not stand as the first use of its opId. */
  follows?: boolean;
}

const UNUSED: readonly Entry[] = [];

function isSameNight(a: NightName, b: NightName | undefined): boolean {
  return a.date === b?.date && a.roomTypeId === b.roomTypeId && a.hotelId === b.hotelId;
}

// Ids are one line, so these keys cannot be confused.
export function nightKey({ hotelId, roomTypeId, date }: NightName): string {
  return `${hotelId}\n${roomTypeId}\n${date}`;
}

/** The key of each, made once for a run of operations on one night. */
export function nightKeys(nights: NightName[]): string[] {
  let key = '';
  return nights.map((night, index) => {
    if (!isSameNight(night, nights[index - 1])) key = nightKey(night);
    return key;
  });
}

export function holdKey({ hotelId, key }: Omit<RoundName, 'round'>): string {
  return `${hotelId}\n${key}`;
}

export type BookRules = Pick<Book, 'keepsStock' | 'forgivesExpiry'>;

/** The rows that one batch has read, and what it has changed. The rules work on this alone. */
export class Book {
  /** The nights that the batch has locked. One with no calendar row is absent. */
  readonly nights = new Map<string, Night>();
  /** Nights that another transaction has locked. */
  readonly skippedNights = new Set<string>();
  /** The days of departure that are closed to it. They are read without a lock. */
  readonly closedDepartures = new Map<string, Night>();
  /** Hotels in the middle of a cut-over. */
  readonly loadingHotels = new Set<string>();
  /** Callers' operations, by opId: one for each hotel at most. */
  readonly uses = new Map<string, Entry[]>();
  /** By id: those of the batch's callers, and of the uses that they could conflict with. */
  readonly reaches = new Map<string, HotelScope>();
  readonly changedNights = new Set<Night>();
  readonly newEntries: Entry[] = [];
  readonly changedRounds = new Set<Round>();
  readonly holdEvents: HoldEvent[] = [];
  readonly #addresses = new Map<Night, string>();
  readonly #rounds = new Map<string, Round[]>();
  /** A hot night is asked for thousands of times in a row, and its key is slow to make. */
  #lastNight: Night | undefined;
  readonly keepsStock: boolean;
  /** After a restore, a hold that looks expired may have lost its confirmation. */
  readonly forgivesExpiry: boolean;
  /** The database's clock. Read only for batches with holds. */
  now: Date = new Date(Number.NaN);
  /** Whose command is being decided. Unset for Ballast's own work. */
  caller: string | undefined;

  constructor({ keepsStock = true, forgivesExpiry = false }: Partial<BookRules> = {}) {
    this.keepsStock = keepsStock;
    this.forgivesExpiry = forgivesExpiry;
  }

  /** What stands in the way of changing all of these nights, if anything. */
  blockage(nights: NightName[]): Blocked | undefined {
    if (this.skippedNights.size === 0) return undefined;
    const skipped = nights.map(nightKey).filter((key) => this.skippedNights.has(key));
    return skipped.length > 0 ? new Blocked([...new Set(skipped)]) : undefined;
  }

  /** `address` is the `ctid` of its row, which the batch has locked. */
  addNight(night: Night, address: string): void {
    this.nights.set(nightKey(night), night);
    this.#addresses.set(night, address);
  }

  addressOf(night: Night): string | undefined {
    return this.#addresses.get(night);
  }

  night(name: NightName): Night | undefined {
    if (!isSameNight(name, this.#lastNight)) this.#lastNight = this.nights.get(nightKey(name));
    return this.#lastNight;
  }

  closedToDeparture(name: NightName): Night | undefined {
    return this.closedDepartures.size > 0 ? this.closedDepartures.get(nightKey(name)) : undefined;
  }

  usesOf(opId: string): readonly Entry[] {
    return this.uses.get(opId) ?? UNUSED;
  }

  /** The use of the operation's id in its own hotel. */
  ownUse({ opId, hotelId }: StockOp): Entry | undefined {
    return this.uses.get(opId)?.find((use) => use.hotelId === hotelId);
  }

  hasFirstUse(opId: string): boolean {
    return this.usesOf(opId).some(({ follows }) => !follows);
  }

  addUse(entry: Entry): void {
    const uses = this.uses.get(entry.opId);
    if (!uses) this.uses.set(entry.opId, [entry]);
    else if (!this.ownUse(entry)) uses.push(entry);
  }

  reachOf({ reachId }: Entry): HotelScope {
    return reachId == null ? ALL_HOTELS : (this.reaches.get(reachId) ?? ONE_HOTEL);
  }

  /** Moves the rooms of an operation on `night`, and writes its entry. `by` is a hold's id, or a caller. */
  post(
    op: StockOp,
    night: Night | undefined,
    outcome: EntryOutcome,
    changed: number,
    by: string | HotelScope,
  ): Entry {
    const holdId = typeof by === 'string' ? by : undefined;
    if (night && changed > 0) {
      const delta = op.kind === 'DEDUCT' ? changed : -changed;
      night.used += delta;
      if (holdId) night.held += delta;
      this.changedNights.add(night);
    }
    // Spelled out, as a spread is many times slower.
    const { kind, hotelId, roomTypeId, date, qty, opId } = op;
    const remain = remainOf(night);
    const entry: Entry = {
      kind,
      hotelId,
      roomTypeId,
      date,
      qty,
      opId,
      outcome,
      changed,
      remain,
      cause: undefined,
      caller: this.caller,
      holdId,
      reachId: typeof by === 'string' ? undefined : by.id,
      follows: (!holdId && this.hasFirstUse(opId)) || undefined,
    };
    this.newEntries.push(entry);
    if (!holdId) this.addUse(entry);
    return entry;
  }

  round(name: RoundName): Round | undefined {
    return this.#rounds.get(holdKey(name))?.find(({ round }) => round === name.round);
  }

  latestRound(name: RoundName): Round | undefined {
    return this.#rounds.get(holdKey(name))?.reduce((a, b) => (a.round > b.round ? a : b));
  }

  addRound(round: Round): void {
    if (this.round(round)) return;
    const key = holdKey(round);
    this.#rounds.set(key, [...(this.#rounds.get(key) ?? []), round]);
  }

  changeRound(round: Round, changes: Partial<Round>): void {
    this.changedRounds.add(Object.assign(round, changes));
  }
}
