import type { Transaction } from '../../../server/index.ts';
import { type Card, SwitchRequest } from '../entities.ts';
import type { SwitchOutcome } from '../states.ts';
import { isRepeat, liveRequestsOf } from '../switches/requests.ts';
import {
  effectOf,
  endOfCycles,
  lifts,
  reasonsOf,
  type Standing,
  stoppedFromAfter,
  type Wish,
} from './rules.ts';

/**
 * Gives a locked card the reasons that a reported switch leaves, and tells whether they changed.
 * A caller's request that waits or runs is sent after it, and so keeps its own effect.
 */
export async function takeReported(
  { em }: Transaction,
  card: Card,
  before: Omit<Standing, 'live'>,
  report: Omit<Wish, 'origin'> & { outcome: SwitchOutcome },
): Promise<boolean> {
  const coming = (await liveRequestsOf(em, card.id)).filter(
    (one) =>
      one.origin !== 'BALLAST' &&
      (one.state === 'RUNNING' || (one.state === 'QUEUED' && !isRepeat(one))),
  );
  card.stoppedFrom = stoppedFromAfter(before, report.action, report.outcome);
  const standing = { ...before, stopReasons: reasonsOf(card), live: null };
  const effect = effectOf(standing, { ...report, origin: 'RESELLER' }, null);
  if (typeof effect === 'string') return false;
  const kept = effect.removed.filter((one) => coming.some(({ id }) => id === one.switchRequestId));
  if (report.action === 'RESUME') {
    card.stopReasons = [...effect.reasons, ...kept];
    card.keptOnUntil = endOfCycles(effect.removed) ?? card.keptOnUntil;
    return effect.removed.length > kept.length;
  }
  const [added] = effect.reasons.slice(-1);
  const resume = added && coming.find((one) => one.action === 'RESUME' && lifts(one, added));
  if (!resume) {
    card.stopReasons = effect.reasons;
    return true;
  }
  const others = resume.removedReasons?.filter(
    ({ kind, origin }) => kind !== added.kind || origin !== added.origin,
  );
  await em.nativeUpdate(SwitchRequest, resume.id, { removedReasons: [...(others ?? []), added] });
  return false;
}
