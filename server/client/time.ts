const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 3000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Gives the time that is left. The steady clock stands still while a laptop sleeps, so both count. */
export function countdown(ms: number): () => number {
  const [steady, wall] = [performance.now(), Date.now()];
  return () => ms - Math.max(performance.now() - steady, Date.now() - wall);
}

/** Never less than the server asked for, and with jitter, so that clients do not come back together. */
export function pauseMs(earlierPauses: number, retryAfterSeconds = 0): number {
  const backoff = Math.min(FIRST_PAUSE_MS * 2 ** earlierPauses, LONGEST_PAUSE_MS);
  const asked = retryAfterSeconds * 1000;
  return Math.max(backoff / 2, asked) + Math.random() * Math.max(backoff / 2, asked / 4);
}

/** Gives what cancels it. */
export function after(ms: number, callback: () => void): () => void {
  const timer = setTimeout(callback, Math.min(ms, LONGEST_TIMER_MS));
  return () => clearTimeout(timer);
}

/** Rejects with the signal's reason as soon as it aborts. */
export function unlessAborted<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    else signal.addEventListener('abort', abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** Ends early when the signal aborts. */
export async function sleep(ms: number, signal: AbortSignal): Promise<void> {
  let cancel = (): void => {};
  const timer = new Promise<void>((wake) => (cancel = after(ms, wake)));
  await unlessAborted(timer, signal).catch(cancel);
}

/** A signal of one call's own, so that a thousand calls put no listeners on a shared one. */
export function anyOf(...signals: (AbortSignal | undefined)[]): AbortSignal {
  return AbortSignal.any(signals.filter((signal) => signal !== undefined));
}
