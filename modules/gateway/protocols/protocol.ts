import type { Strategy } from '../../../server/index.ts';
import type { OutboundResponse } from '../../../server/public/http.ts';
import type { ErrorCategory } from '../../error-classification/index.ts';

export const MASK = '***';

/** All that a request may be made from. */
export interface ProtocolCall {
  /** Without a final slash. */
  baseUrl: string;
  operation: string;
  parameters: Record<string, unknown>;
  secrets: ReadonlyMap<string, string>;
  /** Empty in the token's own request, and where the protocol has no token. */
  token: string;
  /** What else the sign-in gave, by name. */
  tokenValues?: Record<string, string>;
  /** The carrier's IANA time zone. The gateway always gives it. */
  timeZone?: string;
  /** The day of the month on which the carrier's billing period starts. The gateway always gives it. */
  billingDay?: number;
  /** The database's time. */
  now: Date;
  /** 16 digits that no other request has had, on any instance. */
  requestNumber: string;
  /** Nothing will be sent, and each secret and the token is `***`. */
  isPreview: boolean;
}

/** The HTTP request that a `Protocol` makes of a call. */
export interface WireRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  body?: string;
  /** The charset of the reply, for a carrier that declares none or a wrong one. */
  replyCharset?: string;
  /** What was signed, for the preview. */
  signedText?: string;
  /** What was made from secrets, such as a signature: masked wherever a reply quotes it. */
  secrets?: string[];
}

/** What a `Protocol` reads from a carrier's response. */
export interface Reply<Data = unknown> {
  /** False says that the carrier refused, and did nothing. */
  succeeded: boolean;
  code: string | null;
  message: string;
  /** What a refusal counts as, unless a rule matches or an HTTP 401, 408, 429 or 5xx overrules it. */
  category?: ErrorCategory;
  /**
   * For built-in operations: `{ state, carrierState, atRest }`, `{ usedBytes }`, `{ verified }`,
   * `{ reference, phoneNumber }` or `{ pending }`. `atRest: true` says of a card that is neither
   * active nor stopped that no change is under way.
   */
  data: Data;
  /** What could not be read, for the preview. */
  notes?: string[];
}

/** A token that a carrier has issued. */
export interface TokenGrant {
  token: string;
  /** More values that calls need, by name. Each is encrypted and masked as the token is. */
  values?: Record<string, string>;
  /** Null: it is used until the carrier rejects it. */
  expiresInSeconds: number | null;
}

/**
 * How to fetch a carrier's token. The gateway does so under the carrier's limit, and shares it
 * among instances.
 */
export interface TokenProtocol {
  /** The names of its grants' `values`, for the preview. */
  valueNames?: string[];
  request(call: ProtocolCall): WireRequest;
  /** `data` is null in a refusal. */
  read(answer: OutboundResponse): Reply<TokenGrant | null>;
  /** True only if the carrier did nothing, because of the token: even a switch is then sent again. */
  isRejected(answer: OutboundResponse): boolean;
}

/** How one account is spoken to. It makes no call itself. */
export interface Protocol {
  /** Its operations, for forms to offer. */
  operations?: string[];
  /** What the carrier's words for a card's state mean, for reading its lists. Null is neither. */
  states?: Record<string, 'ACTIVE' | 'STOPPED' | 'CHANGING' | null>;
  /**
   * Every address, besides the `baseUrl`, that it sends to. Without this list any definition might
   * name another host, so each change of it needs the carrier's secrets again.
   */
  otherUrls?: string[];
  /** Throws a `ValidationError` for a call that it cannot put into a request. */
  request(call: ProtocolCall): WireRequest;
  /** Throws for a reply outside the protocol, which leaves open what the carrier did. */
  read(answer: OutboundResponse, operation: string): Reply;
  /** Whether LOOK_UP_CARD would give a value that this call needs and lacks. */
  needsLookUp?(operation: string, parameters: Record<string, unknown>): boolean;
  token?: TokenProtocol;
}

/** A carrier protocol in code. Register it with `deps.gateway.protocols`. */
export interface ProtocolStrategy extends Strategy {
  description: string;
  /** Throws a `ValidationError`, with paths inside the definition, for one that it cannot use. */
  open(definition: unknown, secretNames: readonly string[]): Protocol;
}
