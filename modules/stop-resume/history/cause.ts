import type { SwitchRequest } from '../entities.ts';
import type { SwitchOrigin, SwitchSource } from '../states.ts';

/** Every cause of an entry in a card's history, with its description in the API. */
export const CAUSES = {
  SWITCH: 'A switch that Ballast sent.',
  DOUBTFUL_SWITCH: 'A switch that Ballast sent, and that may or may not have landed.',
  DOUBT_LANDED: 'A status showed that a doubtful switch had landed.',
  DOUBT_NOT_LANDED: 'A status showed that a doubtful switch had not landed.',
  DOUBT_GIVEN_UP: 'A doubt ended with no answer: no status came, or a later switch hid the result.',
  STATUS_CHECK: 'A status that was asked for after a doubtful switch.',
  NO_STATUS: 'The carrier gave no status in time after a doubtful switch.',
  REPORT: 'A switch that another service made and reported.',
  POLL: 'Polling found it so.',
  REFRESH: '`cardRefresh` found it so.',
  CORRECTION: '`cardUpdate` gave it.',
  IMPORT: 'An imported file gave it.',
  REQUEST: "A caller's switch was accepted, and set or lifted reasons.",
  CANCELLATION: 'A request was cancelled, and its reasons were undone.',
  ALLOWANCE: "The card's allowance was reached, raised or renewed.",
  POOL: "Its pool's allowance was reached, raised or renewed, or it left the pool.",
} as const;
export type CauseKind = keyof typeof CAUSES;

/** What changed a card's state or reasons. Polls and status checks have no actor. */
export interface Cause {
  kind: CauseKind;
  actor?: string;
  origin?: SwitchOrigin;
  source?: SwitchSource;
  switchRequestId?: string;
}

/** These open and end a doubt, so they are written down even if the state stays as it is. */
export const DOUBT_CAUSES: ReadonlySet<CauseKind> = new Set([
  'DOUBTFUL_SWITCH',
  'DOUBT_LANDED',
  'DOUBT_NOT_LANDED',
  'DOUBT_GIVEN_UP',
]);

export function causedBy(
  kind: CauseKind,
  { id, actor, origin, source }: Pick<SwitchRequest, 'id' | 'actor' | 'origin' | 'source'>,
): Cause {
  return { kind, actor, origin, source, switchRequestId: id };
}
