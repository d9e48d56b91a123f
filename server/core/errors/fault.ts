const FAULTS = {
  BAD_REQUEST: {
    status: 400,
    retryable: false,
    meaning: 'it is no GraphQL request, or its body cannot be read',
  },
  UNAUTHENTICATED: {
    status: 401,
    retryable: false,
    meaning: 'no token, or one that is unknown, expired or revoked',
  },
  FORBIDDEN: {
    status: 403,
    retryable: false,
    meaning: 'the caller lacks the role, the tenant or the module',
  },
  CURSOR_EXPIRED: {
    status: 410,
    retryable: false,
    meaning: 'the feed cannot resume from that cursor',
  },
  LIMIT_EXCEEDED: { status: 413, retryable: false, meaning: 'the request is too large' },
  NOT_REPEATABLE: {
    status: 412,
    retryable: false,
    meaning: 'the caller would repeat a mutation, and this instance cannot make that safe',
  },
  RATE_LIMITED: {
    status: 429,
    retryable: true,
    meaning: 'the caller is over its rate or share; wait `retryAfterSeconds`',
  },
  OVERLOADED: {
    status: 503,
    retryable: true,
    meaning: 'too much work is queued; repeat the request',
    changedNothing: true,
  },
  UNAVAILABLE: {
    status: 503,
    retryable: true,
    meaning: 'a lock or the database did not come; repeat the request',
  },
  INTERNAL: { status: 500, retryable: false, meaning: 'a bug; the details are in the log alone' },
} as const;

/** The codes of the host's own top-level errors, such as `FORBIDDEN`. */
export type FaultCode = keyof typeof FAULTS;

/** A module's own top-level error: list it in `errorCodes`, and throw `new Fault(it, message)`. */
export interface ErrorCode {
  /** In upper case, with `_` between words. */
  readonly code: string;
  /** Of a route, or of a GraphQL request that is refused as a whole: 400 to 599. */
  readonly status: number;
  /** Whether the same request may succeed later. */
  readonly retryable: boolean;
  /** For the reference. */
  readonly meaning: string;
  /** Whether it is certain that the request took no effect. By default it is, below status 500. */
  readonly changedNothing?: boolean;
}

/** Those of the host and of the modules that are on, by their codes. */
export type ErrorCodes = ReadonlyMap<string, ErrorCode>;

export const HOST_ERROR_CODES: ErrorCode[] = Object.entries(FAULTS).map(([code, rest]) => ({
  code,
  ...rest,
}));

/** A request that got no answer from the domain. Callers see it as a top-level error. */
export class Fault extends Error {
  readonly code: string;
  readonly status: number;
  /** Whether the same request may succeed later. */
  readonly retryable: boolean;
  readonly #changedNothing: boolean;

  constructor(code: FaultCode | ErrorCode, message: string) {
    super(message);
    const declared: ErrorCode = typeof code === 'string' ? { code, ...FAULTS[code] } : code;
    if (!declared.status) {
      throw new TypeError(`${declared.code} is no code of the host: pass a module's ErrorCode.`);
    }
    this.code = declared.code;
    this.status = declared.status;
    this.retryable = declared.retryable;
    this.#changedNothing = declared.changedNothing ?? declared.status < 500;
  }

  /** Whether it is certain that the request took no effect. */
  get changedNothing(): boolean {
    return this.#changedNothing;
  }
}

export const REPEAT_ADVICE = 'Repeat the same request, with the same ids and keys.';

/** An UNAVAILABLE fault after which it is certain that the request took no effect. */
export class NotAppliedFault extends Fault {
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
