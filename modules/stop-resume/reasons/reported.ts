// What a reported switch does to the reasons of a locked card. Each function tells whether they changed.
import type { Transaction } from '../../../server/index.ts';
import { type Card, SwitchRequest } from '../entities.ts';
import type { SwitchOutcome } from '../states.ts';
import { isRepeat, liveRequestsOf } from '../switches/requests.ts';
import type { StopReason } from './reason.ts';
import type { StopReasons } from './reasons.ts';
import {
  effectOf,
  endOfCycles,
  lifts,
  reasonFor,
  reasonsOf,
  type Standing,
  stoppedFromAfter,
  type Wish,
} from './rules.ts';

type ReportedSwitch = Omit<Wish, 'origin'> & { outcome: SwitchOutcome };

const LATER_RESUME = `
  select from (
    select source, origin from stop_resume_request
    where card_id = $1 and action = 'RESUME' and created_at > $2
      and state in ('SUCCEEDED', 'FAILED', 'UNCONFIRMED', 'WITHHELD')
    union all
    select source, origin from stop_resume_record
    where card_id = $1 and action = 'RESUME' and created_at > $2 and outcome <> 'FAILED') as resume
  where origin = 'RESELLER' and (source = 'MANUAL' or $3 <> 'MANUAL') limit 1`;

/** A caller's request that waits or runs is sent after the reported one, and so keeps its own effect. */
function isComing(request: SwitchRequest): boolean {
  const { origin, state } = request;
  return (
    origin !== 'BALLAST' && (state === 'RUNNING' || (state === 'QUEUED' && !isRepeat(request)))
  );
}

function isAlike(one: StopReason, other: StopReason): boolean {
  return one.kind === other.kind && one.origin === other.origin;
}

/** Sets the reason, or leaves it with a coming resume that lifts it, for a cancellation to put back. */
async function addReason({ em }: Transaction, card: Card, added: StopReason): Promise<boolean> {
  const resume = (await liveRequestsOf(em, card.id)).find(
    (one) =>
      isComing(one) &&
      one.action === 'RESUME' &&
      lifts(one, added) &&
      // Whoever asked for a resume before a stop by hand did not mean to lift that.
      (added.kind !== 'MANUAL' || one.createdAt > new Date(added.at)),
  );
  const addTo = (reasons: StopReason[]): StopReason[] => [
    ...reasons.filter((one) => !isAlike(one, added)),
    added,
  ];
  if (resume) {
    const removedReasons = addTo(resume.removedReasons ?? []);
    await em.nativeUpdate(SwitchRequest, resume.id, { removedReasons });
  } else card.stopReasons = addTo(reasonsOf(card));
  return !resume;
}

/** For a report that is the last word on the card's state. */
export async function takeReported(
  reasons: StopReasons,
  transaction: Transaction,
  card: Card,
  before: Omit<Standing, 'live'>,
  report: ReportedSwitch,
): Promise<boolean> {
  const wish = { ...report, origin: 'RESELLER' } as const;
  card.stoppedFrom = stoppedFromAfter(before, report.action, report.outcome);
  if (report.action === 'STOP') return addReason(transaction, card, reasonFor(card, wish, null));

  const effect = effectOf({ ...before, stopReasons: reasonsOf(card), live: null }, wish, null);
  if (typeof effect === 'string') return false;
  const live = await liveRequestsOf(transaction.em, card.id);
  const coming = live.filter(isComing);
  const kept = effect.removed.filter((one) => coming.some(({ id }) => id === one.switchRequestId));
  const isChanged = effect.removed.length > kept.length;
  card.stopReasons = [...effect.reasons, ...kept];
  card.keptOnUntil = endOfCycles(effect.removed) ?? card.keptOnUntil;
  const mayStopLand = live.some(
    ({ origin, action, state }) => origin === 'BALLAST' && action === 'STOP' && state !== 'QUEUED',
  );
  if (card.stopReasons.length === 0) card.isLetGo = false;
  if (!mayStopLand) return isChanged;
  card.isLetGo = true;
  if (card.state === 'ACTIVE') card.stoppedFrom = 'ACTIVE';
  if (card.stopReasons.length === 0) await reasons.resumeAfterStop(transaction, card.id);
  return isChanged;
}

/** For a stop that is reported after a newer word on the state. Only a later resume takes its reason. */
export async function takeLateStop(
  transaction: Transaction,
  card: Card,
  report: ReportedSwitch,
): Promise<boolean> {
  const reason = reasonFor(card, { ...report, origin: 'RESELLER' }, null);
  if (reasonsOf(card).some((one) => isAlike(one, reason))) return false;
  const later = await transaction.query(LATER_RESUME, [card.id, report.at, reason.kind]);
  return later.length === 0 && addReason(transaction, card, reason);
}
