import type { ErrorCategory } from '../error-classification/index.ts';

export type CardState = 'ACTIVE' | 'STOPPED' | 'UNKNOWN';
export type SwitchAction = 'STOP' | 'RESUME';

export const SWITCH_OUTCOMES = [
  'SUCCEEDED',
  'ALREADY_DONE',
  'ACCEPTED',
  'FAILED',
  'UNKNOWN',
] as const;
export type SwitchOutcome = (typeof SWITCH_OUTCOMES)[number];

export const SWITCH_SOURCES = ['MANUAL', 'AUTOMATIC', 'CHANNEL_THRESHOLD', 'AUTO_RENEWAL'] as const;
export type SwitchSource = (typeof SWITCH_SOURCES)[number];

/** Whose wish it is: a key without tenants, a key that is limited to them, or an allowance or a pool. */
export type SwitchOrigin = 'RESELLER' | 'CUSTOMER' | 'BALLAST';

export const REQUEST_STATE_NAMES = [
  'QUEUED',
  'RUNNING',
  'SUCCEEDED',
  'FAILED',
  'UNCONFIRMED',
  'SUPERSEDED',
  'CANCELLED',
  'WITHHELD',
] as const;
export type RequestState = (typeof REQUEST_STATE_NAMES)[number];

/** Something may still become of a request in these. */
export const LIVE_STATES: RequestState[] = ['QUEUED', 'RUNNING', 'UNCONFIRMED'];

export const WANTED_STATE: Record<SwitchAction, CardState> = { STOP: 'STOPPED', RESUME: 'ACTIVE' };
export const OPERATION: Record<SwitchAction, string> = { STOP: 'STOP_CARD', RESUME: 'START_CARD' };
export const OPPOSITE = { STOP: 'RESUME', RESUME: 'STOP' } as const;
export const DOUBT_AT = { STOP: 'stopDoubtAt', RESUME: 'resumeDoubtAt' } as const;

/** Why a switch or a check last failed. */
export interface CardError {
  category: ErrorCategory;
  /** The carrier's own. */
  code: string | null;
  message: string;
  /** In ISO form, as it is stored in JSON. */
  at: string;
}
