import { ConflictError, type ErrorCode, Fault, UserError } from '../../server/index.ts';

const IN_PROGRESS: ErrorCode = {
  code: 'IN_PROGRESS',
  status: 409,
  retryable: true,
  meaning: 'the first request with this idempotency key still runs',
};
const OUTCOME_UNKNOWN: ErrorCode = {
  code: 'OUTCOME_UNKNOWN',
  status: 409,
  retryable: false,
  meaning: 'the first request with this key broke off, and may have taken effect',
};
const KEY_REUSED: ErrorCode = {
  code: 'KEY_REUSED',
  status: 422,
  retryable: false,
  meaning: 'this idempotency key was used for another request',
};

export const errorCodes: ErrorCode[] = [IN_PROGRESS, OUTCOME_UNKNOWN, KEY_REUSED];

/** The first is still running, and may yet fail: so this refusal is stored by nobody. */
export class StillRunning extends ConflictError {
  override readonly isPassing = true;
}

export function inProgress(): Fault {
  return new Fault(
    IN_PROGRESS,
    'The first request with this key is still running: repeat this one later.',
  );
}

export function outcomeUnknown(): Fault {
  return new Fault(
    OUTCOME_UNKNOWN,
    'The first request with this key broke off, and may have taken effect, so it is not run again. ' +
      'Find out what it did; an operator can then clear the key with idempotencyKeyClear.',
  );
}

export function keyReused(): Fault {
  return new Fault(
    KEY_REUSED,
    'This Idempotency-Key was used for another request: choose a new one.',
  );
}

export function isPassingRefusal(answer: unknown): boolean {
  return answer instanceof UserError && answer.isPassing;
}
