import { setTimeout as sleep } from 'node:timers/promises';
import { ConflictError, type OutboundResult, ValidationError } from '../../../server/index.ts';
import type { ErrorCategory } from '../../error-classification/index.ts';
import type { Call, Consequences } from '../consequences.ts';
import { CarrierCallError, type Failure, RateLimitedError } from '../errors.ts';
import { WINDOW_MS } from '../limiter/plan.ts';
import { isSafe } from '../operations.ts';
import type { Pass, PermitRequest, Permits } from '../permits.ts';
import type { Context } from '../settings.ts';
import { type Outcome, outcomeOf, type Success } from './outcome.ts';
import { wireRequest } from './protocol.ts';

const MAX_REPLY_BYTES = 1024 * 1024;
const FIRST_RETRY_MS = 100;
const PASSING: ErrorCategory[] = ['TIMEOUT', 'NETWORK', 'UPSTREAM_FAULT'];

const LOST_PERMIT: Failure = {
  category: 'RATE_LIMITED',
  message: 'The permit went stale, and there was no other.',
  carrierCode: null,
  durationMs: 0,
  mayHaveArrived: false,
};

export interface Attempt extends Call {
  parameters: Record<string, unknown>;
  /** From 1. */
  number: number;
  timeoutMs: number;
}

export interface AttemptObserver {
  /** The permit is held, and nothing is sent yet. Throwing ends the call unsent. Keep it quick. */
  before?(attempt: Attempt): Promise<void> | void;
  /** Its errors are logged, and change nothing. */
  after?(attempt: Attempt, outcome: Outcome): Promise<void> | void;
}

export type CallRequest = PermitRequest & {
  /** A JSON object. */
  parameters?: unknown;
  /** Joins the chain for this call alone, nearest to the wire. */
  observer?: AttemptObserver;
  /** Asked just before the request is written. If it says no, the attempt fails as not sent. */
  mayLeave?(): boolean;
};

export interface CarrierReply extends Success {
  attempts: number;
  wouldLimit: boolean;
}

function secretsAmong(parameters: Record<string, unknown>): string[] {
  return Object.entries(parameters)
    .filter(
      ([name, value]) => /pass|pwd|secret|token|key|sign/i.test(name) && typeof value === 'string',
    )
    .map(([, value]) => value as string);
}

/** Calls carriers: a permit for each attempt, and a second attempt only where that is safe. */
export class Calls {
  readonly observers: AttemptObserver[] = [];
  readonly #context: Context;
  readonly #permits: Permits;
  readonly #consequences: Consequences;

  constructor(context: Context, permits: Permits, consequences: Consequences) {
    this.#context = context;
    this.#permits = permits;
    this.#consequences = consequences;
  }

  async call(request: CallRequest): Promise<CarrierReply> {
    const { operation, signal } = request;
    const parameters = (request.parameters ?? {}) as Record<string, unknown>;
    if (typeof parameters !== 'object' || Array.isArray(parameters)) {
      throw ValidationError.at('parameters', 'must be a JSON object');
    }
    const carrier = await this.#permits.admit(request);
    if (!carrier.baseUrl) throw new ConflictError(`The carrier ${carrier.code} has no baseUrl.`);
    const maxAttempts = isSafe(carrier, operation) ? this.#context.settings.maxAttempts : 1;
    const timeoutMs = this.#context.settings.timeoutSeconds * 1000;
    let failure: Failure | undefined;
    for (let number = 1; ; number++) {
      const attempt = { carrier, operation, parameters, number, timeoutMs };
      const { outcome, wouldLimit } = await this.#attempt(request, attempt).catch(
        (error: unknown) => {
          // What the carrier did says more than that there was no room to ask it again.
          throw failure && error instanceof RateLimitedError
            ? new CarrierCallError(failure, number - 1)
            : error;
        },
      );
      if ('data' in outcome) return { ...outcome, attempts: number, wouldLimit };
      failure = { ...outcome, mayHaveArrived: outcome.mayHaveArrived || !!failure?.mayHaveArrived };
      const isOver = signal?.aborted || this.#context.stopping.aborted;
      if (number >= maxAttempts || isOver || !PASSING.includes(failure.category)) {
        throw new CarrierCallError(failure, number);
      }
      await sleep(FIRST_RETRY_MS * 2 ** Math.min(number - 1, 4) * (1 + Math.random()));
    }
  }

  async #attempt(
    request: CallRequest,
    attempt: Attempt,
  ): Promise<{ outcome: Outcome; wouldLimit: boolean }> {
    const { timeoutMs } = attempt;
    const chain = request.observer ? [...this.observers, request.observer] : this.observers;
    // Longer than any call can last, in case this instance dies before it can shorten the hold.
    const first = await this.#permits.take({ ...request, strictHoldMs: timeoutMs + 3 * WINDOW_MS });
    try {
      for (const observer of chain) await observer.before?.(attempt);
    } catch (error) {
      this.#permits.giveBack(first);
      throw error;
    }
    const { pass, result, durationMs } = await this.#send(first, attempt, request).catch(
      async (error: unknown) => {
        await this.#tell(chain, attempt, LOST_PERMIT);
        throw error;
      },
    );
    this.#permits.noteAnswer(pass);
    const secrets = secretsAmong(attempt.parameters);
    const outcome = outcomeOf(result, durationMs, (refusal) =>
      this.#consequences.classify(attempt, { ...refusal, secrets }),
    );
    await this.#consequences.follow(attempt, durationMs, 'data' in outcome ? undefined : outcome);
    await this.#tell(chain, attempt, outcome);
    return { outcome, wouldLimit: pass.wouldLimit };
  }

  async #tell(chain: AttemptObserver[], attempt: Attempt, outcome: Outcome): Promise<void> {
    for (const observer of chain.toReversed()) {
      try {
        await observer.after?.(attempt, outcome);
      } catch (error) {
        this.#context.log.error({ err: error }, 'an attempt observer failed');
      }
    }
  }

  /** The permit is judged with the connection open, so a slow handshake cannot make it late. */
  async #send(
    pass: Pass,
    attempt: Attempt,
    request: CallRequest,
  ): Promise<{ pass: Pass; result: OutboundResult; durationMs: number }> {
    const isWanted = (): boolean => request.mayLeave?.() ?? true;
    const started = performance.now();
    const result = await this.#context.outbound.send({
      ...wireRequest(attempt.carrier.baseUrl ?? '', attempt.operation, attempt.parameters),
      timeoutMs: attempt.timeoutMs,
      maxReplyBytes: MAX_REPLY_BYTES,
      mayLeave: () => {
        const leaves = isWanted() && this.#permits.isFresh(pass);
        // Counted in the second that it leaves, however long its answer takes.
        if (leaves) this.#permits.use(pass);
        return leaves;
      },
    });
    if (result.outcome === 'not-sent' && result.reason === 'WITHHELD' && isWanted()) {
      return this.#send(await this.#permits.retake(pass), attempt, request);
    }
    if (result.outcome === 'not-sent') this.#permits.use(pass);
    return { pass, result, durationMs: Math.round(performance.now() - started) };
  }
}
