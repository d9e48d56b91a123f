import { ClientError } from './errors.ts';
import type { ClientOptions } from './options.ts';

function baseOf(url: string): string {
  if (!/^https?:\/\/[^\s/?#@]+(\/[^\s?#]*)?$/i.test(url) || !URL.canParse(url)) {
    throw new TypeError('Each url must look like http://127.0.0.1:4000, with or without a path.');
  }
  return new URL(url).href.replace(/(\/graphql)?\/*$/, '');
}

function checkedToken(token: unknown): string {
  // fetch would quote a bad one in its error.
  if (typeof token === 'string' && /^[!-~]+$/.test(token.trim())) return token.trim();
  throw new ClientError('UNAUTHENTICATED', 'The token must be one word of printable ASCII.');
}

/** The URLs and the token. Requests stay with one URL until it fails. */
export class Servers {
  readonly urls: readonly string[];
  readonly #token: ClientOptions['token'];
  #index = 0;

  constructor({ url, token }: ClientOptions) {
    this.urls = [...new Set([url].flat().map(baseOf))];
    if (this.urls.length === 0) throw new TypeError('Give at least one url.');
    this.#token = token;
  }

  get current(): string {
    return this.urls[this.#index] as string;
  }

  /** Many requests may find one URL dead at once: only the first moves on. */
  leave(url: string): void {
    if (url === this.current) this.#index = (this.#index + 1) % this.urls.length;
  }

  async token(): Promise<string> {
    let token = this.#token;
    try {
      if (typeof token === 'function') token = await token();
    } catch (cause) {
      const details = { retryable: true, cause };
      throw new ClientError('TOKEN_UNAVAILABLE', 'The function for the token failed.', details);
    }
    return checkedToken(token);
  }
}
