import { setTimeout as sleep } from 'node:timers/promises';
import { Fault } from '../core/errors/fault.ts';
import { isLockTimeout, isTransientError } from '../core/errors/sqlstate.ts';

const PAUSES_MS = [100, 500, 1000, 2000, 4000];

/** How long `retryWrite` goes on, and after which errors. */
export interface RetryOptions {
  /** The pause before each retry. The last one repeats. By default five, of 7.6 s in all. */
  pausesMs?: readonly number[];
  /** By default one for each pause. `Infinity` needs a `signal`. */
  retries?: number;
  /** Once it has aborted, the next failure is final. */
  signal?: AbortSignal;
  /** By default a lost connection, a lock that did not come, or a retryable `Fault`. */
  shouldRetry?: (error: unknown) => boolean;
}

/** Whether the same write may succeed later. */
export function mayPass(error: unknown): boolean {
  return error instanceof Fault ? error.retryable : isTransientError(error) || isLockTimeout(error);
}

/**
 * Repeats a write whose data would otherwise be lost, such as the result of an outside call, and
 * rejects with the last error. A commit's answer can be lost, so the write must be safe to repeat.
 */
export async function retryWrite<Result>(
  write: () => Promise<Result>,
  options: RetryOptions = {},
): Promise<Result> {
  const { pausesMs = PAUSES_MS, retries = pausesMs.length, shouldRetry = mayPass } = options;
  if (retries === Infinity && !options.signal) {
    throw new TypeError('Endless retries would keep the server from stopping: pass a signal.');
  }
  for (let retry = 0; ; retry++) {
    try {
      return await write();
    } catch (error) {
      if (retry >= retries || options.signal?.aborted || !shouldRetry(error)) throw error;
      await sleep(pausesMs[retry] ?? pausesMs.at(-1));
    }
  }
}
