// The routes that take and give files.
import type { Actor } from '../actor.ts';
import type { Claim } from '../history.ts';
import { readCsv, readJson } from '../routes.ts';
import type { HttpRequest } from '../wire.ts';
import type { Reading } from './history.ts';

export const FILE_TIMEOUT_MS = 15_000;

/** The first row's names are the header. */
export function csvOf(rows: object[]) {
  return [Object.keys(rows[0]!), ...rows.map(Object.values)]
    .map((cells) => cells.join())
    .join('\n');
}

export function upload<Result>(path: string, rows: object[], read: HttpRequest<Result>['read']) {
  const headers = { 'content-type': 'text/csv' };
  return { path, headers, body: csvOf(rows), timeoutMs: FILE_TIMEOUT_MS, read };
}

/** For a file that has no `importId`, and whose repeat counts no changes. */
export function load(actor: Actor, name: string, rows: object[], claims: Claim[] = []) {
  return actor.perform({
    kind: `import of ${name}`,
    key: actor.newKey(),
    request: upload(
      `/imports/${name}`,
      rows,
      readJson((result) => ({ rows: result.rows })),
    ),
    claims: () => claims,
  });
}

/** Notes what a route shows, beside what the client knows that it must. */
export async function look(
  actor: Actor,
  kind: string,
  request: HttpRequest<{ __typename: string; lines?: string[] }>,
  expected: string[],
): Promise<Reading> {
  const intent = { kind, key: actor.newKey(), request, answerVaries: true, claims: () => [] };
  const { lines = [] } = await actor.perform(intent);
  return { what: request.path, shown: lines, expected };
}

export function lookAtExport(
  actor: Actor,
  name: string,
  filter: Record<string, string>,
  columns: string[],
  expected: string[],
) {
  const path = `/exports/${name}?${new URLSearchParams(filter)}`;
  const request = { path, timeoutMs: FILE_TIMEOUT_MS, read: readCsv(...columns) };
  return look(actor, `export of ${name}`, { method: 'GET', ...request }, expected);
}
