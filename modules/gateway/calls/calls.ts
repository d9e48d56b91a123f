import { setTimeout as sleep } from 'node:timers/promises';
import { ValidationError } from '../../../server/index.ts';
import type { Call, CallResultHandler } from '../call-result-handler.ts';
import type { Circuits } from '../circuit/circuits.ts';
import { CarrierCallError, type Failure, RateLimitedError } from '../errors.ts';
import { isSafe } from '../operations.ts';
import { heldError, type PermitRequest, type Permits, wouldLimitOf } from '../permits.ts';
import type { Account } from '../protocols/account.ts';
import { isObject } from '../protocols/json.ts';
import type { Protocols } from '../protocols/protocols.ts';
import type { Context } from '../settings.ts';
import type { Token } from '../tokens/store.ts';
import type { Tokens } from '../tokens/tokens.ts';
import type { CallSender, Ready } from './call-sender.ts';
import { type Outcome, outcomeOf, PASSING, type Success, unsent } from './outcome.ts';

const FIRST_RETRY_MS = 100;
const LOST_PERMIT = unsent('RATE_LIMITED', 'The limiter gave no further permit.');

/** One try of a call to a carrier, as an `AttemptObserver` sees it. */
export interface CallAttempt extends Call {
  parameters: Record<string, unknown>;
  /** From 1. */
  number: number;
  timeoutMs: number;
}

/** Hooks that run before and after each attempt. */
export interface AttemptObserver {
  /**
   * Nothing is sent yet, and the permit is held, unless the attempt is about to fail for want of a
   * token or a parameter. Throwing ends the call unsent. Keep it quick.
   */
  before?(attempt: CallAttempt): Promise<void> | void;
  /** Its errors are logged, and change nothing. */
  after?(attempt: CallAttempt, outcome: Outcome): Promise<void> | void;
}

/** What `deps.gateway.call` takes. */
export type CallRequest = PermitRequest & {
  /** A JSON object. */
  parameters?: unknown;
  /** Joins the chain for this call alone, nearest to the wire. */
  observer?: AttemptObserver;
  /** Asked just before the request is written. If it says no, the attempt fails as not sent. */
  mayLeave?(): boolean;
};

/** The result of a call that succeeded. */
export interface CarrierReply extends Success {
  attempts: number;
  wouldLimit: boolean;
}

interface Parts {
  permits: Permits;
  circuits: Circuits;
  resultHandler: CallResultHandler;
  protocols: Protocols;
  tokens: Tokens;
  sender: CallSender;
}

/** What lasts from one attempt of a call to the next. */
interface Progress {
  request: CallRequest;
  account: Account;
  /** A call gives up its token only once. */
  hasDroppedToken: boolean;
  /** Requests that were sent again with a new token, each within its attempt. */
  resends: number;
}

type Prepared = (Ready & { token?: Token }) | Failure;
type Ended = { outcome: Outcome; wouldLimit: boolean };

/** Calls carriers: a permit for each request, and a second request only where that is safe. */
export class Calls {
  readonly observers: AttemptObserver[] = [];
  readonly #context: Context;
  readonly #parts: Parts;

  constructor(context: Context, parts: Parts) {
    this.#context = context;
    this.#parts = parts;
  }

