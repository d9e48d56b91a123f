/** Every `ErrorCategory`. */
export const ERROR_CATEGORIES = [
  'RATE_LIMITED',
  'UPSTREAM_THROTTLED',
  'QUOTA_EXHAUSTED',
  'ACCOUNT_CONFIGURATION',
  'ALREADY_IN_TARGET_STATE',
  'CARD_NOT_FOUND',
  'BAD_REQUEST',
  'UPSTREAM_FAULT',
  'TIMEOUT',
  'NETWORK',
  'BUSINESS',
] as const;
/** The kind of a failed call, which decides what happens next. */
export type ErrorCategory = (typeof ERROR_CATEGORIES)[number];

/** Every `MatchKind`. */
export const MATCH_KINDS = ['CONTAINS', 'EQUALS', 'PREFIX', 'CODE', 'REGEX'] as const;
/** How a rule compares its keyword with a failure. */
export type MatchKind = (typeof MATCH_KINDS)[number];
