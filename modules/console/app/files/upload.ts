import { noAnswer } from '../api/client.ts';
import { RequestError } from '../api/errors.ts';
import { callRoute, type RouteOptions } from '../api/routes.ts';

/** What an import did, or in a dry run would do. */
export interface ImportResult<Preview = unknown> {
  rows: number;
  counts: Record<string, number>;
  warnings: string[];
  /** By kind: how many ids were not stored before, and the first of them. */
  newIds?: Record<string, { count: number; listed: Record<string, string>[] }>;
  /** It was imported before, and nothing changed now. */
  duplicated: boolean;
  /** What a dry run of this kind of file shows of the changes. */
  preview?: Preview;
}

type LastLine<Preview> = {
  result?: ImportResult<Preview>;
  error?: { code: string; message: string };
};

export async function upload<Preview>(
  name: string,
  content: Blob,
  options: RouteOptions,
  signal?: AbortSignal,
): Promise<ImportResult<Preview>> {
  // The lines of progress keep a proxy from taking a long import for a dead connection.
  const reply = await callRoute(`imports/${name}`, { ...options, progress: true }, content, signal);
  const { result, error } = await reply
    .text()
    .then((text) => JSON.parse(text.trimEnd().split('\n').at(-1) ?? '') as LastLine<Preview>)
    .catch(() => Promise.reject(noAnswer()));
  if (result) return result;
  throw error ? new RequestError(error.message, error.code, false) : noAnswer();
}
