import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { SWITCH_OUTCOMES, SWITCH_SOURCES } from '../states.ts';
import { cardStateAfter } from '../switches/rules.ts';
import { verdictOn } from './guard.ts';
import type { StopReason } from './reason.ts';
import {
  effectOf,
  mayBeResumed,
  reasonsOf,
  type Standing,
  stoppedFromAfter,
  type Wish,
} from './rules.ts';
import { type PastRequest, undo } from './undoing.ts';

const SEED = { seed: 2113, numRuns: 500 };
const AT = '2026-12-01T00:00:00.000Z';
const WHO = { actor: 'desk', note: null, at: AT };
const ACTIVE: Standing = {
  state: 'ACTIVE',
  carrierState: null,
  stoppedFrom: null,
  stopReasons: [],
  tenantId: 'acme',
  live: null,
};

const nameOf = ({ kind, origin }: StopReason) => `${origin} ${kind}`;
const namesOf = (reasons: StopReason[]) => reasons.map(nameOf).toSorted();
const EVERY_REASON = (
  [
    { kind: 'MANUAL', origin: 'RESELLER' },
    { kind: 'REQUEST', origin: 'RESELLER' },
    { kind: 'MANUAL', origin: 'CUSTOMER', tenantId: 'acme' },
    { kind: 'REQUEST', origin: 'CUSTOMER', tenantId: 'acme' },
    { kind: 'ALLOWANCE', origin: 'BALLAST', endsAt: AT },
    { kind: 'POOL', origin: 'BALLAST', endsAt: AT },
  ] as const
).map((reason): StopReason => ({ ...reason, ...WHO, switchRequestId: null }));

const state = fc.constantFrom('ACTIVE', 'STOPPED', 'UNKNOWN');
const card = fc
  .record({ state, stoppedFrom: fc.option(state), stopReasons: fc.subarray(EVERY_REASON) })
  .map((facts): Standing => ({ ...ACTIVE, ...facts }));
const wish = fc
  .record({
    action: fc.constantFrom('STOP', 'RESUME'),
    source: fc.constantFrom(...SWITCH_SOURCES),
    origin: fc.constantFrom('RESELLER', 'CUSTOMER'),
  })
  .map((given): Wish => ({ ...given, ...WHO }));

/** The card after wishes that all wait, with their requests, newest first. */
function afterWaiting(first: Standing, wishes: Wish[]) {
  let current = first;
  const requests: PastRequest[] = [];
  for (const [index, one] of wishes.entries()) {
    const effect = effectOf(current, one, String(index));
    if (typeof effect === 'string' || !effect.isSent) continue;
    current = { ...current, stopReasons: effect.reasons };
    const facts = { id: String(index), scene: null, removedReasons: effect.removed };
    requests.unshift({ ...one, ...facts, state: 'SUPERSEDED' });
  }
  return { current: { ...current, keptOnUntil: null, isLetGo: false }, requests };
}

it("lets a switch touch only its own side's reasons, but for the reseller's manual resume", async () => {
  await fc.assert(
    fc.property(card, wish, (before, one) => {
      const effect = effectOf(before, one, 'new');
      const isMaster =
        one.action === 'RESUME' && one.source === 'MANUAL' && one.origin === 'RESELLER';
      if (isMaster) expect(effect).toMatchObject({ reasons: [], isSent: true });
      if (typeof effect === 'string') expect(one.action).toBe('RESUME');
      if (isMaster || typeof effect === 'string') return;
      expect(effect.removed.filter(({ origin }) => origin !== one.origin)).toEqual([]);
      if (one.source !== 'MANUAL')
        expect(effect.removed.map(({ kind }) => kind)).not.toContain('MANUAL');
      expect(new Set(namesOf(effect.reasons)).size).toBe(effect.reasons.length);
      if (effect.isSent) expect(effect.reasons.length > 0).toBe(one.action === 'STOP');
    }),
    SEED,
  );
});

