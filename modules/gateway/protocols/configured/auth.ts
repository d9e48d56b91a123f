import { createHash, createHmac } from 'node:crypto';
import { isObject } from '../json.ts';
import { MASK } from '../protocol.ts';
import type { Auth, RequestTemplate } from './definition.ts';
import { fillText, type Lookup } from './templates.ts';

type Signing = Extract<Auth, { kind: 'HMAC' | 'DIGEST' }>;

/** A request with its placeholders filled, and nothing but its path encoded yet. */
export interface Filled extends Pick<RequestTemplate, 'method' | 'path' | 'form'> {
  query: Record<string, string>;
  headers: Record<string, string>;
  json: unknown;
}

export interface Credential {
  in: 'HEADER' | 'QUERY' | 'BODY';
  name: string;
  value: string;
  /** The part of the value that was made from secrets. */
  derived?: string;
  signedText?: string;
}

/** The body as it is sent. */
export function bodyOf({ form, json }: Filled): string | undefined {
  if (form) return new URLSearchParams(form).toString();
  return json ? JSON.stringify(json) : undefined;
}

/** The query's and the body's parameters, unencoded, in the order of their names' bytes. */
function sorted({ query, form, json }: Filled, { pairWith, joinWith, skipEmpty }: Signing): string {
  return [...Object.entries(query), ...Object.entries(form ?? (isObject(json) ? json : {}))]
    .filter(([, value]) => !skipEmpty || (value !== '' && value !== null))
    .sort(([one], [other]) => Buffer.compare(Buffer.from(one), Buffer.from(other)))
    .map(
      ([name, value]) =>
        name + pairWith + (typeof value === 'string' ? value : JSON.stringify(value)),
    )
    .join(joinWith);
}

function sign(auth: Signing, signedText: string, lookup: Lookup): string {
  const { algorithm, encoding } = auth;
  const hash =
    auth.kind === 'HMAC'
      ? createHmac(algorithm, fillText(auth.key, lookup))
      : createHash(algorithm);
  const digest = hash.update(signedText).digest(encoding === 'BASE64' ? 'base64' : 'hex');
  return encoding === 'UPPER_HEX' ? digest.toUpperCase() : digest;
}

export function credentialOf(
  auth: Auth,
  request: Filled,
  lookup: Lookup,
  isPreview: boolean,
): Credential {
  switch (auth.kind) {
    case 'HEADER':
      return { in: 'HEADER', name: auth.name, value: fillText(auth.value, lookup) };
    case 'TOKEN':
      return { in: auth.in, name: auth.name, value: fillText(auth.value, lookup) };
    case 'BASIC': {
      const pair = `${fillText(auth.user, lookup)}:${fillText(auth.password, lookup)}`;
      const derived = isPreview ? MASK : Buffer.from(pair).toString('base64');
      return { in: 'HEADER', name: 'authorization', value: `Basic ${derived}`, derived };
    }
    case 'HMAC':
    case 'DIGEST': {
      const own = new Map([
        ['sorted', sorted(request, auth)],
        ['sortedQuery', sorted({ ...request, form: undefined, json: undefined }, auth)],
        ['body', bodyOf(request) ?? ''],
        ['method', request.method],
        ['path', request.path],
      ]);
      const signedText = fillText(
        auth.text,
        (name, format) => own.get(name) ?? lookup(name, format),
      );
      const value = isPreview ? MASK : sign(auth, signedText, lookup);
      return { in: auth.in, name: auth.name, value, derived: value, signedText };
    }
  }
}
