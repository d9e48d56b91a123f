import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, request } from 'undici';
import type { Reply } from '../client.ts';
import type { Instance } from './instance.ts';
import type { Random } from './random.ts';
import { Tally } from './tally.ts';

const REQUEST_TIMEOUT_MS = 5000;
const PATIENCE_MS = 180_000;
const FIRST_PAUSE_MS = 25;
const LONGEST_PAUSE_MS = 500;
const LONGEST_QUOTE = 2000;
export const PASSING_CODES = new Set(['UNAVAILABLE', 'OVERLOADED', 'IN_PROGRESS', 'RATE_LIMITED']);

export interface Message {
  body?: string | Buffer;
  idempotencyKey?: string;
  /** Default: /graphql. */
  path?: string;
  /** Default: POST. */
  method?: string;
  /** In lower case. They replace the wire's own, such as its token. */
  headers?: Record<string, string>;
  /** For each send. Default: 5 s. */
  timeoutMs?: number;
  /** Names a further cause to send it again. `INTERNAL` also counts as a surprise. */
  causeToRetry?(response: Response): string | undefined;
}

export interface Response {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  text: string;
  /** Parsed if it is JSON, else its text. */
  body: unknown;
  /** It came with `Idempotent-Replayed`. */
  isStoredResponse: boolean;
}

/** The first response that a caller must not repeat. */
export interface Received extends Response {
  /** Of its first top-level error, or of a route's refusal. */
  code: string | undefined;
  /** When the send that got it left, and when it came. */
  askedAt: number;
  answeredAt: number;
  /** An earlier send got no response, so an instance may still be working on it. */
  hasStray: boolean;
}

/** The wire has given a request up. */
export class NoAnswer extends Error {}

export function describeMessage({ path = '', body = '' }: Message): string {
  return `${path} ${body.toString().slice(0, LONGEST_QUOTE)}`.trim();
}

function codeOf({ status, body }: Response): string | undefined {
  const { errors, code } = (body ?? {}) as Reply & { code?: unknown };
  const found = errors?.[0]?.extensions?.code ?? (status >= 400 ? code : undefined);
  return typeof found === 'string' ? found : undefined;
}

/** Sends a request to one instance or the other until it has an answer, as callers are told to. */
export class Wire<One extends Instance = Instance> {
  readonly retries = new Tally();
  /** Responses that no fault excuses. */
  readonly surprises: string[] = [];
  requests = 0;
  readonly #agent = new Agent();
  readonly #instances: One[];
  readonly #token: string;
  readonly #random: Random;
  readonly #timeoutMs: (earlierTimeouts: number) => number;

  constructor(
    instances: One[],
    token: string,
    random: Random,
    timeoutMs: (earlierTimeouts: number) => number = () => REQUEST_TIMEOUT_MS,
  ) {
    this.#instances = instances;
    this.#token = token;
    this.#random = random;
    this.#timeoutMs = timeoutMs;
  }

  chooseInstance(): One {
    const healthy = this.#instances.filter(({ isHealthy }) => isHealthy);
    return this.#random.pick(healthy.length > 0 ? healthy : this.#instances);
  }

  async send(message: Message): Promise<Received> {
    const deadline = performance.now() + PATIENCE_MS;
    const what = describeMessage(message);
    let hasStray = false;
    let timeouts = 0;
    for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
      if (this.#agent.destroyed) throw new NoAnswer('The run is over.');
      const askedAt = Date.now();
      const response = await this.#attempt(this.chooseInstance(), message, timeouts);
      let cause: string;
      if (typeof response === 'string') {
        cause = response;
        if (cause === 'timeout') timeouts++;
        hasStray ||= cause !== 'connection refused';
      } else {
        const code = codeOf(response);
        const isPassing = code === 'INTERNAL' || PASSING_CODES.has(String(code));
        const found = message.causeToRetry?.(response) ?? (isPassing ? code : undefined);
        if (!found) return { ...response, code, askedAt, answeredAt: Date.now(), hasStray };
        if (found === 'INTERNAL') this.surprises.push(`${response.text} for ${what}`);
        cause = found;
      }
      if (performance.now() > deadline) throw new NoAnswer(`Still ${cause} for ${what}`);
      this.retries.add(cause);
      await sleep(pauseMs * (1 + this.#random.next()));
    }
  }

  /** Gives the response, or why there is none. */
  async #attempt(
    instance: Instance,
    message: Message,
    timeouts: number,
  ): Promise<Response | string> {
    const { body, idempotencyKey, path = '/graphql', method = 'POST' } = message;
    const signal = AbortSignal.timeout(message.timeoutMs ?? this.#timeoutMs(timeouts));
    this.requests++;
    instance.inFlight++;
    try {
      const response = await request(instance.url + path, {
        method,
        headers: {
          'content-type': 'application/json',
          authorization: `Bearer ${this.#token}`,
          'idempotency-key': idempotencyKey,
          ...message.headers,
        },
        body,
        signal,
        dispatcher: this.#agent,
      });
      const isJson = /[/+]json\b/.test(String(response.headers['content-type']));
      const text = await response.body.text();
      return {
        status: response.statusCode,
        headers: response.headers,
        text,
        body: isJson ? JSON.parse(text) : text,
        isStoredResponse: response.headers['idempotent-replayed'] === 'true',
      };
    } catch (error) {
      if (error instanceof SyntaxError)
        this.surprises.push(`No JSON for ${describeMessage(message)}`);
      instance.suspect();
      if (signal.aborted) return 'timeout';
      const isRefused = (error as NodeJS.ErrnoException).code === 'ECONNREFUSED';
      return isRefused ? 'connection refused' : 'connection broken';
    } finally {
      instance.inFlight--;
    }
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#agent.destroy();
  }
}
