import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { BallastClient } from '../../server/client/index.ts';

export interface Answer {
  __typename: string;
  message?: string;
  id: string;
}

function inputTypeOf(field: string): string {
  return `${field.charAt(0).toUpperCase()}${field.slice(1)}Input`;
}

/** The demo's way in: the public API, as any caller has it. Disposing of it ends the traffic. */
export class Api implements AsyncDisposable {
  readonly url: string;
  readonly #client: BallastClient;
  readonly #stopping = new AbortController();
  readonly #planned: (() => Promise<void>)[] = [];
  #loops: Promise<void>[] = [];

  constructor(url: string, token: string) {
    this.url = url;
    this.#client = new BallastClient({ url, token, signal: this.#stopping.signal });
    setMaxListeners(0, this.#stopping.signal);
  }

  async post<Reply>(path: string, body: string, type: string): Promise<Reply> {
    const response = await this.#client.route(path, { body, headers: { 'content-type': type } });
    return (await response.json()) as Reply;
  }

  /** Runs a mutation. A refusal is an answer like any other. */
  async ask<More = unknown>(
    field: string,
    input: object,
    {
      selection = '',
      inputType = inputTypeOf(field),
    }: { selection?: string; inputType?: string } = {},
  ): Promise<Answer & More> {
    const query = `mutation ($input: ${inputType}!) {
      result: ${field}(input: $input) { __typename ... on UserError { message } ${selection} } }`;
    const data = await this.#client
      .mutate<{ result: Answer & More }>(query, { input })
      .catch((cause: Error) => Promise.reject(new Error(`${field}: ${cause.message}`, { cause })));
    if (data.result.__typename === 'ValidationError')
      throw new Error(`${field}: ${data.result.message}`);
    return data.result;
  }

  /** Runs a mutation that must succeed, and gives the id of the `type` that it returns. */
  async make(field: string, input: object, type?: string): Promise<string> {
    const selection = type && `... on ${type} { id }`;
    const { id, message } = await this.ask(field, input, { selection });
    if (message) throw new Error(`${field}: ${message}`);
    return id;
  }

  async configure(settings: Record<string, unknown>): Promise<void> {
    for (const [key, value] of Object.entries(settings))
      await this.make('settingSet', { key, value });
  }

  /** Once traffic has started, runs `step` with a rising number, and a pause after each. */
  repeat(pauseMs: number, step: (turn: number) => Promise<unknown>): void {
    const { signal } = this.#stopping;
    const loop = async (): Promise<void> => {
      for (let turn = 0; !signal.aborted; turn++) {
        await step(turn).catch((error: Error) => {
          if (!signal.aborted) console.error(`A made-up request failed: ${error.message}`);
        });
        await sleep(pauseMs, undefined, { signal }).catch(() => {});
      }
    };
    this.#planned.push(loop);
  }

  startTraffic(): void {
    this.#loops = this.#planned.map((loop) => loop());
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#stopping.abort();
    await Promise.all(this.#loops);
  }
}
