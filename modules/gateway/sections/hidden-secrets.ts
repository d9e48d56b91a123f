// A carrier's address and definition are meant to hold no secret, but nothing stops a token in a path
// or a key in a header. What looks like one is treated as a secret, so that it stays out of git.
import { ConfigSecret, configSecret, ValidationError } from '../../../server/index.ts';
import { configured } from '../protocols/configured/strategy.ts';
import { isObject } from '../protocols/json.ts';

const PLAIN_SEGMENT = /^(|[a-z]{1,12}([-_.][a-z]{1,12}){0,2}|v?\d{1,2}(\.\d{1,2}){0,2})$/;
const SECRET_NAME = /pass|pwd|secret|token|key|sign|auth|cookie|credential/i;
// Such as `sign_type`, which says how a secret is used.
const ABOUT_A_SECRET = /(type|method|version|algorithm|format)$/i;
// A number under a name such as `tokenTimeoutSeconds` is a measure.
const MEASURE = /(seconds|minutes|hours|days|timeout|ttl|length)$/i;
const SENT_AS_WRITTEN = ['headers', 'query', 'form', 'json'];

/** The address as a secret, unless its path has only short words and version numbers. */
export function hideUrl(text: string): string | ConfigSecret {
  const url = URL.parse(text);
  const isPlain =
    url &&
    !/[?#@]/.test(text) &&
    url.pathname.split('/').every((segment) => PLAIN_SEGMENT.test(segment));
  return isPlain ? text : new ConfigSecret(text);
}

/** A variable holds text, so a secret that is sent as a number is `{ number: { env: NAME } }`. */
function secretNumberIn(value: unknown): unknown {
  return isObject(value) && Object.keys(value).length === 1 ? value.number : undefined;
}

function numberOf(secret: ConfigSecret): number {
  const number = Number(secret.reveal());
  if (Number.isFinite(number) && String(number) === secret.reveal()) return number;
  const message = 'has a { number: { env: NAME } } whose variable must hold a plain number';
  throw ValidationError.at('protocol.definition', message);
}

function hideMember(name: string, value: unknown, isSent: boolean): unknown {
  const isUrl = !isSent && name === 'baseUrl';
  const isNamedSecret = isSent && SECRET_NAME.test(name) && !ABOUT_A_SECRET.test(name);
  if (!isUrl && !isNamedSecret) return undefined;
  if (isNamedSecret && !MEASURE.test(name)) {
    if (typeof value === 'number') return { number: new ConfigSecret(String(value)) };
    const number = configSecret.safeParse(secretNumberIn(value)).data;
    if (number) return { number };
  }
  if (typeof value !== 'string') return configSecret.safeParse(value).data;
  if (isUrl) return hideUrl(value);
  return value === '' || value.includes('{{') ? value : new ConfigSecret(value);
}

function hideWithin(value: unknown, isSent: boolean): unknown {
  if (value instanceof ConfigSecret) return value;
  if (Array.isArray(value)) return value.map((one) => hideWithin(one, isSent));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, member]) => [
      name,
      hideMember(name, member, isSent || (value.kind === 'BASIC' && name === 'password')) ??
        hideWithin(member, isSent || SENT_AS_WRITTEN.includes(name)),
    ]),
  );
}

/**
 * A definition with such texts as secrets. Only in their places is `{ env: NAME }` a reference, as a
 * body may well have a field `env`.
 */
export function hideInDefinition(definition: unknown, strategy: string): unknown {
  // Nobody knows which parts of another strategy's definition are sent.
  return hideWithin(definition, strategy !== configured.mark);
}

/** A copy with each secret's text in its place. */
export function revealed(value: unknown): unknown {
  if (value instanceof ConfigSecret) return value.reveal();
  const number = secretNumberIn(value);
  if (number instanceof ConfigSecret) return numberOf(number);
  if (Array.isArray(value)) return value.map(revealed);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, one]) => [name, revealed(one)]));
}
