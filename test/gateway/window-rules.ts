import { randomUUID } from 'node:crypto';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import {
  type Ask,
  type Claim,
  MAX_RETRY_MS,
  PRIORITY,
  type Round,
  WAITER_GRACE_MS,
  type WindowStore,
  YIELD_RETRY_MS,
} from '../../modules/gateway/limiter/store.ts';
import { WindowModel } from './window-model.ts';

const { BACKGROUND, NORMAL, HIGH } = PRIORITY;
/** Where fake clocks start: after any cold-start block on the real one. */
export const START = Date.UTC(2100, 0, 1);

/** A claim on a window that nothing has used. */
export function newClaim(limit: number, rest: Partial<Claim> = {}): Claim {
  const usual = { priority: NORMAL, enforced: true, holdMs: 1000, paceMs: 1000 / limit };
  return { key: randomUUID(), limit, normalLimit: limit, ...usual, ...rest };
}

export function askOf(claims: Claim[], count: number, rest: Partial<Ask> = {}): Ask {
  return { lane: 'lane', claims, count, waitingUpTo: 0, paced: false, exempt: false, ...rest };
}

export const roundOf = (asks: Ask[], rest: Partial<Round> = {}): Round => ({
  returns: [],
  blocks: [],
  asks,
  ...rest,
});

const high = (claim: Claim): Claim => ({ ...claim, priority: HIGH });
const waiter = { lane: 'waiter', waitingUpTo: 1 };

function mostInOneSecond(times: number[]) {
  return Math.max(
    0,
    ...times.map((from) => times.filter((at) => at >= from && at < from + 1000).length),
  );
}

const upTo = (max: number, min = 0) => fc.integer({ min, max });
const seldom = fc.constantFrom(false, false, false, true);
const pause = fc.oneof(upTo(30), upTo(400), fc.constantFrom(0, 250, 275, 999, 1000));
const priority = fc.constantFrom(BACKGROUND, NORMAL, HIGH);

function check<Value>(values: fc.Arbitrary<Value>, test: (value: Value) => Promise<void>) {
  return fc.assert(fc.asyncProperty(values, test), { seed: 20_260_101, numRuns: 15 });
}