  async call(asked: CallRequest): Promise<CarrierReply> {
    const { permits, circuits } = this.#parts;
    const { operation, signal } = asked;
    const parameters = asked.parameters ?? {};
    if (!isObject(parameters)) throw ValidationError.at('parameters', 'must be a JSON object');
    const carrier = await permits.admit(asked);
    this.#context.outbound.assertNotPaused();
    const account = this.#parts.protocols.accountOf(carrier);
    const request = circuits.mayBeProbe(asked) ? await circuits.asProbe(asked) : asked;
    // Asked here too, so that a held call neither signs in nor meets a refused sign-in.
    const hold = permits.holdOf(request);
    if (hold) throw heldError(hold);
    const progress = { request, account, hasDroppedToken: false, resends: 0 };
    const mayRetry = isSafe(carrier, operation) && !request.isProbe;
    const maxAttempts = mayRetry ? this.#context.settings.maxAttempts : 1;
    const timeoutMs = this.#context.settings.timeoutSeconds * 1000;
    let failure: Failure | undefined;
    for (let number = 1; ; number++) {
      const attempt = { carrier, operation, parameters, number, timeoutMs };
      const { outcome, wouldLimit } = await this.#attempt(progress, attempt).catch(
        (error: unknown) => {
          // What the carrier did says more than that there was no room to ask it again.
          throw failure && error instanceof RateLimitedError
            ? new CarrierCallError(failure, number - 1 + progress.resends)
            : error;
        },
      );
      const attempts = number + progress.resends;
      if ('data' in outcome) return { ...outcome, attempts, wouldLimit };
      failure = { ...outcome, mayHaveArrived: outcome.mayHaveArrived || !!failure?.mayHaveArrived };
      // A wait that the carrier asked for is the caller's to spend.
      const isOver = failure.retryAfterMs || signal?.aborted || this.#context.stopping.aborted;
      if (number >= maxAttempts || isOver || !PASSING.includes(failure.category)) {
        throw new CarrierCallError(failure, attempts);
      }
      await sleep(FIRST_RETRY_MS * 2 ** Math.min(number - 1, 4) * (1 + Math.random()));
    }
  }

  /** Observers also see an attempt that cannot be sent, so that their records say why. */
  async #attempt(progress: Progress, attempt: CallAttempt): Promise<Ended> {
    const { observer: own } = progress.request;
    const chain = own ? [...this.observers, own] : this.observers;
    const prepared = await this.#prepare(progress, attempt);
    try {
      for (const observer of chain) await observer.before?.(attempt);
    } catch (error) {
      if ('pass' in prepared) this.#parts.permits.giveBack(prepared.pass);
      throw error;
    }
    const ended = await this.#send(progress, attempt, prepared).catch(async (error: unknown) => {
      await this.#tell(chain, attempt, LOST_PERMIT);
      throw error;
    });
    await this.#tell(chain, attempt, ended.outcome);
    return ended;
  }

  async #prepare({ request, account }: Progress, attempt: CallAttempt): Promise<Prepared> {
    const { carrier, operation, parameters, timeoutMs } = attempt;
    const { tokens, sender } = this.#parts;
    const protocol = account.protocol.token;
    const token =
      protocol && (await tokens.get({ request, carrier, account, protocol, timeoutMs }));
    if (token && 'category' in token) return token;
    const ready = await sender.prepare(request, attempt, (stamp) =>
      account.exchange({
        ...stamp,
        operation,
        parameters,
        token: token?.value ?? '',
        tokenValues: token?.values,
      }),
    );
    return 'pass' in ready ? { ...ready, token } : ready;
  }

  async #send(progress: Progress, attempt: CallAttempt, prepared: Prepared): Promise<Ended> {
    if (!('pass' in prepared)) return { outcome: prepared, wouldLimit: false };
    const { resultHandler, tokens, sender } = this.#parts;
    const { request, account } = progress;
    const returned = await sender.send(prepared, () => request.mayLeave?.() ?? true);
    const { result, reading, durationMs } = returned;
    const rejection = reading && account.tokenRejection(result, reading);
    if (rejection && prepared.token && !progress.hasDroppedToken) {
      progress.hasDroppedToken = true;
      await tokens.drop(prepared.token);
      // A switch goes again only on the carrier's word that it did nothing.
      if (rejection === 'CERTAIN' || isSafe(attempt.carrier, attempt.operation)) {
        resultHandler.countRejectedToken(attempt, durationMs);
        const again = await this.#prepare(progress, attempt);
        if ('pass' in again) progress.resends++;
        return this.#send(progress, attempt, again);
      }
    }
    const { secrets } = prepared.exchange;
    const outcome = outcomeOf(
      returned,
      (refusal) => resultHandler.classify(attempt, { ...refusal, secrets }),
      rejection === 'CERTAIN' ? 'ACCOUNT_CONFIGURATION' : undefined,
    );
    const ended = { ...attempt, isProbe: request.isProbe };
    await resultHandler.record(ended, durationMs, 'data' in outcome ? undefined : outcome);
    return { outcome, wouldLimit: wouldLimitOf(returned.pass) };
  }

  async #tell(chain: AttemptObserver[], attempt: CallAttempt, outcome: Outcome): Promise<void> {
    for (const observer of chain.toReversed()) {
      try {
        await observer.after?.(attempt, outcome);
      } catch (error) {
        this.#context.log.error({ err: error }, 'an attempt observer failed');
      }
    }
  }
}
