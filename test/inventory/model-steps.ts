// Seeded steps. Most come in episodes about one hold, booking or restriction, as steps that are drawn
// one by one seldom build up to the rarer cases.
import type { Random } from '../../server/testing/faults/random.ts';
import type { Model, Step } from './model.ts';
import { daysOf, type Limits, type Stay, weekdayOf } from './model-calendar.ts';
import type { Line, Placing } from './model-holds.ts';

export const ROOMS = ['double', 'suite'];
/** Every expiry is an odd multiple of this away, and so none is ever near the present. */
export const TICK_SECONDS = 500;

const KEYS = ['a', 'b', 'c', 'd', 'e', 'f'];
const TTLS = [1, 1, 3, 5].map((ticks) => ticks * TICK_SECONDS);
const WAIT: Step = { type: 'wait', seconds: 2 * TICK_SECONDS };

const RESTRICTIONS: Partial<Limits>[] = [
  { closed: true },
  { outOfOrder: 4 },
  { outOfOrder: 3, overbooking: 1 },
  { minNights: 3 },
  { closedToArrival: true },
  { closedToDeparture: true },
];

const LIFTED: Limits = {
  closed: false,
  outOfOrder: 0,
  overbooking: 0,
  minNights: 1,
  closedToArrival: false,
  closedToDeparture: false,
};

/** The caller applies each step to the model before it asks for the next. */
export class Steps {
  readonly #random: Random;
  readonly #model: Model;
  readonly #past: Step[] = [];

  constructor(random: Random, model: Model) {
    this.#random = random;
    this.#model = model;
  }

