// Keeps a carrier's secrets out of the data that it echoes them in.
import { isObject } from './json.ts';
import { MASK } from './protocol.ts';

// A shorter secret would also be found by chance, inside numbers and words.
const SHORTEST_AS_A_PART = 8;
const SHORTEST_AS_A_WHOLE = 4;
/** Ballast reads these itself. They have no name of the carrier's, and may equal a short secret. */
const FACTS = new Set([
  'state',
  'carrierState',
  'atRest',
  'usedBytes',
  'verified',
  'pending',
  'reference',
  'phoneNumber',
]);

type Mask = (text: string) => string;

/** How a secret reads once it was taken for a number, and has lost zeros or digits. */
export function asNumber(secret: string): string[] {
  const text = /^[+-]?\d+(\.\d+)?$/.test(secret) ? String(Number(secret)) : '';
  return text.length >= SHORTEST_AS_A_WHOLE ? [text] : [];
}

/** Names that masking made equal are numbered, so that no value is lost. */
function withDistinctNames(members: [string, unknown][]): Record<string, unknown> {
  const distinct = new Map<string, unknown>();
  let repeats = 1;
  for (const [name, member] of members) {
    let free = name;
    while (distinct.has(free)) free = `${name}${++repeats}`;
    distinct.set(free, member);
  }
  return Object.fromEntries(distinct);
}

function masked(value: unknown, mask: Mask): unknown {
  if (typeof value === 'string') return mask(value);
  if (typeof value === 'number') {
    const text = mask(String(value));
    return text === String(value) ? value : text;
  }
  if (Array.isArray(value)) return value.map((member) => masked(member, mask));
  if (!isObject(value)) return value;
  return withDistinctNames(
    Object.entries(value).map(([name, member]) => [mask(name), masked(member, mask)]),
  );
}

/** A copy with the secrets masked in texts, numbers and field names. */
export function withoutSecrets(data: unknown, secrets: string[]): unknown {
  const whole = new Set(secrets.filter(({ length }) => length >= SHORTEST_AS_A_WHOLE));
  if (whole.size === 0) return data;
  const long = secrets.filter(({ length }) => length >= SHORTEST_AS_A_PART);
  // A longer one may hold a shorter, so goes first.
  long.sort((one, other) => other.length - one.length);
  const maskLong: Mask = (text) => long.reduce((rest, one) => rest.replaceAll(one, MASK), text);
  const mask: Mask = (text) => (whole.has(text) ? MASK : maskLong(text));
  if (!isObject(data)) return masked(data, mask);
  return withDistinctNames(
    Object.entries(data).map(([name, member]) =>
      FACTS.has(name) ? [name, masked(member, maskLong)] : [mask(name), masked(member, mask)],
    ),
  );
}
