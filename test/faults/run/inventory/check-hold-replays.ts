// A repeat shows its round as it is then. So the state and the expiry of a hold may differ from the
// first answer, but only for a cause, and never so as to hide what was already told.
import type { Facts } from '../history.ts';
import type { History } from './history.ts';
import { type Told, toldOfRounds } from './sightings.ts';

/** The part of a result that every repeat must give again. */
export function withoutPresentState(result: Facts): Facts {
  const lasting = (hold: unknown) => ({
    ...(hold as Facts),
    state: undefined,
    expiresAt: undefined,
  });
  if (result.__typename === 'HoldChange') return { ...result, hold: lasting(result.hold) };
  const isGroup = result.__typename === 'HoldsPlaced' || result.__typename === 'HoldsChanged';
  return isGroup ? { ...result, holds: (result.holds as Facts[]).map(lasting) } : result;
}

function* checkExpiries(name: string, { sightings, asked }: Told) {
  const expiries = new Set(sightings.map(({ expiresAt }) => expiresAt));
  const dates = expiries.difference(new Set([null]));
  const lostOne = expiries.has(null) && dates.size > 0 && !asked.has('holdConfirm');
  if (lostOne || (dates.size > 1 && !asked.has('holdExtend'))) {
    yield `hold ${name} was shown with the expiries ${JSON.stringify([...expiries])}.`;
  }
  for (const { expiresAt, askedAt } of sightings) {
    if (!expiresAt) continue;
    if (askedAt > (asked.get('holdConfirm') ?? Infinity)) {
      yield `hold ${name} had an expiry after its confirm.`;
    }
    if (sightings.some((one) => one.answeredAt < askedAt && (one.expiresAt ?? '') > expiresAt)) {
      yield `hold ${name} expired at ${expiresAt}, after it had been given more time.`;
    }
  }
}

function* checkStates(name: string, { sightings, asked }: Told) {
  const seenDone = sightings.filter(({ state }) => state === 'DONE');
  const movedAt = asked.get('holdMove') ?? Infinity;
  const doneAt = Math.min(movedAt, ...seenDone.map(({ answeredAt }) => answeredAt));
  for (const { state, expiresAt, askedAt } of sightings) {
    // RELEASE_PENDING binds no later answer: a confirm from before the expiry may still commit.
    if (askedAt > doneAt && state !== 'DONE') yield `hold ${name} was ${state} after it was DONE.`;
    if (askedAt > (asked.get('holdRelease') ?? Infinity) && state === 'HELD') {
      yield `hold ${name} was HELD after its release.`;
    }
    if (state !== 'HELD' && !expiresAt && !asked.has('holdRelease') && !asked.has('holdMove')) {
      yield `hold ${name} was ${state}, and nothing could have ended it.`;
    }
  }
}

export function* checkHoldReplays({ operations }: History) {
  for (const [name, told] of toldOfRounds(operations)) {
    yield* checkExpiries(name, told);
    yield* checkStates(name, told);
  }
}
