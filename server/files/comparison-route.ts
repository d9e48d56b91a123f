// A file that is read as an import's is, and then only compared with what is stored.
import type { z } from 'zod';
import type { RequestContext } from '../api/request-context.ts';
import type { Route, RouteReply, RouteRequest } from '../api/transport/route.ts';
import { query } from '../database/query.ts';
import type { DateOrder } from './csv/dates.ts';
import { csvHeaders, csvOf, type Table } from './export-route.ts';
import type { Importer, ImportResult } from './import.ts';
import {
  failureOf,
  type ImportKind,
  type ImportUpdate,
  NDJSON_HEADERS,
  news,
  optionRulesOf,
  progressOption,
  type ReadingOptions,
  uploadReader,
} from './import-route.ts';
import type { ImportRun } from './import-run.ts';
import { type OptionRules, type OptionsOf, readOptions, switchOption } from './options.ts';
import { comparisonDocs } from './route-docs.ts';
import { DatabaseStage } from './stage.ts';

/** A kind of file that can be compared, through `POST /comparisons/{name}` and a command. */
export type ComparisonKind<Rules extends OptionRules = OptionRules> = Omit<
  ImportKind<Rules>,
  'withoutImportId'
> & {
  /** The fields of the comparer's `details`, for the OpenAPI document. */
  details?: Record<string, z.ZodType>;
};

/** What a `Comparer` found. */
export interface Comparison<Details, Row> {
  differences: number;
  counts: Record<string, number>;
  /** The rest of the reply, as JSON of a bounded size. */
  details: Details;
  /** All that it found, however much. It is read only for a caller that asks for the CSV. */
  table: Table<Row>;
}

/** How one file is read and compared. It is made afresh for each. */
export interface Comparer<Column extends string, Details, Row>
  extends Omit<Importer<Column>, 'variant' | 'onlyCompares' | 'check' | 'preview' | 'write'> {
  /** Works on the temporary table `staged`, and changes nothing else. */
  compare(run: ImportRun): Promise<Comparison<Details, Row>>;
}

/** The reply to a comparison. */
export type ComparisonResult<Details = unknown> = Details & {
  rows: number;
  differences: number;
  counts: Record<string, number>;
  warnings: string[];
};

/** A line of the reply to `?progress=true`. The pieces of the CSV come before the result. */
export type ComparisonUpdate<Details> =
  | Exclude<ImportUpdate, { result: unknown }>
  | { csv: string }
  | { result: ComparisonResult<Details> };

export function comparisonRulesOf(kind: ComparisonKind): OptionRules {
  const { dryRun: _, ...rules } = optionRulesOf({ ...kind, withoutImportId: true });
  return rules;
}

/** The CSV waits in the database, so that it fills no memory and a slow reader holds no transaction. */
class StoredCsv implements AsyncDisposable {
  readonly #stage: DatabaseStage;
  readonly #request: RequestContext;

  constructor(request: RequestContext) {
    this.#stage = new DatabaseStage(request);
    this.#request = request;
  }

  async write<Row>(table: Table<Row>): Promise<void> {
    for await (const csv of csvOf(table)) await this.#stage.add(JSON.stringify({ csv }));
  }

  /** Each is a `ComparisonUpdate`. */
  lines(): AsyncGenerator<string> {
    return this.#stage.chunks({ query: (sql, values) => query(this.#request.em, sql, values) });
  }

  async *text(): AsyncGenerator<string> {
    try {
      for await (const line of this.lines()) yield (JSON.parse(line) as { csv: string }).csv;
    } finally {
      await this[Symbol.asyncDispose]();
    }
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#stage[Symbol.asyncDispose]();
  }
}

function importerOf<Column extends string, Details, Row>(
  comparer: Comparer<Column, Details, Row>,
  csv: StoredCsv | undefined,
): Importer<Column> {
  let found: Comparison<Details, Row>;
  return {
    ...comparer,
    onlyCompares: true,
    async check(run) {
      found = await comparer.compare(run);
      return found.counts;
    },
    async preview() {
      await csv?.write(found.table);
      return { differences: found.differences, ...found.details };
    },
    write: () => Promise.reject(new Error('A comparison is always a dry run.')),
  };
}

function resultOf({ rows, counts, warnings, preview }: ImportResult): object {
  return { rows, counts, warnings, ...preview };
}

/** The route `POST /comparisons/{name}`. It answers JSON, or with `?csv=true` all that it found. */
export function comparisonRoute<Rules extends OptionRules, Column extends string, Details, Row>(
  kind: ComparisonKind<Rules>,
  comparerFor: (
    options: OptionsOf<Rules> & { dateOrder?: DateOrder | undefined },
    request: RequestContext,
  ) => Comparer<Column, Details, Row>,
): Route {
  const { name, access } = kind;
  const rules = {
    ...comparisonRulesOf(kind),
    progress: progressOption,
    csv: switchOption.describe('answer with all that it finds, as CSV'),
  };
  const start = uploadReader(name);

  async function handle(http: RouteRequest, request: RequestContext): Promise<RouteReply> {
    const options = readOptions(rules, http.query) as OptionsOf<Rules> &
      ReadingOptions &
      OptionsOf<typeof rules>;
    const csv = options.csv ? new StoredCsv(request) : undefined;
    const importer = importerOf(comparerFor(options, request), csv);
    const { applied, latest } = await start(http, request, importer, { ...options, dryRun: true });

    if (!options.progress) {
      const result = resultOf(await applied);
      if (!csv) return { status: 200, body: result };
      return { status: 200, headers: csvHeaders(`${name}-differences`), stream: csv.text() };
    }
    const outcome = applied.then(
      (result) => ({ result: resultOf(result) }),
      (error: unknown) => failureOf(error, request),
    );
    async function* lines(): AsyncGenerator<string> {
      await using _ = csv;
      yield* news(outcome, latest);
      const last = await outcome;
      if (csv && 'result' in last) for await (const line of csv.lines()) yield `${line}\n`;
      yield `${JSON.stringify(last)}\n`;
    }
    return { status: 200, headers: NDJSON_HEADERS, stream: lines() };
  }

  const docs = comparisonDocs(kind, rules);
  return { method: 'POST', path: `/comparisons/${name}`, access, docs, streams: true, handle };
}