  *take(count: number): Generator<Step> {
    yield { type: 'switch', enabled: true };
    for (const room of ROOMS) {
      for (const day of [1, 2, 3, 4]) yield { type: 'set', room, day, total: 5 };
    }
    while (this.#past.length < count) {
      const start = this.#past.length;
      for (const step of this.#episode()) {
        this.#past.push(step);
        yield step;
      }
      const episode = this.#past.slice(start);
      for (const step of episode.filter(isRepeatable)) {
        if (!this.#random.chance(0.4)) continue;
        this.#past.push(step);
        yield this.#again(step);
      }
    }
  }

  #episode() {
    return this.#random.weighted([
      [3, this.#ofHold()],
      [3, this.#ofBooking()],
      [4, this.#ofRestriction()],
      [1, this.#ofOverbooking()],
      [3, this.#ofAnything()],
    ]);
  }

  *#ofHold(): Generator<Step> {
    const [key] = this.#freeKeys() as [string];
    const place: Step = { type: 'place', ...this.#placing(key) };
    yield place;
    const [extend, confirm, move, release] = this.#actionsOn(key);
    const story = this.#random.pick([
      [extend, extend, () => WAIT, extend, move],
      [confirm, extend, move, release, confirm],
      [move, () => WAIT, extend, confirm],
      [() => WAIT, () => place, extend, release],
    ]);
    for (const action of story) if (this.#random.chance(0.85)) yield action();
  }

  *#ofBooking(): Generator<Step> {
    const random = this.#random;
    const keys = this.#freeKeys().slice(0, random.between(2, 3));
    const placings = keys.map((key) => this.#placing(key));
    const lines = placings.map(({ key, round }) => ({ key, round }));
    yield { type: 'placeAll', lines: placings };
    yield this.#again({ type: 'placeAll', lines: placings });
    const [, confirm, move, release] = this.#actionsOn(random.pick(keys));
    const story = random.pick([[], [move], [confirm, move], [confirm, release], [release]]);
    for (const action of story) yield action();
    yield { type: 'confirmAll', lines: random.shuffled(lines) };
    if (random.chance(0.8)) yield { type: 'releaseAll', lines: random.shuffled(lines) };
  }

  *#ofRestriction(): Generator<Step> {
    const random = this.#random;
    const [held, single, ...group] = this.#freeKeys() as [string, string, ...string[]];
    const stay = this.#stay();
    const { room, day, qty } = stay;
    yield { type: 'place', ...this.#placing(held, stay) };
    const range = { room, day, nights: stay.nights + 1 };
    const days = random.shuffled(daysOf(range));
    const weekdays = random.chance(0.3) ? days.slice(1).map(weekdayOf) : undefined;
    yield { type: 'restrict', ...range, weekdays, limits: random.pick(RESTRICTIONS) };
    const [, , move, release] = this.#actionsOn(held);
    const lines = () =>
      group.slice(0, 2).map((key, at) => this.#placing(key, at ? stay : undefined));
    const tries: (() => Step)[] = [
      () => ({ type: 'deduct', opId: this.#opId(), room, day, qty }),
      () => ({ type: 'place', ...this.#placing(single, stay) }),
      () => ({ type: 'placeAll', lines: lines() }),
      move,
      move,
    ];
    for (const action of random.shuffled(tries)) if (random.chance(0.8)) yield action();
    if (random.chance(0.8)) yield release();
    if (random.chance(0.8)) yield { type: 'restrict', room, day: 1, nights: 6, limits: LIFTED };
  }

  *#ofOverbooking(): Generator<Step> {
    const { room, day } = this.#stay();
    const { calendar } = this.#model;
    yield { type: 'restrict', room, day, nights: 1, limits: { overbooking: 2 } };
    const qty = Math.max(calendar.remain(room, day) - 1, 1);
    yield { type: 'deduct', opId: this.#opId(), room, day, qty };
    for (const total of this.#random.shuffled([3, 4])) yield { type: 'set', room, day, total };
    yield { type: 'release', opId: this.#opId(), room, day, qty };
    yield { type: 'set', room, day, total: 5 };
  }

  *#ofAnything(): Generator<Step> {
    const random = this.#random;
    for (let left = 4; left > 0; left--) {
      const { room, qty } = this.#stay();
      const day = random.between(1, 5);
      const key = random.pick(KEYS);
      const line = { key, round: Math.max(this.#line(key).round + random.between(-1, 2), 0) };
      const earlier = this.#past.filter(isRepeatable);
      yield random.weighted<Step>([
        [2, { type: 'set', room, day, total: random.between(0, 6) }],
        [1, { type: 'switch', enabled: random.chance(0.5) }],
        [2, { type: 'deduct', opId: this.#opId(), room, day, qty }],
        [3, { type: 'release', opId: this.#opId(), room, day, qty }],
        [3, { type: random.pick(['place', 'move']), ...line, stay: this.#stay() }],
        [3, { type: random.pick(['confirm', 'releaseHold']), ...line }],
        [1, { type: 'extend', ...line, ttlSeconds: random.pick(TTLS) }],
        [3, earlier.length > 0 ? this.#again(random.pick(earlier)) : WAIT],
      ]);
    }
    const { keepsStock } = this.#model.holds;
    if (!keepsStock) {
      const [key] = this.#freeKeys() as [string];
      yield { type: 'place', ...this.#placing(key) };
      if (random.chance(0.8)) yield { type: 'switch', enabled: true };
    }
    const live = KEYS.filter((key) => this.#isLive(key)).map((key) => this.#line(key));
    if (live.length > 2) yield { type: 'releaseAll', lines: live.slice(1) };
  }

  /** Each acts on the round that is the key's latest when it is called. */
  #actionsOn(key: string) {
    const random = this.#random;
    const extend = (): Step => ({
      type: 'extend',
      ...this.#line(key),
      ttlSeconds: random.pick(TTLS),
    });
    const confirm = (): Step => ({ type: 'confirm', ...this.#line(key) });
    const release = (): Step => ({ type: 'releaseHold', ...this.#line(key) });
    const move = (): Step => {
      const other = this.#stay();
      const old = this.#model.holds.latest(key)?.stay ?? other;
      const { day, nights, room } = other;
      const change = random.pick([
        { qty: 1 },
        { qty: 3 },
        { nights: 1 },
        { nights },
        { day },
        { room },
      ]);
      return { type: 'move', ...this.#line(key), stay: { ...old, ...change } };
    };
    return [extend, confirm, move, release] as const;
  }

  #again(step: Step): Step {
    if (step.type !== 'placeAll') return step;
    const lines = this.#random.shuffled(step.lines);
    return {
      ...step,
      lines: lines.length > 1 && this.#random.chance(0.25) ? lines.slice(1) : lines,
    };
  }

  #isLive(key: string) {
    return this.#model.holds.latest(key)?.state === 'HELD';
  }

  /** All keys, those that can be placed first. */
  #freeKeys() {
    const keys = this.#random.shuffled(KEYS);
    return keys.sort((one, other) => Number(this.#isLive(one)) - Number(this.#isLive(other)));
  }

  #line(key: string): Line {
    return { key, round: this.#model.holds.latest(key)?.round ?? 0 };
  }

  #placing(key: string, stay = this.#stay()): Placing {
    const round = (this.#model.holds.latest(key)?.round ?? -1) + 1;
    const ttlSeconds = this.#random.chance(0.8) ? this.#random.pick(TTLS) : undefined;
    return { key, round, stay, ttlSeconds };
  }

  #stay(): Stay {
    const random = this.#random;
    const day = random.between(1, 3);
    const nights = random.between(1, Math.min(5 - day, 3));
    return {
      room: random.chance(0.7) ? 'double' : 'suite',
      day,
      nights,
      qty: random.between(1, 2),
    };
  }

  /** Now and then it is one that was used for something else. */
  #opId() {
    return String(this.#random.between(1, 60));
  }
}

function isRepeatable(step: Step) {
  return 'opId' in step || 'key' in step || 'lines' in step;
}
