const FAULTS = {
  BAD_REQUEST: { status: 400, retryable: false },
  UNAUTHENTICATED: { status: 401, retryable: false },
  FORBIDDEN: { status: 403, retryable: false },
  IN_PROGRESS: { status: 409, retryable: true },
  OUTCOME_UNKNOWN: { status: 409, retryable: false },
  CURSOR_EXPIRED: { status: 410, retryable: false },
  LIMIT_EXCEEDED: { status: 413, retryable: false },
  KEY_REUSED: { status: 422, retryable: false },
  RATE_LIMITED: { status: 429, retryable: true },
  OVERLOADED: { status: 503, retryable: true },
  UNAVAILABLE: { status: 503, retryable: true },
  INTERNAL: { status: 500, retryable: false },
} as const;

export type FaultCode = keyof typeof FAULTS;

/** A request that got no answer from the domain. Callers see it as a top-level error. */
export class Fault extends Error {
  readonly code: FaultCode;
  readonly status: number;
  /** Whether the same request may succeed later. */
  readonly retryable: boolean;

  constructor(code: FaultCode, message: string) {
    super(message);
    this.code = code;
    this.status = FAULTS[code].status;
    this.retryable = FAULTS[code].retryable;
  }

  /** Whether it is certain that the request took no effect. */
  get changedNothing(): boolean {
    return this.code !== 'UNAVAILABLE' && this.code !== 'INTERNAL';
  }
}

export const REPEAT_ADVICE = 'Repeat the same request, with the same opId or key if it has one.';

/** A passing fault after which it is certain that nothing was done. */
export class NothingDone extends Fault {
  constructor(reason: string) {
    super('UNAVAILABLE', `${reason} ${REPEAT_ADVICE}`);
  }

  override get changedNothing(): boolean {
    return true;
  }
}

/** A caller has had more than its share, and nothing was done. */
export class RateLimited extends Fault {
  /** A whole number, for `Retry-After`. */
  readonly retryAfterSeconds: number;

  constructor(reason: string, waitMs: number) {
    const seconds = Math.max(1, Math.ceil(waitMs / 1000));
    super('RATE_LIMITED', `${reason} Try again in ${seconds} s.`);
    this.retryAfterSeconds = seconds;
  }
}

/** Undefined for the code of anything but a fault. */
export function statusOfCode(code: unknown): number | undefined {
  return Object.hasOwn(FAULTS, String(code)) ? FAULTS[code as FaultCode].status : undefined;
}