it('refuses every resume but a manual one of a card that was stopped by hand', async () => {
  await fc.assert(
    fc.property(card, wish, (before, one) => {
      fc.pre(one.source !== 'MANUAL' && before.stopReasons.some(({ kind }) => kind === 'MANUAL'));
      expect(effectOf(before, { ...one, action: 'RESUME' }, 'new')).toBe('STOPPED_BY_HAND');
    }),
    SEED,
  );
});

it("sends a customer's resume that lifts nothing only for a card that is known to have been on", () => {
  const resume: Wish = { action: 'RESUME', source: 'MANUAL', origin: 'CUSTOMER', ...WHO };
  const after = (facts: Partial<Standing>) =>
    effectOf({ ...ACTIVE, state: 'STOPPED', stoppedFrom: 'UNKNOWN', ...facts }, resume, 'new');
  expect(after({})).toBe('STOPPED_BY_ANOTHER');
  const stopReasons = EVERY_REASON.filter(({ origin }) => origin === 'CUSTOMER');
  expect(after({ stopReasons })).toMatchObject({ isSent: true });
  expect(after({ stoppedFrom: 'ACTIVE' })).toMatchObject({ isSent: true });
  expect(after({ live: { action: 'RESUME', state: 'QUEUED' } })).toMatchObject({ isSent: true });
});

it('sends no resume of a card that has a reason, and no stop of one that has none', async () => {
  const origin = fc.constantFrom('RESELLER', 'CUSTOMER', 'BALLAST');
  await fc.assert(
    fc.property(card, origin, (one, origin) => {
      const action = one.stopReasons.length > 0 ? 'RESUME' : 'STOP';
      expect(verdictOn({ action, origin }, one, [])).toBe('WITHHOLD');
    }),
    SEED,
  );
});

it('lets only the reseller resume a card that was off before any number of stops', async () => {
  const off = fc.constantFrom<Partial<Standing>>(
    { state: 'STOPPED' },
    { state: 'UNKNOWN', carrierState: 'new' },
  );
  await fc.assert(
    fc.property(off, fc.array(fc.constantFrom(...SWITCH_OUTCOMES)), (facts, outcomes) => {
      let current = { ...ACTIVE, ...facts };
      for (const outcome of outcomes) {
        const next = cardStateAfter('STOP', outcome);
        const stoppedFrom = stoppedFromAfter(current, 'STOP', outcome);
        current = { ...current, stoppedFrom, ...(next && { state: next, carrierState: null }) };
      }
      expect([mayBeResumed(current, 'BALLAST'), mayBeResumed(current, 'CUSTOMER')]).toEqual([
        false,
        false,
      ]);
    }),
    SEED,
  );
});

it("loses no reason by a cancellation, whatever waited, and owes another side's stop", async () => {
  await fc.assert(
    fc.property(card, fc.array(wish, { minLength: 1, maxLength: 5 }), (first, wishes) => {
      const { current, requests } = afterWaiting(first, wishes);
      const [cancelled, ...earlier] = requests;
      if (!cancelled) return;
      const { stopReasons, owedStop } = undo(current, cancelled, earlier);
      expect(namesOf(stopReasons)).toEqual(expect.arrayContaining(namesOf(first.stopReasons)));
      expect(stopReasons.map(({ switchRequestId }) => switchRequestId)).not.toContain(cancelled.id);
      const isOwed = stopReasons.some(({ switchRequestId }) => switchRequestId !== null);
      expect(owedStop?.action).toBe(isOwed ? 'STOP' : undefined);
      if (earlier.length === 0) expect(namesOf(stopReasons)).toEqual(namesOf(first.stopReasons));
    }),
    SEED,
  );
});

it('leaves a new customer nothing of the old one to lift, and the card every kind of reason', async () => {
  await fc.assert(
    fc.property(card, (before) => {
      const after = reasonsOf({ ...before, tenantId: 'globex' });
      expect(after.map(({ origin }) => origin)).not.toContain('CUSTOMER');
      expect(new Set(after.map(({ kind }) => kind))).toEqual(
        new Set(before.stopReasons.map(({ kind }) => kind)),
      );
      expect(new Set(namesOf(after)).size).toBe(after.length);
    }),
    SEED,
  );
});
