// The model's holds. No compensation job runs in it: an expired round keeps its rooms until its release.
import { isDeepStrictEqual } from 'node:util';
import {
  type Calendar,
  CONFLICT,
  daysOf,
  type Refusal,
  roomsOf,
  type Stay,
} from './model-calendar.ts';
import type { Note } from './model-cases.ts';

export interface Line {
  key: string;
  round: number;
}
export type Placing = Line & { stay: Stay; ttlSeconds?: number };

export type HoldStep =
  | ({ type: 'place' | 'move' } & Placing)
  | ({ type: 'confirm' | 'releaseHold' } & Line)
  | ({ type: 'extend'; ttlSeconds: number } & Line)
  | { type: 'placeAll'; lines: Placing[] }
  | { type: 'confirmAll' | 'releaseAll'; lines: Line[] };

interface Round extends Line {
  state: 'HELD' | 'REFUSED' | 'DONE';
  stay?: Stay;
  tookRooms?: boolean;
  expiry?: number;
  firstExpiry?: number;
  /** The keys that were placed together. All their rounds share this one array. */
  group?: string[];
  refusal?: Refusal & { key: string; roomTypeId: string };
  isConfirmed?: boolean;
  wasMoved?: boolean;
  hadConfirm?: boolean;
  hadRelease?: boolean;
}

const NOT_FOUND = { __typename: 'NotFoundError' };
const REFUSED = { __typename: 'InsufficientStockError' };

type Outcome =
  | { __typename: string }
  | { rounds: Round[]; refusal?: Round['refusal']; duplicated: boolean | undefined };

function keyOf({ key }: Line) {
  return key;
}

export class Holds {
  keepsStock = true;
  #now = 0;
  readonly #rounds: Round[] = [];
  readonly #calendar: Calendar;
  readonly #note: Note;

  constructor(calendar: Calendar, note: Note) {
    this.#calendar = calendar;
    this.#note = note;
  }

  latest(key: string) {
    return this.#rounds.findLast((round) => round.key === key);
  }

  wait(seconds: number) {
    this.#now += seconds;
    const outlives = (round: Round) =>
      this.#isHeld(round) && !round.isConfirmed && (round.firstExpiry ?? Infinity) < this.#now;
    this.#note('a hold outlives its first expiry', this.#rounds.some(outlives));
  }

  apply(step: HoldStep): object {
    switch (step.type) {
      case 'place':
        return this.#single(step.type, this.#place([step]));
      case 'placeAll':
        return this.#several(step.type, this.#place(step.lines, step.lines.map(keyOf)));
      case 'move':
        return this.#single(step.type, this.#move(step));
      case 'extend':
        return this.#single(step.type, this.#extend(step));
      case 'confirm':
        return this.#single(step.type, this.#confirm([step]));
      case 'confirmAll':
        return this.#several(step.type, this.#confirm(step.lines));
      case 'releaseHold':
        return this.#single(step.type, this.#release([step]));
      case 'releaseAll':
        return this.#several(step.type, this.#release(step.lines));
    }
  }

