export const ERROR_CATEGORIES = [
  'RATE_LIMITED',
  'UPSTREAM_THROTTLED',
  'ACCOUNT_CONFIGURATION',
  'ALREADY_IN_TARGET_STATE',
  'CARD_NOT_FOUND',
  'BAD_REQUEST',
  'UPSTREAM_FAULT',
  'TIMEOUT',
  'NETWORK',
  'BUSINESS',
] as const;
export type ErrorCategory = (typeof ERROR_CATEGORIES)[number];

export const MATCH_KINDS = ['CONTAINS', 'EQUALS', 'PREFIX', 'CODE', 'REGEX'] as const;
export type MatchKind = (typeof MATCH_KINDS)[number];
