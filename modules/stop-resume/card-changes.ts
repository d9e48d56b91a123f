import type { Topic, Transaction } from '../../server/index.ts';
import type { Card } from './entities.ts';
import { type Transition, writeHistory } from './history/write.ts';
import type { CardError } from './states.ts';

export type CardAspect =
  'REGISTRATION' | 'STATE' | 'STOP_REASONS' | 'USAGE' | 'REAL_NAME' | 'LAST_ERROR';

export type CardFacts = Pick<
  Card,
  'id' | 'iccid' | 'carrierId' | 'tenantId' | 'state' | 'usedBytes' | 'realNameVerified'
>;

/** A card's facts at the moment that some of them changed. */
export type CardChange = CardFacts & { changed: CardAspect[] };
export type CardChanges = Topic<Omit<CardChange, 'tenantId'>>;

/** A change that may be one of state or reasons must name its cause, for the card's history. */
export type ExplainedChange = CardFacts &
  (
    | { changed: Exclude<CardAspect, 'STATE' | 'STOP_REASONS'>[] }
    | ({ changed: CardAspect[] } & Transition)
  );

/** Sets or clears the last error of a locked card's switches, and tells whether that is news. */
export function noteSwitchError(card: Card, error: CardError | null): 'LAST_ERROR'[] {
  const earlier = card.switchError;
  card.switchError = error;
  // Messages may quote a time or a trace id, which would make every failure an event.
  return earlier?.category === error?.category && earlier?.code === error?.code
    ? []
    : ['LAST_ERROR'];
}

/** Writes the history and the events of locked cards. One with nothing `changed` makes no event. */
export async function publishCardChanges(
  topic: CardChanges,
  transaction: Transaction,
  changes: ExplainedChange[],
): Promise<void> {
  await writeHistory(
    transaction,
    changes.filter((change) => 'cause' in change),
  );
  const events = changes
    .filter(({ changed }) => changed.length > 0)
    .map(({ id, iccid, carrierId, tenantId, state, usedBytes, realNameVerified, changed }) => ({
      tenantId: tenantId ?? null,
      data: { id, iccid, carrierId, state, usedBytes, realNameVerified, changed },
    }));
  await topic.publish(transaction, events);
}
