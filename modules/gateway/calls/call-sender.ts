import { ValidationError } from '../../../server/index.ts';
import { type OutboundResult } from '../../../server/public/http.ts';
import type { Carrier } from '../entities.ts';
import type { Failure } from '../errors.ts';
import { WINDOW_MS } from '../limiter/plan.ts';
import type { HeldPermit, PermitRequest, Permits } from '../permits.ts';
import type { CallValues, Exchange } from '../protocols/account.ts';
import type { Context } from '../settings.ts';
import { MAX_REPLY_BYTES, type Returned, unsent } from './outcome.ts';
import { RequestNumbers } from './request-numbers.ts';

/** A request that has its permit. Send it, or give the pass back. */
export interface Ready<Data = unknown> {
  pass: HeldPermit;
  exchange: Exchange<Data>;
  timeoutMs: number;
}

type Stamp = Pick<CallValues, 'now' | 'requestNumber' | 'isPreview'>;

/** Sends one request under one permit. */
export class CallSender {
  readonly #context: Context;
  readonly #permits: Permits;
  readonly #numbers: RequestNumbers;

  constructor(context: Context, permits: Permits) {
    this.#context = context;
    this.#permits = permits;
    this.#numbers = new RequestNumbers(context);
  }

  /** Throws `RateLimitedError`. The request is made after the wait, so that its time is right. */
  async prepare<Data>(
    request: PermitRequest,
    { carrier, timeoutMs }: { carrier: Carrier; timeoutMs: number },
    make: (stamp: Stamp) => Exchange<Data>,
  ): Promise<Ready<Data> | Failure> {
    const requestNumber = carrier.protocol ? await this.#numbers.next() : '';
    // Longer than any call can last, in case this instance dies before it can shorten the hold.
    const pass = await this.#permits.take({ ...request, strictHoldMs: timeoutMs + 3 * WINDOW_MS });
    try {
      const now = new Date(this.#context.clock.now());
      return { pass, timeoutMs, exchange: make({ now, requestNumber, isPreview: false }) };
    } catch (error) {
      this.#permits.giveBack(pass);
      if (error instanceof ValidationError) return unsent('BAD_REQUEST', error.message);
      // Its words may quote a secret. The preview, which has none, can show them.
      const message = "The carrier's protocol failed to make the request: preview it to see why.";
      return unsent('ACCOUNT_CONFIGURATION', message);
    }
  }

  /** Throws `RateLimitedError` if the permit goes stale and there is no other. */
  async send<Data>(
    ready: Ready<Data>,
    isWanted: () => boolean,
  ): Promise<Returned<Data> & { pass: HeldPermit }> {
    const { pass, exchange } = ready;
    const started = performance.now();
    const result = await this.#write(ready, isWanted);
    if (result.outcome === 'not-sent' && result.reason === 'WITHHELD' && isWanted()) {
      return this.send({ ...ready, pass: await this.#permits.retake(pass) }, isWanted);
    }
    if (result.outcome === 'not-sent') this.#permits.use(pass);
    const durationMs = Math.round(performance.now() - started);
    this.#permits.noteAnswer(pass);
    if (result.outcome === 'not-sent') await pass.charge?.refund();
    if (result.outcome !== 'answered') return { pass, result, durationMs };
    return { pass, result, durationMs, reading: exchange.read(result) };
  }

  /** The permit is judged with the connection open, so a slow handshake cannot make it late. */
  #write({ pass, exchange, timeoutMs }: Ready, isWanted: () => boolean): Promise<OutboundResult> {
    const { method, url, headers, body, replyCharset } = exchange.request;
    return this.#context.outbound.send({
      method,
      url,
      headers,
      body,
      replyCharset,
      timeoutMs,
      maxReplyBytes: MAX_REPLY_BYTES,
      mayLeave: () => {
        const leaves = isWanted() && this.#permits.isFresh(pass);
        // Counted in the second that it leaves, however long its answer takes.
        if (leaves) this.#permits.use(pass);
        return leaves;
      },
    });
  }
}
