// How clients read the replies of the plain HTTP routes.
import { parse } from 'csv-parse/sync';
import type { Untyped } from '../../support/client.ts';
import { type HttpResponse, PASSING_CODES } from './wire.ts';

const REFUSALS: Record<string, string> = {
  CONFLICT: 'ConflictError',
  VALIDATION_FAILED: 'ValidationError',
};

function failureOf({ code }: { code: string }) {
  if (code === 'INTERNAL' || PASSING_CODES.has(code)) return code;
  return { __typename: REFUSALS[code] ?? `${code} Error` };
}

/** `keep` chooses what the history has of a success. With `progress=true`, the last line counts. */
export function readJson<Kept extends object>(keep: (body: Untyped) => Kept) {
  return ({ status, text }: HttpResponse) => {
    const last = JSON.parse(text.trimEnd().split('\n').at(-1)!);
    if (status !== 200 || last.error) return failureOf(last.error ?? last);
    return { __typename: 'Reply', ...keep(last.result ?? last) };
  };
}

/** An export as `lines`, each with these columns. */
export function readCsv(...columns: string[]) {
  return ({ status, text }: HttpResponse) => {
    if (status !== 200) return failureOf(JSON.parse(text));
    const rows = parse<Record<string, string>>(text, { bom: true, columns: true });
    const lines = rows.map((row) => columns.map((column) => row[column]).join(' '));
    return { __typename: 'Export', lines };
  };
}

/** Asks for an export, and gives one of its columns as `lines`. */
export function exportRequest(name: string, filter: Record<string, string>, column: string) {
  const path = `/exports/${name}?${new URLSearchParams(filter)}`;
  return { method: 'GET', path, read: readCsv(column) } as const;
}
