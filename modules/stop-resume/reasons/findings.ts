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
