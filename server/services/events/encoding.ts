import { deserialize, serialize } from 'node:v8';
import { deflateRawSync, inflateRawSync } from 'node:zlib';

// No JSON text begins like these.
const CLONED = 'v8:';
const BATCH = 'batch:';
const LIST = `${BATCH}json:`;
const EVENTS_PER_BATCH = 40;
const BATCH_COMPRESSION = 6;
// So few stay well under the 2 KB from which PostgreSQL compresses a row.
const MAX_LISTED_EVENTS = 10;
const MAX_LISTED_CHARACTERS = 1500;
const MAX_JSON_DEPTH = 32;

/** `Data`, if `structuredClone` can copy it. A method, which would be lost, is a type error. */
export type Cloneable<Data> = Data extends
  | string
  | number
  | boolean
  | Date
  | RegExp
  | ArrayBufferView
  ? Data
  : Data extends (...args: never[]) => unknown
    ? never
    : Data extends ReadonlyMap<infer Key, infer Value>
      ? ReadonlyMap<Cloneable<Key>, Cloneable<Value>>
      : Data extends ReadonlySet<infer Value>
        ? ReadonlySet<Cloneable<Value>>
        : Data extends readonly (infer Item)[]
          ? readonly Cloneable<Item>[]
          : Data extends object
            ? { [Name in keyof Data]: Name extends symbol ? Data[Name] : Cloneable<Data[Name]> }
            : Data;

function survivesJson(value: unknown, depth = 0): boolean {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return true;
  if (typeof value !== 'object') return Number.isFinite(value);
  if (depth > MAX_JSON_DEPTH) return false;
  if (Array.isArray(value)) return value.every((item) => survivesJson(item, depth + 1));
  return (
    Object.getPrototypeOf(value) === Object.prototype &&
    Object.values(value).every((item) => item === undefined || survivesJson(item, depth + 1))
  );
}

/** JSON where that loses nothing, as it is quicker and people can read it. */
export function encodeData(data: unknown): string {
  return survivesJson(data) ? JSON.stringify(data) : CLONED + serialize(data).toString('base64');
}

export function decodeData(text: string): unknown {
  if (!text.startsWith(CLONED)) return JSON.parse(text);
  return deserialize(Buffer.from(text.slice(CLONED.length), 'base64'));
}

/** A long one is deflated, as PostgreSQL would take longer to compress it, and store it in pieces. */
function encodeBatch(batch: unknown[]): string {
  const json = batch.length <= MAX_LISTED_EVENTS && survivesJson(batch) && JSON.stringify(batch);
  if (json && json.length <= MAX_LISTED_CHARACTERS) return LIST + json;
  return BATCH + deflateRawSync(serialize(batch), { level: 1 }).toString('base64');
}

/** Rows that each hold several events of one tenant, in their order. */
export function encodeBatches(
  events: { tenantId: string | null; data: unknown }[],
): { tenantId: string | null; data: string }[] {
  const rows = [];
  for (const [tenantId, own] of Map.groupBy(events, (event) => event.tenantId)) {
    for (let start = 0; start < own.length; start += EVENTS_PER_BATCH) {
      const batch = own.slice(start, start + EVENTS_PER_BATCH).map(({ data }) => data);
      rows.push({ tenantId, data: batch.length > 1 ? encodeBatch(batch) : encodeData(batch[0]) });
    }
  }
  return rows;
}

/** About how long a row's events would be as JSON, which is what decoding and keeping them costs. */
export function plainLength(text: string): number {
  const isDeflated = text.startsWith(BATCH) && !text.startsWith(LIST);
  return isDeflated ? text.length * BATCH_COMPRESSION : text.length;
}

/** The data of each event in a row. */
export function decodeRow(text: string): unknown[] {
  if (text.startsWith(LIST)) return JSON.parse(text.slice(LIST.length));
  if (!text.startsWith(BATCH)) return [decodeData(text)];
  return deserialize(inflateRawSync(Buffer.from(text.slice(BATCH.length), 'base64')));
}
