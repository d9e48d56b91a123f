export const FAILURE_REASONS = [
  'TIMEOUT',
  'UPSTREAM_UNAVAILABLE',
  'INVALID_RESPONSE',
  'STORAGE_FAILURE',
  'RECOVERY_EXHAUSTED',
  'INTERNAL_ERROR',
] as const;
export type FailureReason = (typeof FAILURE_REASONS)[number];
