import { UserError } from '../../server/index.ts';
import { type DeferringError } from '../../server/public/work.ts';
import type { ErrorCategory } from '../error-classification/index.ts';
import type { WaitReason } from './holds.ts';

const WAITS: Record<WaitReason, (ms: number) => string> = {
  LIMIT: (ms) => `The limit leaves no room for this call: ask again in ${ms} ms.`,
  CIRCUIT: (ms) => `The carrier's circuit is open: ask again in ${ms} ms.`,
  QUOTA: (ms) => `The carrier's quota is used up: ask again in ${ms} ms.`,
};

/** No permit was given, and nothing was sent. A job that throws it is deferred. */
export class RateLimitedError extends UserError implements DeferringError {
  readonly code = 'RATE_LIMITED';
  readonly category = 'RATE_LIMITED' satisfies ErrorCategory;
  override readonly isPassing = true;
  readonly reason: WaitReason;
  readonly retryAfterMs: number;
  readonly deferSeconds: number;

  constructor(retryAfterMs: number, deferSeconds: number, reason: WaitReason = 'LIMIT') {
    super(WAITS[reason](retryAfterMs));
    this.reason = reason;
    this.retryAfterMs = retryAfterMs;
    this.deferSeconds = deferSeconds;
  }
}

export const MAX_RETRY_AFTER_MS = 3_600_000;

/** Why an attempt failed. */
export interface Failure {
  category: ErrorCategory;
  /** The carrier's own words where it gave any, masked and capped. */
  message: string;
  carrierCode: string | null;
  /** A rule calls it a refusal, but it came with a 5xx: the call may have taken effect. */
  isInDoubt?: boolean;
  /** It counts as the account's only because it is a sign-in's: no rule or status says so. */
  isUnexplained?: boolean;
  durationMs: number;
  /** False only if the request certainly did not leave, or was turned away for its token. */
  mayHaveArrived: boolean;
  /** The wait that the carrier asked for, with a throttle or a 503: an hour at most. */
  retryAfterMs?: number;
}

/** A call to a carrier failed. `mayHaveArrived` says whether it may have taken effect. */
export class CarrierCallError extends UserError implements Failure {
  readonly code = 'CARRIER_CALL_FAILED';
  readonly category: ErrorCategory;
  readonly carrierCode: string | null;
  readonly isInDoubt: boolean | undefined;
  readonly durationMs: number;
  readonly mayHaveArrived: boolean;
  readonly retryAfterMs: number | undefined;
  readonly attempts: number;
  override readonly isPassing: boolean;
  override readonly changedNothing: boolean;

  constructor(failure: Failure, attempts: number) {
    super(failure.message);
    this.category = failure.category;
    this.carrierCode = failure.carrierCode;
    this.isInDoubt = failure.isInDoubt;
    this.durationMs = failure.durationMs;
    this.mayHaveArrived = failure.mayHaveArrived;
    this.retryAfterMs = failure.retryAfterMs;
    this.attempts = attempts;
    this.isPassing =
      !failure.mayHaveArrived ||
      ['UPSTREAM_THROTTLED', 'QUOTA_EXHAUSTED'].includes(failure.category);
    this.changedNothing = this.isPassing;
  }
}
