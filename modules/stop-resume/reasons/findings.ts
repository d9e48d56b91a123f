import type { Transaction } from '../../../server/index.ts';
import { databaseNow } from '../../../server/public/database.ts';
import { type Card, SwitchRequest } from '../entities.ts';
import type { Context } from '../settings.ts';
import { type CardState, LIVE_STATES } from '../states.ts';
import { reviewIfUnstopped } from './guard.ts';

/** A locked card that has just been given a state. */
export interface Finding {
  card: Card;
  before: CardState;
}

/** A card that was seen active keeps its reasons, but is no longer off by a stop of Ballast's. */
export async function noteFindings(
  transaction: Transaction,
  findings: Finding[],
  alert?: Context['alert'],
): Promise<void> {
  const { em } = transaction;
  const concerned = findings.filter(({ card, before }) =>
    card.state === 'ACTIVE'
      ? card.stoppedFrom || card.stopReasons.length > 0
      : before === 'ACTIVE' && card.stoppedFrom,
  );
  if (concerned.length === 0) return;
  const cardId = concerned.map(({ card }) => card.id);
  const live = await em.find(SwitchRequest, { cardId, state: LIVE_STATES }, { fields: ['cardId'] });
  const switching = new Set(live.map((request) => request.cardId));
  const now = await databaseNow(em);
  for (const { card, before } of concerned) {
    if (switching.has(card.id)) continue;
    card.stoppedFrom = null;
    reviewIfUnstopped(card, now);
    const isByHand = card.stopReasons.some(({ kind }) => kind === 'MANUAL');
    if (!isByHand || before === 'ACTIVE') continue;
    await alert?.(
      `stop-resume.active-again.${card.iccid}`,
      `The card ${card.iccid} was stopped by hand, but is active again. Stop it once more, or ` +
        'resume it by hand to clear its reasons.',
      transaction,
    );
  }
}

/** Whether a status of that time may have lagged behind the stop that gave the card its state. */
function mayLag(card: Card, at: Date, settleSeconds: number): boolean {
  const { stoppedFrom, lastSwitchAt, stateAt, switchEndedAt, resumeDoubtAt } = card;
  if (!stoppedFrom || !lastSwitchAt) return false;
  const isCorrected = (stateAt ?? 0) > (switchEndedAt ?? 0);
  if (isCorrected || (resumeDoubtAt ?? 0) >= lastSwitchAt) return false;
  return at >= lastSwitchAt && at.getTime() < lastSwitchAt.getTime() + settleSeconds * 1000;
}

/**
 * As `noteFindings`, for status checks. A carrier may still say ACTIVE for a while after a stop, so
 * such an answer counts only once a later one agrees. `checkedAt` is the time of the check before.
 */
export async function noteStatuses(
  transaction: Transaction,
  statuses: (Finding & { checkedAt: Card['statusCheckedAt'] })[],
  { alert, settings }: Pick<Context, 'alert' | 'settings'>,
): Promise<void> {
  const findings = statuses.flatMap(({ card, before, checkedAt }): Finding[] => {
    const lags = (state: CardState, at: Card['statusCheckedAt']): boolean =>
      state === 'ACTIVE' && at != null && mayLag(card, at, settings.settleSeconds);
    if (lags(card.state, card.statusCheckedAt)) return [];
    return [{ card, before: lags(before, checkedAt) ? 'STOPPED' : before }];
  });
  await noteFindings(transaction, findings, alert);
}
