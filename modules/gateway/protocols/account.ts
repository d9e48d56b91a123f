import { parse, ValidationError, z } from '../../../server/index.ts';
import { isPlainHttpUrl, type OutboundResponse } from '../../../server/public/http.ts';
import type { Billing } from '../billing-periods.ts';
import { asNumber, withoutSecrets } from './masking.ts';
import {
  type Protocol,
  type ProtocolCall,
  type Reply,
  type TokenGrant,
  type TokenProtocol,
  type WireRequest,
} from './protocol.ts';

const MAX_HEAD_LENGTH = 16 * 1024;
const HEADER_VALUE = /^(?! )[\x20-\x7e]*(?<! )$/;

const granted = z.string('is missing').regex(/^[\x21-\x7e]{1,8192}$/, 'must be printable ASCII');
const grant = z.object({
  token: granted,
  values: z.record(z.string(), granted).optional(),
  expiresInSeconds: z.number().positive().nullable().catch(null),
});

export type CallValues = Omit<ProtocolCall, 'baseUrl' | 'secrets' | keyof Billing>;

/** A reply, or why it is outside the protocol. */
export type Reading<Data = unknown> = Reply<Data> | { problem: string };

/** One kind of request, and the way to read its answer. */
export interface Exchange<Data = unknown> {
  request: WireRequest;
  /** To be masked wherever the reply quotes them. */
  secrets: string[];
  read(answer: OutboundResponse): Reading<Data>;
}

export function isSecretParameter(name: string, value: unknown): value is string {
  return /pass|pwd|secret|token|key|sign/i.test(name) && typeof value === 'string';
}

/** The HTTP client would report these as a failed connection, which is tried again and again. */
function checked(request: WireRequest): WireRequest {
  const { url, headers } = request;
  for (const [name, value] of Object.entries(headers)) {
    if (HEADER_VALUE.test(value)) continue;
    const message = 'must be printable ASCII, with no space at either end';
    throw new ValidationError([{ path: ['headers', name], message }]);
  }
  if (url.length + Object.values(headers).join('').length > MAX_HEAD_LENGTH) {
    throw ValidationError.at('parameters', 'must not make a URL and headers of over 16 KiB');
  }
  if (!isPlainHttpUrl(url)) throw ValidationError.at('url', 'must be an HTTPS URL with no user');
  return request;
}

function reading<Data>(read: () => Reply<Data>): Reading<Data> {
  try {
    return read();
  } catch (error) {
    return { problem: error instanceof Error ? error.message : 'The reply could not be read.' };
  }
}

/** A protocol with one carrier's address and secrets. It trusts no strategy to be careful. */
export class Account {
  readonly protocol: Protocol;
  readonly #own: Pick<ProtocolCall, 'baseUrl' | 'secrets' | keyof Billing>;

  constructor(
    protocol: Protocol,
    baseUrl: string,
    secrets: ReadonlyMap<string, string>,
    billing?: Billing,
  ) {
    this.protocol = protocol;
    this.#own = { baseUrl: baseUrl.replace(/\/$/, ''), secrets, ...billing };
  }

  /** Throws a `ValidationError` for a call that the protocol cannot make. */
  exchange(values: CallValues): Exchange {
    const request = checked(this.protocol.request({ ...values, ...this.#own }));
    const own = this.#secretsOf(request, values);
    const passed = Object.entries(values.parameters).flatMap(([name, value]) =>
      isSecretParameter(name, value) ? [value] : [],
    );
    const read = (answer: OutboundResponse): Reply => {
      const reply = this.protocol.read(answer, values.operation);
      return { ...reply, data: withoutSecrets(reply.data, own) ?? null };
    };
    return { request, secrets: [...own, ...passed], read: (answer) => reading(() => read(answer)) };
  }

  tokenExchange(token: TokenProtocol, values: CallValues): Exchange<TokenGrant | null> {
    const request = checked(token.request({ ...values, ...this.#own }));
    const read = (answer: OutboundResponse): Reply<TokenGrant | null> => {
      const reply = token.read(answer);
      return { ...reply, data: reply.succeeded ? parse(grant, reply.data ?? {}) : null };
    };
    const secrets = this.#secretsOf(request, values);
    return { request, secrets, read: (answer) => reading(() => read(answer)) };
  }

  /**
   * Whether the carrier turned the token away. `CERTAIN`: in a clear refusal, and in the words that
   * the protocol knows for it, so the call did nothing. `LIKELY` is a guess.
   */
  tokenRejection(answer: OutboundResponse, reply: Reading): 'CERTAIN' | 'LIKELY' | undefined {
    const { token } = this.protocol;
    const { status } = answer;
    if (!token || ('succeeded' in reply && reply.succeeded)) return undefined;
    const isRefusal =
      'succeeded' in reply ? status < 500 && status !== 408 : [401, 403].includes(status);
    try {
      if (token.isRejected(answer)) return isRefusal ? 'CERTAIN' : 'LIKELY';
    } catch {
      // A rule that does not fit this reply says nothing about it.
    }
    return status === 401 ? 'LIKELY' : undefined;
  }

  #secretsOf(request: WireRequest, { token, tokenValues = {} }: CallValues): string[] {
    const plain = [
      ...this.#own.secrets.values(),
      token,
      ...Object.values(tokenValues),
      ...(request.secrets ?? []),
    ];
    const asSent = plain.flatMap((one) => {
      const inForm = new URLSearchParams({ '': one }).toString().slice(1);
      return [inForm, inForm.replaceAll('+', '%20'), encodeURIComponent(one.toWellFormed())];
    });
    return [...new Set([...plain, ...asSent, ...plain.flatMap(asNumber)])].filter(
      (one) => one !== '',
    );
  }
}
