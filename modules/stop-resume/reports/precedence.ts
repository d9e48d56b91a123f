import { type CardAspect, noteSwitchError } from '../card-changes.ts';
import type { Card } from '../entities.ts';
import { type CardError, DOUBT_AT, type SwitchAction, type SwitchOutcome } from '../states.ts';
import { cardStateAfter } from '../switches/rules.ts';

export interface ReportedCall {
  action: SwitchAction;
  outcome: SwitchOutcome;
  error: CardError | null;
  /** As reported. It orders reports, also those of a clock that runs ahead. */
  finishedAt: Date;
  /** The same, but never in the future, where it would hold up switches and checks. */
  endedAt: Date;
}

function latest(time: Date, other: Date | null | undefined): Date {
  return other && other > time ? other : time;
}

/** Changes a locked card as far as the call is still news. `applied`: it gave the card its state. */
export function applyReport(
  card: Card,
  { action, outcome, error, finishedAt, endedAt }: ReportedCall,
): { applied: boolean; changed: CardAspect[] } {
  const isNews = (...times: (Date | null | undefined)[]): boolean =>
    times.every((time) => !time || time <= finishedAt);
  const changed: CardAspect[] = [];
  const state = cardStateAfter(action, outcome);
  const applied = state !== undefined && isNews(card.stateAt, card.statusCheckedAt);
  if (applied) {
    if (card.state !== state) changed.push('STATE');
    // The version drops a status that is on its way, and may be older.
    Object.assign(card, { state, stateAt: finishedAt, version: card.version + 1 });
    card.carrierState = null;
  }
  if (isNews(card.switchEndedAt)) {
    card.switchEndedAt = finishedAt;
    changed.push(...noteSwitchError(card, error));
  }

  // These hold even where a newer word on the state has come since.
  if (outcome === 'ALREADY_DONE') card.statusCheckedAt = latest(endedAt, card.statusCheckedAt);
  else if (state) card.lastSwitchAt = latest(endedAt, card.lastSwitchAt);
  if (state === 'UNKNOWN') card[DOUBT_AT[action]] = latest(endedAt, card[DOUBT_AT[action]]);
  return { applied, changed };
}