  #find({ key, round }: Line) {
    return this.#rounds.find((one) => one.key === key && one.round === round);
  }

  #stateOf({ state, expiry = Infinity, isConfirmed }: Round) {
    return state === 'HELD' && !isConfirmed && expiry < this.#now ? 'RELEASE_PENDING' : state;
  }

  #isHeld(round: Round) {
    return this.#stateOf(round) === 'HELD';
  }

  #canBegin({ key, round }: Line) {
    const latest = this.latest(key);
    return latest?.state !== 'HELD' && round === (latest?.round ?? -1) + 1;
  }

  #book({ stay, tookRooms }: Round, sign: 1 | -1) {
    if (!stay || !tookRooms) return;
    for (const day of daysOf(stay)) this.#calendar.book(stay.room, day, 'held', sign * stay.qty);
  }

  #shown(type: string, round: Round, duplicated?: boolean) {
    const { key, expiry, group, isConfirmed } = round;
    const [state, latestRound] = [this.#stateOf(round), this.latest(key)!.round];
    this.#note(`a repeated ${type} shows ${state}`, duplicated === true);
    this.#note(`a repeated ${type} names a later round`, latestRound > round.round);
    const secondsLeft = isConfirmed || expiry === undefined ? null : expiry - this.#now;
    const hold = { key, round: round.round, state, expiresAt: secondsLeft, groupId: group ?? null };
    return { hold, latestRound };
  }

  #single(type: string, outcome: Outcome) {
    if (!('rounds' in outcome)) return outcome;
    const { rounds, refusal, duplicated } = outcome;
    if (!refusal) return { ...this.#shown(type, rounds[0]!, duplicated), duplicated };
    const latestRoundOfKey = this.latest(rounds[0]!.key)!.round;
    return { ...REFUSED, ...refusal, index: null, latestRoundOfKey, duplicated };
  }

  #several(type: string, outcome: Outcome) {
    if (!('rounds' in outcome)) return outcome;
    const { rounds, refusal, duplicated } = outcome;
    if (refusal) {
      const index = rounds.map(keyOf).indexOf(refusal.key);
      const latestRoundOfKey = this.latest(refusal.key)!.round;
      return { ...REFUSED, ...refusal, index, latestRoundOfKey, duplicated };
    }
    const shown = rounds.map((round) => this.#shown(type, round, duplicated));
    const latestRounds = shown.map(({ latestRound }) => latestRound);
    return { holds: shown.map(({ hold }) => hold), latestRounds, duplicated };
  }

  #refusalOf({ key, stay }: Placing, earlier: Stay[], old?: Round) {
    const given = old?.tookRooms ? [old.stay!] : [];
    const refusal =
      this.#calendar.shortNight(stay, earlier, given) ?? this.#calendar.brokenRule(stay, old?.stay);
    return refusal && { ...refusal, key, roomTypeId: stay.room };
  }

  #place(lines: Placing[], group?: string[]): Outcome {
    if (lines.some((line) => this.#find(line))) return this.#placeAgain(lines, group);
    if (!lines.every((line) => this.#canBegin(line))) return CONFLICT;
    const before = (index: number) => lines.slice(0, index).map(({ stay }) => stay);
    const refusals = lines.map((line, index) => this.#refusalOf(line, before(index)));
    const refusal = this.keepsStock ? refusals.find(Boolean) : undefined;
    const fitsAlone = lines.every((line) => !this.#refusalOf(line, []));
    const sharesNight = ({ stay }: Placing, index: number) =>
      daysOf(stay).some((day) => roomsOf(before(index), stay.room, day) > 0);
    if (refusal) this.#note('a line falls short because of an earlier one', fitsAlone);
    else this.#note('lines of a group share a night', this.keepsStock && lines.some(sharesNight));

    const rounds = lines.map(({ key, round, stay, ttlSeconds }): Round => {
      const facts = { key, round, stay, group };
      if (refusal) return { ...facts, state: 'REFUSED', refusal };
      const expiry = ttlSeconds && this.#now + ttlSeconds;
      return { ...facts, state: 'HELD', tookRooms: this.keepsStock, expiry, firstExpiry: expiry };
    });
    this.#rounds.push(...rounds);
    for (const round of rounds) this.#book(round, 1);
    return { rounds, refusal, duplicated: false };
  }

  #placeAgain(lines: Placing[], keys?: string[]): Outcome {
    const rounds = lines.flatMap((line) => {
      const round = this.#find(line);
      return round && isDeepStrictEqual(round.stay, line.stay) ? round : [];
    });
    if (rounds.length < lines.length) return CONFLICT;
    const { group, refusal } = rounds[0]!;
    if (keys) {
      if (!group || rounds.some((round) => round.group !== group)) return CONFLICT;
      this.#note('a part of a group is repeated', keys.length < group.length);
      if (keys.length < group.length) return CONFLICT;
      const name = `a ${refusal ? 'refused ' : ''}group is repeated in another order`;
      this.#note(name, !isDeepStrictEqual(keys, group));
    } else if (refusal && refusal.cause !== 'TOO_FEW_ROOMS' && !group) {
      this.#note("a hold's refusal outlives its restriction", !this.#refusalOf(lines[0]!, []));
    }
    return { rounds, refusal, duplicated: true };
  }

  #move(line: Placing): Outcome {
    const { key, stay } = line;
    const old = this.#find(line);
    if (!old) return NOT_FOUND;
    if (old.wasMoved) {
      const next = this.#find({ key, round: old.round + 1 })!;
      return isDeepStrictEqual(next.stay, stay) ? { rounds: [next], duplicated: true } : CONFLICT;
    }
    if (!this.#isHeld(old)) return CONFLICT;
    const tookRooms = this.keepsStock || old.tookRooms;
    const refusal = tookRooms && this.#refusalOf(line, [], old);
    if (refusal) return { rounds: [old], refusal, duplicated: false };

    const { isConfirmed, expiry, group } = old;
    if (tookRooms) {
      const isClosed = daysOf(stay).some((day) => this.#calendar.night(stay.room, day).closed);
      this.#note('a move keeps its rooms on a closed night', isClosed);
      this.#note('a move keeps what a rule now forbids', Boolean(this.#calendar.brokenRule(stay)));
      this.#note('a hold of a group is moved', group !== undefined);
    }
    const kept = { key, isConfirmed, expiry, group };
    const next: Round = { ...kept, round: old.round + 1, state: 'HELD', stay, tookRooms };
    this.#book(old, -1);
    this.#book(next, 1);
    Object.assign(old, { state: 'DONE', wasMoved: true });
    this.#rounds.push(next);
    return { rounds: [next], duplicated: false };
  }

  #extend(line: Line & { ttlSeconds: number }): Outcome {
    const round = this.#find(line);
    if (!round) return NOT_FOUND;
    this.#note('an extension comes too late', this.#stateOf(round) === 'RELEASE_PENDING');
    if (!this.#isHeld(round)) return CONFLICT;
    const [old, wanted] = [
      round.isConfirmed ? undefined : round.expiry,
      this.#now + line.ttlSeconds,
    ];
    if (old === undefined || old > wanted) {
      this.#note(`an extension ${old ? 'would shorten a hold' : 'of a hold that has no expiry'}`);
      return { rounds: [round], duplicated: true };
    }
    this.#note('an extension gives more time', wanted > old);
    round.expiry = wanted;
    // At an equal time, it depends on whether the real clock has moved on.
    return { rounds: [round], duplicated: wanted > old ? false : undefined };
  }

  #confirm(lines: Line[]): Outcome {
    const found = lines.map((line) => this.#find(line));
    const rounds = found.filter((round) => round !== undefined);
    const isRepeat = found.every((round) => round?.hadConfirm);
    const unfit = isRepeat ? -1 : found.findIndex((round) => !round || !this.#isHeld(round));
    if (unfit >= 0) {
      const round = found[unfit];
      if (!round) return NOT_FOUND;
      const isInherited = round.isConfirmed && !round.hadConfirm;
      this.#note('a first confirm after a move and a release', !!(isInherited && round.hadRelease));
      const others = found.filter((other) => other !== round);
      if (others.length > 0 && others.every((other) => other && this.#isHeld(other))) {
        this.#note(
          `none is confirmed, as one ${round.hadConfirm ? 'that was confirmed ' : ''}has ended`,
        );
      }
      return CONFLICT;
    }
    const changed = rounds.filter(({ isConfirmed }) => !isConfirmed).length;
    this.#note('several holds are confirmed', changed > 1);
    for (const round of rounds) Object.assign(round, { isConfirmed: true, hadConfirm: true });
    return { rounds, duplicated: changed === 0 };
  }

  #release(lines: Line[]): Outcome {
    const found = lines.map((line) => this.#find(line));
    const live = found.filter((round) => round?.state === 'HELD');
    if (found.some((round) => round?.wasMoved)) {
      this.#note('none is released, as one was moved', live.length > 0);
      return CONFLICT;
    }
    if (lines.some((line, index) => !found[index] && !this.#canBegin(line))) return CONFLICT;
    this.#note('several holds are released', live.length > 1);
    const duplicated = found.every((round) => round?.hadRelease);
    const rounds = lines.map(({ key, round: number }, index) => {
      const round = found[index] ?? { key, round: number, state: 'DONE' };
      if (!found[index]) this.#rounds.push(round);
      if (round.state === 'HELD') this.#book(Object.assign(round, { state: 'DONE' }), -1);
      return Object.assign(round, { hadRelease: true });
    });
    return { rounds, duplicated };
  }
}
