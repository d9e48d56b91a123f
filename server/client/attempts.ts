import { aborted, amended, ClientError } from './errors.ts';
import type { Failure } from './http.ts';
import { type CallOptions, checkedCount, checkedMs } from './options.ts';
import type { Servers } from './servers.ts';
import { after, anyOf, countdown, pauseMs, sleep, unlessAborted } from './time.ts';

const UNKNOWN = 'The outcome is unknown: the request may have taken effect.';
// These come from an instance that works, and another would say the same.
const STAYS = ['RATE_LIMITED', 'IN_PROGRESS'];

export interface Attempt {
  url: string;
  token: string;
  signal: AbortSignal;
  /** Whether an earlier attempt may have taken effect. */
  isInDoubt: boolean;
  /** Call it just before the request leaves. One that cannot be repeated is given all the time. */
  sending(canRepeat: boolean): void;
}

export interface Call<Value> extends CallOptions {
  /** Whether it may change anything. */
  writes: boolean;
  /** For an upload: the deadline only ends the repeating, and an attempt takes what it takes. */
  isOpenEnded?: boolean;
  send(attempt: Attempt): Promise<{ value: Value } | Failure>;
}

/** One call's attempts. It repeats only what certainly changed nothing, or is safe to repeat. */
export class Attempts<Value> {
  readonly #servers: Servers;
  readonly #call: Call<Value>;
  readonly #signal: AbortSignal;
  readonly #leftMs: () => number;
  /** An attempt with less time would only turn a clear refusal into an unknown outcome. */
  readonly #leastMs: number;
  #timeoutMs: number;
  #token: string | undefined;
  #isInDoubt = false;
  #canRepeat = true;

  constructor(servers: Servers, call: Call<Value>) {
    this.#servers = servers;
    this.#call = call;
    this.#signal = anyOf(call.signal);
    this.#leftMs = countdown(checkedMs('deadlineMs', call.deadlineMs ?? 60_000));
    this.#leastMs = Math.min(this.#leftMs() / 10, 1000);
    this.#timeoutMs = checkedMs('attemptTimeoutMs', call.attemptTimeoutMs ?? 15_000);
  }

  async run(): Promise<Value> {
    const servers = this.#servers;
    const maxAttempts = checkedCount('maxAttempts', this.#call.maxAttempts ?? Infinity);
    let hasRenewed = false;
    let pauses = 0;
    for (let count = 1; ; count++) {
      const url = servers.current;
      const outcome = await this.#attempt(url);
      if ('value' in outcome) return outcome.value;
      const { error, changedNothing } = outcome;
      if (!changedNothing && this.#call.writes) this.#isInDoubt = true;
      if (error.retryable && !STAYS.includes(error.code)) servers.leave(url);
      if (count >= maxAttempts || !(changedNothing || this.#canRepeat)) throw this.#final(error);
      if (error.code === 'UNAUTHENTICATED' && !hasRenewed && (await this.#hasNewToken())) {
        hasRenewed = true;
        continue;
      }
      if (!error.retryable) throw this.#final(error);
      const isUntried = count < servers.urls.length && !error.retryAfterSeconds;
      const waitMs = isUntried ? 0 : pauseMs(pauses++, error.retryAfterSeconds);
      if (waitMs + this.#leastMs >= this.#leftMs()) throw this.#final(error);
      await sleep(waitMs, this.#signal);
      if (this.#leftMs() <= 0) throw this.#final(error);
    }
  }

  async #hasNewToken(): Promise<boolean> {
    if (this.#isInDoubt || !this.#token) return false;
    const late = new AbortController();
    const cancel = after(Math.min(this.#timeoutMs, this.#leftMs()), () => late.abort());
    const fresh = unlessAborted(this.#servers.token(), anyOf(this.#signal, late.signal));
    return (await fresh.catch(() => this.#token).finally(cancel)) !== this.#token;
  }

  async #attempt(url: string): Promise<{ value: Value } | Failure> {
    const timeout = new AbortController();
    const signal = anyOf(this.#signal, timeout.signal);
    const startTimer = (ms: number): (() => void) =>
      after(this.#call.isOpenEnded ? ms : Math.min(ms, this.#leftMs()), () => timeout.abort());
    let cancel = startTimer(this.#timeoutMs);
    let isSent = false;
    const sending = (canRepeat: boolean): void => {
      signal.throwIfAborted();
      [isSent, this.#canRepeat] = [true, canRepeat];
      cancel();
      cancel = startTimer(canRepeat ? this.#timeoutMs : Infinity);
    };
    try {
      // Keys and some ids belong to their caller, so a repeat under another token could run again.
      if (!this.#isInDoubt || !this.#token)
        this.#token = await unlessAborted(this.#servers.token(), signal);
      const attempt = { url, token: this.#token, signal, isInDoubt: this.#isInDoubt, sending };
      return await unlessAborted(this.#call.send(attempt), signal);
    } catch (error) {
      const changedNothing = !isSent;
      if (this.#signal.aborted) return { error: aborted(this.#signal), changedNothing };
      if (error instanceof ClientError) return { error, changedNothing };
      if (!timeout.signal.aborted) throw error;
      this.#timeoutMs *= 2;
      const message = `Ballast did not answer in time at ${url}.`;
      return { error: new ClientError('TIMEOUT', message, { retryable: true }), changedNothing };
    } finally {
      cancel();
    }
  }

  #final(error: ClientError): ClientError {
    if (!this.#isInDoubt) return error;
    return amended(error, { outcomeUnknown: true }, UNKNOWN);
  }
}
