import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';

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
  readonly #token: string;
  readonly #stopping = new AbortController();
  readonly #loops: Promise<void>[] = [];

  constructor(url: string, token: string) {
    this.url = url;
    this.#token = token;
    setMaxListeners(0, this.#stopping.signal);
  }

  async post<Reply>(path: string, body: string, type: string): Promise<Reply> {
    const headers = { authorization: `Bearer ${this.#token}`, 'content-type': type };
    const { signal } = this.#stopping;
    signal.throwIfAborted();
    const response = await fetch(this.url + path, { method: 'POST', headers, body });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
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
    const { data, errors } = await this.post<{
      data: { result: Answer & More };
      errors?: { message: string }[];
    }>('/graphql', JSON.stringify({ query, variables: { input } }), 'application/json');
    if (errors) throw new Error(`${field}: ${errors[0]?.message}`);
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

  /** Runs `step` with a rising number, and a pause after each. */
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
    this.#loops.push(loop());
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#stopping.abort();
    await Promise.all(this.#loops);
  }
}
