// Reasons change while a request waits, so it is judged again when its turn comes.
import type { Card, SwitchRequest } from '../entities.ts';
import { OPPOSITE, WANTED_STATE } from '../states.ts';
import { mayBeResumed, type Standing } from './rules.ts';

export type Verdict = 'SEND' | 'WITHHOLD' | 'WAIT';

/** `others` are the card's live requests. */
export function verdictOn(
  { action, origin }: Pick<SwitchRequest, 'action' | 'origin'>,
  card: Omit<Standing, 'live'> & Pick<Card, 'lastSwitchAt' | 'stopDoubtAt'>,
  others: Pick<SwitchRequest, 'action' | 'state'>[],
): Verdict {
  if ((action === 'STOP') !== card.stopReasons.length > 0) return 'WITHHOLD';
  if (origin === 'BALLAST' && card.state === WANTED_STATE[action]) {
    // That state may be from before a doubtful switch landed.
    const isInDoubt = others.some(
      (other) => other.state === 'UNCONFIRMED' && other.action === OPPOSITE[action],
    );
    if (isInDoubt) return 'WAIT';
    // Or from a status that lags behind a stop which the carrier has confirmed.
    const isStopConfirmed = card.stoppedFrom && (card.stopDoubtAt ?? 0) < (card.lastSwitchAt ?? 0);
    if (action === 'STOP' || !isStopConfirmed) return 'WITHHOLD';
  }
  return action === 'STOP' || mayBeResumed({ ...card, live: null }, origin) ? 'SEND' : 'WITHHOLD';
}

/** Has the allowances look again at a card that is on although no stop was sent for their reason. */
export function reviewIfUnstopped(card: Card, now: Date): void {
  const isUnsent = card.stopReasons.some(
    ({ origin, switchRequestId }) => origin === 'BALLAST' && !switchRequestId,
  );
  if (isUnsent && card.state === 'ACTIVE') card.reviewAt = now;
}
