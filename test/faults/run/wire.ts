import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, request } from 'undici';
import type { Reply } from '../../support/client.ts';
import type { Answer, Facts } from './history.ts';
import type { Instance } from './instance.ts';
import type { Random } from './random.ts';
import { Tally } from './tally.ts';

const REQUEST_TIMEOUT_MS = 5000;
const PATIENCE_MS = 180_000;
const FIRST_PAUSE_MS = 25;
const LONGEST_PAUSE_MS = 500;
const PASSING_CODES = new Set(['UNAVAILABLE', 'OVERLOADED', 'IN_PROGRESS', 'RATE_LIMITED']);

/** Stands for the top-level error of that code, which is as final as an answer. */
export const OUTCOME_UNKNOWN = { __typename: 'OutcomeUnknownError' } as const;

export interface Message {
  /** Its one root field is named `result`. */
  body: string;
  idempotencyKey?: string;
}

export interface Delivery {
  answer: Answer;
  /** An earlier send got no response, so an instance may still be working on it. */
  hasStray: boolean;
}

/** Sends a request to one instance or the other until it has an answer, as callers are told to. */
export class Wire {
  readonly retries = new Tally();
  /** Responses that no fault excuses. */
  readonly surprises: string[] = [];
  requests = 0;
  readonly #agent = new Agent();
  readonly #instances: Instance[];
  readonly #token: string;
  readonly #random: Random;

  constructor(instances: Instance[], token: string, random: Random) {
    this.#instances = instances;
    this.#token = token;
    this.#random = random;
  }

  chooseInstance() {
    const healthy = this.#instances.filter(({ isHealthy }) => isHealthy);
    return this.#random.pick(healthy.length > 0 ? healthy : this.#instances);
  }

  async deliver(message: Message): Promise<Delivery> {
    const deadline = performance.now() + PATIENCE_MS;
    let hasStray = false;
    for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
      const askedAt = Date.now();
      const response = await this.#send(this.chooseInstance(), message);
      let cause: string;
      if (typeof response === 'string') {
        cause = response;
        hasStray ||= cause !== 'connection refused';
      } else {
        const { reply, isStoredResponse } = response;
        cause = String(reply.errors?.[0]?.extensions.code);
        const result = cause === 'OUTCOME_UNKNOWN' ? OUTCOME_UNKNOWN : reply.data?.result;
        if (result) {
          const times = { askedAt, answeredAt: Date.now() };
          return { answer: { results: [result].flat(), isStoredResponse, ...times }, hasStray };
        }
        const problem = `${JSON.stringify(reply)} for ${message.body}`;
        if (cause === 'INTERNAL') this.surprises.push(problem);
        else if (!PASSING_CODES.has(cause)) throw new Error(problem);
      }
      if (performance.now() > deadline) throw new Error(`Still ${cause} for ${message.body}`);
      this.retries.add(cause);
      await sleep(pauseMs * (1 + this.#random.next()));
    }
  }

  /** Gives the response, or why there is none. */
  async #send(instance: Instance, { body, idempotencyKey }: Message) {
    const signal = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
    this.requests++;
    instance.inFlight++;
    try {
      const response = await request(`${instance.admin.url}/graphql`, {
        method: 'POST',
        headers: {
          'content-type': 'application/json',
          authorization: `Bearer ${this.#token}`,
          'idempotency-key': idempotencyKey,
        },
        body,
        signal,
        dispatcher: this.#agent,
      });
      return {
        reply: (await response.body.json()) as Reply<{ result: Facts | Facts[] }>,
        isStoredResponse: response.headers['idempotent-replayed'] === 'true',
      };
    } catch (error) {
      if (error instanceof SyntaxError) this.surprises.push(`No JSON for ${body}`);
      instance.suspect();
      if (signal.aborted) return 'timeout';
      const isRefused = (error as NodeJS.ErrnoException).code === 'ECONNREFUSED';
      return isRefused ? 'connection refused' : 'connection broken';
    } finally {
      instance.inFlight--;
    }
  }

  [Symbol.asyncDispose]() {
    return this.#agent.destroy();
  }
}
