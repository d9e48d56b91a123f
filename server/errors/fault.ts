const FAULTS = {
  UNAUTHENTICATED: { status: 401, retryable: false },
  FORBIDDEN: { status: 403, retryable: false },
  CURSOR_EXPIRED: { status: 410, retryable: false },
  LIMIT_EXCEEDED: { status: 413, retryable: false },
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
}

export const REPEAT_ADVICE = 'Repeat the same request, with the same opId or key if it has one.';

/** Undefined for the code of anything but a fault. */
export function statusOfCode(code: unknown): number | undefined {
  return Object.hasOwn(FAULTS, String(code)) ? FAULTS[code as FaultCode].status : undefined;
}