/** The tests that every store passes on a fake clock. */
export function windowRules(store: () => WindowStore) {
  const decide = async (ms: number, round: Round) =>
    (await store().decide(round, START + ms)).decisions;
  const ask = async (ms: number, ...rest: Parameters<typeof askOf>) =>
    (await decide(ms, roundOf([askOf(...rest)])))[0]!;
  const granted = async (...rest: Parameters<typeof ask>) => (await ask(...rest)).granted;

  it('grants up to the limit, and frees each slot exactly when its hold ends', async () => {
    const claim = newClaim(5);
    expect(await ask(0, [claim], 2)).toEqual({ granted: 2, withinLimits: 2, retryAfterMs: 0 });
    expect(await ask(400, [claim], 9)).toEqual({
      granted: 3,
      withinLimits: 3,
      retryAfterMs: 600,
      shortage: { rooms: [3], observedWaitMs: 0 },
    });
    expect(await ask(999, [claim], 9)).toMatchObject({ granted: 0, retryAfterMs: 1 });
    expect(await ask(1000, [claim], 9)).toMatchObject({ granted: 2, retryAfterMs: 400 });
  });

  it('keeps what is left of its slots, blocks and beats when the clock is set back', async () => {
    const [full, blocked, paced] = [newClaim(5), newClaim(5), newClaim(5)];
    await ask(0, [full], 2);
    await ask(300, [full], 3);
    await decide(300, roundOf([], { blocks: [{ key: blocked.key, ms: 2000 }] }));
    const { retryAfterMs } = await ask(300, [paced], 2, { paced: true });
    // The second step is the distance between the two runs.
    for (const now of [-90_000, -90_300]) {
      expect(await ask(now, [full], 9)).toMatchObject({ granted: 0, retryAfterMs: 700 });
      expect(await ask(now, [blocked], 1)).toMatchObject({ granted: 0, retryAfterMs: 2000 });
      expect(await ask(now, [paced], 1, { paced: true })).toMatchObject({ retryAfterMs });
    }
    expect(await granted(-90_300 + 700, [full], 9)).toBe(2);
    expect(await granted(-90_300 + 1000, [full], 9)).toBe(3);
    expect(await granted(-90_300 + 2000, [blocked], 9)).toBe(5);
  });

  it('allows no second burst across the edge of a second', async () => {
    const claim = newClaim(50);
    expect([await granted(990, [claim], 50), await granted(1010, [claim], 50)]).toEqual([50, 0]);
  });

  it('takes both windows or neither', async () => {
    const [carrier, global] = [newClaim(5), newClaim(2)];
    expect(await granted(0, [carrier, global], 5)).toBe(2);
    expect(await granted(0, [carrier], 5)).toBe(3);
  });

  it('keeps the reserved capacity for high priority', async () => {
    const claim = newClaim(5, { normalLimit: 3 });
    expect(await granted(0, [high(claim)], 1)).toBe(1);
    expect(await ask(100, [claim], 9)).toMatchObject({ granted: 3, retryAfterMs: 1000 });
    expect(await ask(200, [high(claim)], 9)).toMatchObject({ granted: 1, retryAfterMs: 800 });
  });

  it('lets all through a window that only observes, and fills it only to its limit', async () => {
    const claim = newClaim(2, { enforced: false });
    expect(await ask(0, [claim], 5)).toEqual({
      granted: 5,
      withinLimits: 2,
      retryAfterMs: 0,
      shortage: { rooms: [2], observedWaitMs: 1000 },
    });
    expect(await granted(0, [{ ...claim, enforced: true, limit: 3, normalLimit: 3 }], 5)).toBe(1);
  });

  it('lets exempt calls overfill a window, so that others wait', async () => {
    const claim = newClaim(2);
    await ask(0, [claim], 1);
    expect(await granted(300, [claim], 4, { exempt: true })).toBe(4);
    expect(await ask(500, [claim], 1)).toMatchObject({ granted: 0, retryAfterMs: 800 });
  });

  it('gives way to a waiter of a higher priority until it has gone', async () => {
    const claim = newClaim(1);
    await ask(0, [claim], 1);
    await ask(0, [high(claim)], 1, waiter);
    const last = 1000 + WAITER_GRACE_MS - 1;
    expect(await ask(last, [claim], 1)).toMatchObject({ granted: 0, retryAfterMs: YIELD_RETRY_MS });
    expect(await granted(last + 1, [claim], 1)).toBe(1);
  });

  it('stops giving way to a lane that asks for nothing', async () => {
    const claim = newClaim(1);
    await ask(0, [claim], 1);
    await ask(0, [high(claim)], 1, waiter);
    await ask(1, [high(claim)], 0, waiter);
    expect(await granted(1000, [claim], 1)).toBe(1);
  });

  it('holds up no other carrier for one that waits for its own limit', async () => {
    const [carrier, global] = [newClaim(1), newClaim(5)];
    await ask(0, [high(carrier), high(global)], 2, { ...waiter, waitingUpTo: 2 });
    expect(await granted(1, [newClaim(1), global], 1)).toBe(1);
  });

  it.each([
    ['has room', { limit: 9 }],
    ['is full but only observes', { limit: 1, enforced: false }],
  ])('keeps the global window for a waiter whose own window %s', async (_, own) => {
    const global = newClaim(1);
    await ask(0, [high(newClaim(1, own)), high(global)], 2, { ...waiter, waitingUpTo: 2 });
    expect(await granted(1000, [newClaim(1), global], 1)).toBe(0);
  });

  it('paces on the beat, and catches up only a little', async () => {
    const claims = [newClaim(100, { paceMs: 12.5 })];
    const paced = { paced: true };
    expect(await ask(0, claims, 9, paced)).toMatchObject({ granted: 2, retryAfterMs: 5 });
    expect(await ask(5, claims, 9, paced)).toMatchObject({ granted: 1, retryAfterMs: 13 });
    expect(await granted(500, claims, 9, paced)).toBe(2);
    expect(await granted(500, claims, 9)).toBe(9);
  });

  it('keeps the longer of two blocks', async () => {
    const claim = newClaim(5);
    const blocks = [3000, 10].map((ms) => ({ key: claim.key, ms }));
    expect(await decide(0, roundOf([askOf([claim], 1)], { blocks }))).toMatchObject([
      { granted: 0, retryAfterMs: 3000 },
    ]);
    expect(await granted(3000, [claim], 1)).toBe(1);
  });

  it('frees returned slots, and passes over those that are not there', async () => {
    const claim = newClaim(3000, { holdMs: 11_000 });
    expect(await ask(0, [claim], 3001)).toMatchObject({ retryAfterMs: MAX_RETRY_MS });
    const slot = { key: claim.key, expiresAt: START + 11_000, high: false };
    const absent = [
      { ...slot, high: true },
      { ...slot, expiresAt: START + 5 },
      { ...slot, key: randomUUID() },
    ];
    const returns = [...Array.from({ length: 2000 }, () => slot), ...absent];
    expect(await decide(1, roundOf([askOf([claim], 3000)], { returns }))).toMatchObject([
      { granted: 2000 },
    ]);
    expect(await decide(2, roundOf([askOf([claim], 3000)], { returns }))).toMatchObject([
      { granted: 1000 },
    ]);
  });

  it('waits for enough slots after the limit was lowered', async () => {
    const claim = newClaim(40);
    await decide(
      0,
      roundOf(
        Array.from({ length: 40 }, (_, index) => askOf([{ ...claim, holdMs: 900 - index }], 1)),
      ),
    );
    expect(await ask(0, [{ ...claim, limit: 2 }], 1)).toMatchObject({ retryAfterMs: 899 });
  });

  it('answers a hundred asks in their order, whatever their counts', async () => {
    const global = newClaim(1_000_000, { key: `"全局" {a,b}\\ ${randomUUID()}` });
    const asks = Array.from({ length: 100 }, () => askOf([newClaim(20_000), global], 30_000));
    expect((await decide(0, roundOf(asks))).map(({ granted }) => granted)).toEqual(
      asks.map((_, index) => (index < 50 ? 20_000 : 0)),
    );
  });

  it('decides any history as the model does', () => {
    const claim = (key: fc.Arbitrary<string>) =>
      fc.record({
        key,
        limit: upTo(12, 4),
        normalLimit: upTo(8),
        priority,
        enforced: seldom.map((observes) => !observes),
        holdMs: fc.constantFrom(1000, 1000, 1040, 60, 2500),
        paceMs: fc.constantFrom(0.3, 7, 1000 / 30, 150),
      });
    const [own, any] = [fc.constantFrom('a', 'b'), fc.constantFrom('a', 'b', 'global')];
    const anAsk = fc.record({
      lane: fc.constantFrom('1', '2', '3'),
      claims: fc.oneof(fc.tuple(claim(own)), fc.tuple(claim(own), claim(fc.constant('global')))),
      count: upTo(6),
      waitingUpTo: upTo(6),
      paced: seldom,
      exempt: upTo(9).map((die) => die === 5),
    });
    const step = fc.record({
      pause,
      asks: fc.array(anAsk, { minLength: 1, maxLength: 3 }),
      blocks: fc.array(fc.record({ key: any, ms: upTo(60) }), { maxLength: 1 }),
      returned: fc.array(upTo(8), { maxLength: 3 }),
    });
    return check(fc.array(step, { minLength: 25, maxLength: 30 }), async (steps) => {
      const [model, prefix] = [new WindowModel(), randomUUID()];
      const fresh = <Item extends { key: string }>(item: Item) => ({
        ...item,
        key: prefix + item.key,
      });
      const asked: Round['returns'] = [];
      let ms = 0;
      for (const { pause, asks, blocks, returned } of steps) {
        ms += pause;
        const round = {
          returns: returned.flatMap((index) => asked[index] ?? []),
          blocks: blocks.map(fresh),
          asks: asks.map((one) => ({ ...one, claims: one.claims.map(fresh) })),
        };
        expect(await decide(ms, round)).toEqual(model.decide(round, START + ms));
        for (const { key, holdMs, priority } of round.asks.flatMap(({ claims }) => claims)) {
          asked.unshift({ key, expiresAt: START + ms + holdMs, high: priority === HIGH });
        }
      }
    });
  });

  it('keeps every limit and reserve in any sliding second, and wastes no slot', () => {
    const step = fc.record({ pause, carrier: upTo(1), count: upTo(9, 1), priority });
    return check(fc.array(step, { minLength: 15, maxLength: 20 }), async (steps) => {
      const windows = [
        newClaim(6, { normalLimit: 4 }),
        newClaim(5),
        newClaim(8, { normalLimit: 7 }),
      ].map((claim) => ({ claim, all: [] as number[], normal: [] as number[] }));
      let ms = 0;
      for (const { pause, carrier, count, priority } of steps) {
        ms += pause;
        const both = [windows[carrier]!, windows[2]!];
        const got = await granted(
          ms,
          both.map(({ claim }) => ({ ...claim, priority })),
          count,
        );
        for (const { all, normal } of both) {
          all.push(...Array<number>(got).fill(ms));
          if (priority !== HIGH) normal.push(...Array<number>(got).fill(ms));
        }
        // A refusal that had taken a slot of the other window would make a later one come too soon.
        const live = (times: number[]) => times.filter((at) => at > ms - 1000).length;
        const full = both.some(
          ({ claim, all, normal }) =>
            live(all) === claim.limit || (priority !== HIGH && live(normal) === claim.normalLimit),
        );
        expect(got === count || full).toBe(true);
      }
      for (const { claim, all, normal } of windows) {
        expect(mostInOneSecond(all)).toBeLessThanOrEqual(claim.limit);
        expect(mostInOneSecond(normal)).toBeLessThanOrEqual(claim.normalLimit);
      }
    });
  });

  it('grants a waiter after its retryAfterMs, not sooner, and before any lower priority', () => {
    const history = fc.array(fc.record({ pause, count: upTo(4, 1) }), { maxLength: 4 });
    return check(
      fc.tuple(history, upTo(6, 1), upTo(6, 1), fc.boolean()),
      async ([steps, own, global, paced]) => {
        const claims = [newClaim(own), newClaim(global)];
        let ms = 0;
        for (const { pause, count } of steps) {
          ms += pause;
          await ask(ms, claims, count, { paced });
        }
        const wait = (at: number) =>
          ask(at, claims.map(high), 9, { ...waiter, waitingUpTo: 9, paced });
        const { retryAfterMs } = await wait(ms);
        expect(retryAfterMs).toBeGreaterThan(0);
        expect(await wait(ms + retryAfterMs - 1)).toMatchObject({ granted: 0, retryAfterMs: 1 });
        expect(await granted(ms + retryAfterMs, claims, 1)).toBe(0);
        expect((await wait(ms + retryAfterMs)).granted).toBeGreaterThan(0);
      },
    );
  });
}

