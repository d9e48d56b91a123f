// Pure work on items: JSON that may hold secrets.
import { ConfigSecret, SecretReference } from './secret.ts';

/** Where something is in the file: the section, then keys and indexes. */
export type Path = (string | number)[];

/** One field that differs. A side that lacks it is left out, and a secret reads `(secret)`. */
export interface FieldChange {
  path: string;
  before?: unknown;
  after?: unknown;
}

export function isMapping(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  return [Object.prototype, null].includes(Object.getPrototypeOf(value));
}

export function valueAt(value: unknown, path: readonly PropertyKey[]): unknown {
  return path.reduce<unknown>(
    (parent, key) =>
      typeof parent === 'object' && parent !== null && Object.hasOwn(parent, key)
        ? Reflect.get(parent, key)
        : undefined,
    value,
  );
}

/** A copy, with what `replace` gives in the place of each secret. */
export function mapSecrets(
  value: unknown,
  replace: (secret: ConfigSecret, path: Path) => unknown,
  path: Path = [],
): unknown {
  if (value instanceof ConfigSecret) return replace(value, path);
  if (Array.isArray(value)) return value.map((one, at) => mapSecrets(one, replace, [...path, at]));
  if (!isMapping(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, one]) => [key, mapSecrets(one, replace, [...path, key])]),
  );
}

function keysOf(mapping: Record<string, unknown>): string[] {
  return Object.keys(mapping).filter((key) => mapping[key] !== undefined);
}

/** A secret whose variable is not set passes for any: that is reported as a problem of its own. */
function isSameSecret(secret: ConfigSecret, other: unknown): boolean {
  // Some fields, such as an address, may be written out or be a secret.
  if (typeof other === 'string') return secret instanceof SecretReference || secret.matches(other);
  if (!(other instanceof ConfigSecret)) return false;
  if (secret instanceof SecretReference || other instanceof SecretReference) return true;
  return secret.matches(other.reveal()) || other.matches(secret.reveal());
}

export function isSame(one: unknown, other: unknown): boolean {
  if (one instanceof ConfigSecret) return isSameSecret(one, other);
  if (other instanceof ConfigSecret) return isSameSecret(other, one);
  if (Array.isArray(one) && Array.isArray(other))
    return one.length === other.length && one.every((item, at) => isSame(item, other[at]));
  if (!isMapping(one) || !isMapping(other)) return one === other;
  const keys = keysOf(one);
  return (
    keys.length === keysOf(other).length &&
    keys.every((key) => isSame(one[key], valueAt(other, [key])))
  );
}

/** A copy in which a text is a secret wherever `model` has one, as a field may be either. */
export function hiddenLike(value: unknown, model: unknown): unknown {
  if (model instanceof ConfigSecret)
    return typeof value === 'string' ? new ConfigSecret(value) : value;
  if (Array.isArray(value)) return value.map((one, at) => hiddenLike(one, valueAt(model, [at])));
  if (!isMapping(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, one]) => [key, hiddenLike(one, valueAt(model, [key]))]),
  );
}

/** Only its keys, in their order: a secret and its text are alike here. */
function outlineOf(value: unknown): string {
  return JSON.stringify(value, (_, one: unknown) => (typeof one === 'string' ? '' : one));
}

/** The fields that differ. Under the paths of `keyOrderMatters`, so does another order of keys. */
export function differences(
  before: unknown,
  after: unknown,
  keyOrderMatters: readonly string[] = [],
  path: string[] = [],
): FieldChange[] {
  const name = path.join('.');
  const whole = (): FieldChange[] => [
    { path: name, before: hiddenLike(before, after), after: hiddenLike(after, before) },
  ];
  const hasOrder = keyOrderMatters.some((field) => `${name}.`.startsWith(`${field}.`));
  const isReordered = (): boolean => hasOrder && outlineOf(before) !== outlineOf(after);
  if (!isMapping(before) || !isMapping(after))
    return isSame(before, after) && !isReordered() ? [] : whole();
  const inner = [...new Set([...keysOf(after), ...keysOf(before)])].flatMap((key) =>
    differences(valueAt(before, [key]), valueAt(after, [key]), keyOrderMatters, [...path, key]),
  );
  return inner.length === 0 && isReordered() ? whole() : inner;
}
