// COPY FROM, on both databases. Its data passes through Kysely as the statement's only parameter.
import type { PGliteInterface, QueryOptions } from '@electric-sql/pglite';
import pg from 'pg';
import { query } from './query.ts';
import type { EntityManager } from './store.ts';

/** One value of a row. Null and undefined are NULL. */
export type CopyValue = string | number | boolean | null | undefined;

const FROM_CLIENT = 'from stdin';
const NULL = '\\N';
const SPECIAL = /[\\\t\n\r]/;
const ALL_SPECIAL = new RegExp(SPECIAL, 'g');
const ESCAPES: Record<string, string> = { '\\': '\\\\', '\t': '\\t', '\n': '\\n', '\r': '\\r' };
const ESCAPED = Object.fromEntries(Object.entries(ESCAPES).map(([one, code]) => [code, one]));

/** With its backslash doubled, no text can pass for `\N`, or for the `\.` that ends the data. */
function fieldOf(value: CopyValue): string {
  if (value == null) return NULL;
  if (typeof value !== 'string') return String(value);
  return SPECIAL.test(value) ? value.replace(ALL_SPECIAL, (one) => ESCAPES[one] ?? one) : value;
}

/** A row in COPY's text format, with its line end. */
export function copyLine(values: readonly CopyValue[]): string {
  let line = fieldOf(values[0]);
  for (let at = 1; at < values.length; at++) line += `\t${fieldOf(values[at])}`;
  return `${line}\n`;
}

/** The reverse of `copyLine`, for a line without its end. */
export function valuesOfLine(line: string): (string | null)[] {
  const unescaped = (field: string): string =>
    field.replaceAll(/\\./g, (one) => ESCAPED[one] ?? one);
  return line.split('\t').map((field) => (field === NULL ? null : unescaped(field)));
}

export class CopyData {
  readonly bytes: Buffer<ArrayBuffer>;

  constructor(lines: string) {
    this.bytes = Buffer.from(lines);
  }
}

/** Inside a transaction. `target` is SQL: a table, and its columns in brackets. */
export async function copyInto(em: EntityManager, target: string, lines: string): Promise<void> {
  await query(em, `copy ${target} ${FROM_CLIENT}`, [new CopyData(lines)]);
}

/** What pg's types leave out. */
interface CopyConnection extends pg.Connection {
  sendCopyFromChunk(bytes: Buffer): void;
  endCopyFrom(): void;
}

/**
 * Sends the data straight behind its statement, and the server drops it if that fails. So it is safe
 * on a pipelined connection, where pg refuses pg-copy-streams. Nor is the server left to wait for an
 * instance that stalls in between, which no timeout would end.
 */
export function sendCopy(
  client: pg.ClientBase,
  sql: string,
  { bytes }: CopyData,
): Promise<pg.QueryResult> {
  return new Promise((resolve, reject) => {
    const copy = new pg.Query(sql, (error, result) => (error ? reject(error) : resolve(result)));
    const submit = (connection: CopyConnection): void => {
      connection.query(sql);
      connection.sendCopyFromChunk(bytes);
      connection.endCopyFrom();
    };
    client.query(Object.assign(copy, { submit, handleCopyInResponse() {} }));
  });
}

/** PGlite takes the data as an option of a query, which Kysely's driver has no way to give. */
export function acceptCopies(client: PGliteInterface): void {
  const begin = client.transaction.bind(client);
  client.transaction = (work) =>
    begin((transaction) => {
      const send = transaction.query.bind(transaction);
      transaction.query = (sql: string, values?: unknown[], options?: QueryOptions) => {
        const data = values?.[0];
        if (!(data instanceof CopyData)) return send(sql, values, options);
        const blob = new Blob([data.bytes]);
        return send(sql.replace(FROM_CLIENT, `from '/dev/blob'`), [], { ...options, blob });
      };
      return work(transaction);
    });
}