/** On the real clock, from two connections that name the same windows in opposite orders. */
export function concurrentRounds(stores: () => WindowStore[]) {
  it('grants exactly the limit among concurrent rounds', async () => {
    const claims = [newClaim(150, { holdMs: 600_000 }), newClaim(100, { holdMs: 600_000 })];
    const answers = await Promise.all(
      Array.from({ length: 80 }, (_, index) =>
        stores()[index % 2]!.decide(roundOf([askOf(index % 2 ? claims : claims.toReversed(), 3)])),
      ),
    );
    expect(answers.reduce((sum, { decisions }) => sum + decisions[0]!.granted, 0)).toBe(100);
    const { decisions } = await stores()[0]!.decide(roundOf([askOf([claims[0]!], 99)]));
    expect(decisions[0]!.granted).toBe(50);
  });

  it('keeps a sliding window by its own clock', async () => {
    const claim = newClaim(5, { holdMs: 20 });
    const times: number[] = [];
    const saturate = async (store: WindowStore) => {
      while (times.length < 40) {
        const { now, decisions } = await store.decide(roundOf([askOf([claim], 2)]));
        times.push(...Array<number>(decisions[0]!.granted).fill(now));
      }
    };
    await Promise.all([...stores(), ...stores()].map(saturate));
    times.sort((a, b) => a - b);
    expect(
      Math.min(...times.slice(5).map((at, index) => at - times[index]!)),
    ).toBeGreaterThanOrEqual(20);
  });
}
