import type { Topic, Transaction } from '../../server/index.ts';
import { type Hold, type Round, toHold } from './rounds.ts';

export const HOLD_EVENT_KINDS = {
  PLACED: 'A round took its rooms.',
  REFUSED: 'A round was refused, as its stay or another of its group did not fit.',
  MOVED: 'A round took the place of the one before, which is DONE.',
  EXTENDED: 'It was given more time.',
  CONFIRMED: 'It no longer expires.',
  RELEASED: 'A caller released it before it expired.',
  EXPIRED: 'Its time ran out before it was confirmed or released.',
  FREED: 'Its rooms are free, after a release or an expiry that left it RELEASE_PENDING.',
  IMPORTED: 'A cut-over loaded it.',
  REMOVED: 'A cut-over that had loaded it was restarted or cancelled, or loaded it anew.',
};

/** What happened to a hold. */
export type HoldEventKind = keyof typeof HOLD_EVENT_KINDS;

/** One change of a hold. A round ends once: it is moved, released, expired or removed. */
export interface HoldEvent {
  kind: HoldEventKind;
  /** The round as the change left it. */
  hold: Hold;
  /** For MOVED: the round that has ended. */
  movedFrom?: Hold;
}

export function holdEvent(kind: HoldEventKind, round: Round): HoldEvent {
  return { kind, hold: toHold(round, kind === 'REMOVED' ? 'DONE' : round.state) };
}

export function publishHoldEvents(
  topic: Topic<HoldEvent>,
  transaction: Transaction,
  events: HoldEvent[],
): Promise<void> {
  return topic.publish(
    transaction,
    events.map((data) => ({ tenantId: data.hold.hotelId, data })),
  );
}
