import type { RequestContext } from '../api/request-context.ts';
import type { Route } from '../api/transport/route.ts';
import type { Access } from '../core/caller.ts';
import { yieldToOthers } from '../core/sharing/share.ts';
import { BYTE_ORDER_MARK, type Cell, csvLines } from './csv/write.ts';
import { type OptionRules, type OptionsOf, readOptions } from './options.ts';
import { exportDocs } from './route-docs.ts';

const STEP_ROWS = 200;

/** A list that can be exported, through `GET /exports/{name}` and a command. */
export interface ExportKind<Rules extends OptionRules = OptionRules> {
  name: string;
  description: string;
  access: Required<Access<unknown>>;
  options: Rules;
}

export interface Table<Row> {
  /** Each column's name in the file, with the property that it shows. */
  columns: Record<string, keyof Row>;
  /** The columns of ids, beside those whose names end in `_id`. */
  idColumns?: readonly string[];
  pages: AsyncIterable<Row[]>;
}

export function csvHeaders(name: string): Record<string, string> {
  return {
    'content-type': 'text/csv; charset=utf-8',
    'content-disposition': `attachment; filename="${name}.csv"`,
    'cache-control': 'no-store',
  };
}

export async function* csvOf<Row>({
  columns,
  idColumns,
  pages,
}: Table<Row>): AsyncGenerator<string> {
  const properties = Object.values(columns);
  const isId = Object.keys(columns).map(
    (name) => name.endsWith('_id') || idColumns?.includes(name) === true,
  );
  yield BYTE_ORDER_MARK + csvLines([Object.keys(columns)]);
  for await (const page of pages) {
    for (let start = 0; start < page.length; start += STEP_ROWS) {
      await yieldToOthers();
      const rows = page.slice(start, start + STEP_ROWS);
      yield csvLines(
        rows.map((row) => properties.map((property) => row[property] as Cell)),
        isId,
      );
    }
  }
}

/**
 * The route `GET /exports/{name}`, which streams a CSV file. What `tableFor` throws is an ordinary
 * refusal, as nothing has been sent by then.
 */
export function exportRoute<Rules extends OptionRules, Row>(
  { name, description, access, options }: ExportKind<Rules>,
  tableFor: (
    options: OptionsOf<Rules>,
    request: RequestContext,
  ) => Table<Row> | Promise<Table<Row>>,
): Route {
  return {
    method: 'GET',
    path: `/exports/${name}`,
    access,
    docs: exportDocs({ name, description }, options),
    streams: true,
    handle: async ({ query }, request) => ({
      status: 200,
      headers: csvHeaders(name),
      stream: csvOf(await tableFor(readOptions(options, query), request)),
    }),
  };
}
