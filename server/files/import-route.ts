import { setTimeout as sleep } from 'node:timers/promises';
import type { z } from 'zod';
import { mask } from '../api/operations/masking.ts';
import type { RequestContext } from '../api/request-context.ts';
import type { Route, RouteReply, RouteRequest } from '../api/transport/route.ts';
import type { Access } from '../core/caller.ts';
import { Fault, REPEAT_ADVICE } from '../core/errors/fault.ts';
import { oneLine } from '../core/input-rules.ts';
import { DATE_ORDERS, type DateOrder } from './csv/dates.ts';
import { Import, type Importer, type ImportResult } from './import.ts';
import type { ImportProgress } from './import-run.ts';
import {
  type OptionRules,
  type OptionsOf,
  optionOf,
  readOptions,
  switchOption,
} from './options.ts';
import { importDocs } from './route-docs.ts';
import { DatabaseStage, memoryStage } from './stage.ts';
import { encodingOption, textAsFile } from './text.ts';
import { uploadedText } from './upload.ts';

const MAX_ROWS = 1_000_000;
const MAX_AT_ONCE_PER_CALLER = 2;
const PROGRESS_MS = 500;

export const NDJSON_HEADERS = { 'content-type': 'application/x-ndjson', 'x-accel-buffering': 'no' };

/** A kind of file that can be imported, through `POST /imports/{name}` and a command. */
export interface ImportKind<Rules extends OptionRules = OptionRules> {
  name: string;
  description: string;
  access: Required<Access<unknown>>;
  /** It takes no `importId`: a repeat is harmless anyway, or what it loaded may be removed. */
  withoutImportId?: boolean;
  /** Its own, beside those that every import has. */
  options: Rules;
}

export type ImportOptions<Rules extends OptionRules> = OptionsOf<Rules> & {
  importId?: string | undefined;
  dryRun: boolean;
  dateOrder?: DateOrder | undefined;
};

/** A line of the reply to `?progress=true`. The last is a result or an error. */
export type ImportUpdate =
  | { progress: ImportProgress }
  | { result: ImportResult }
  | { error: { code: string; message: string } };

const COMMON_OPTIONS: {
  importId: z.ZodType<string | undefined>;
  dryRun: z.ZodType<boolean>;
  encoding: z.ZodType<TextDecoder>;
  sheet: z.ZodType<string | undefined>;
  dateOrder: z.ZodType<DateOrder | undefined>;
} = {
  importId: oneLine().optional().describe('your name for this import; a repeat changes nothing'),
  dryRun: switchOption.describe('check the file, and change nothing'),
  encoding: encodingOption.describe(
    'of a text without a byte order mark, such as gbk (default: utf-8)',
  ),
  sheet: oneLine().optional().describe("a workbook's sheet (default: the one with the header)"),
  dateOrder: optionOf(DATE_ORDERS).optional().describe('DMY or MDY, for dates such as 03/04/2031'),
};

export const progressOption: z.ZodType<boolean> = switchOption.describe(
  'answer with lines of JSON: the progress, and then the result or an error',
);

export type ReadingOptions = OptionsOf<typeof COMMON_OPTIONS>;

export function optionRulesOf({ options, withoutImportId }: ImportKind): OptionRules {
  const { importId, ...common } = COMMON_OPTIONS;
  return { ...options, ...(!withoutImportId && { importId }), ...common };
}

/** Runs an import for a mutation, which has the whole file in an argument. */
export async function importText<Column extends string>(
  request: RequestContext,
  importer: Importer<Column>,
  input: {
    name: string;
    importId: string;
    dryRun: boolean;
    maxRows: number;
    csv: string;
    dateOrder?: DateOrder | null;
  },
): Promise<ImportResult> {
  const one = new Import(importer, { ...input, stage: memoryStage() });
  await one.read(textAsFile(input.csv));
  return one.apply(request);
}

/** Lines of progress until `outcome`. They also keep proxies from taking the connection for dead. */
export async function* news(
  outcome: Promise<object>,
  latest: () => ImportProgress,
): AsyncGenerator<string> {
  try {
    while (!(await Promise.race([outcome, sleep(PROGRESS_MS, undefined)]))) {
      yield `${JSON.stringify({ progress: latest() })}\n`;
    }
  } finally {
    // The request counts as under way until its transaction has ended.
    await outcome;
  }
}

export function failureOf(error: unknown, request: RequestContext): ImportUpdate {
  const { code, message } = mask(error, request.trace.log);
  return { error: { code, message } };
}

type StartImport = <Column extends string>(
  http: RouteRequest,
  request: RequestContext,
  importer: Importer<Column>,
  options: ReadingOptions,
) => Promise<{ applied: Promise<ImportResult>; latest: () => ImportProgress }>;

/** Makes the first step of a route: it reads the whole upload, and begins to apply it. */
export function uploadReader(name: string): StartImport {
  const underWay = new Set<RequestContext>();

  return async (http, request, importer, options) => {
    const own = [...underWay].filter(({ caller }) => caller.id === request.caller.id);
    if (own.length >= MAX_AT_ONCE_PER_CALLER) {
      const reason = `This caller has ${MAX_AT_ONCE_PER_CALLER} such imports under way.`;
      throw new Fault('OVERLOADED', `${reason} ${REPEAT_ADVICE}`);
    }
    await using reading = new AsyncDisposableStack();
    underWay.add(request);
    reading.defer(() => void underWay.delete(request));
    const stage = reading.use(new DatabaseStage(request));
    const { importId, dryRun } = options;
    const terms = { name, importId, dryRun, withPreview: dryRun, maxRows: MAX_ROWS, stage };
    const one = new Import(importer, { ...terms, dateOrder: options.dateOrder });
    await one.read(
      uploadedText(http.upload(), {
        layout: importer.layout,
        decoder: options.encoding,
        sheet: options.sheet,
        signal: request.signal,
        warn: (warning) => one.warn(warning),
      }),
    );

    const applying = reading.move();
    let latest: ImportProgress = { step: 'checking', done: 0, total: 0 };
    const applied = one
      .apply(request, (progress) => {
        latest = progress;
      })
      .finally(() => applying.disposeAsync());
    return { applied, latest: () => latest };
  };
}

/** The route `POST /imports/{name}`, which checks a workbook or CSV file and applies all of it or none. */
export function importRoute<Rules extends OptionRules, Column extends string>(
  kind: ImportKind<Rules>,
  importerFor: (options: ImportOptions<Rules>, request: RequestContext) => Importer<Column>,
): Route {
  const { name, access } = kind;
  const rules = { ...optionRulesOf(kind), progress: progressOption };
  const start = uploadReader(name);

  async function handle(http: RouteRequest, request: RequestContext): Promise<RouteReply> {
    const options = readOptions(rules, http.query) as OptionsOf<Rules> &
      OptionsOf<typeof COMMON_OPTIONS & typeof rules>;
    const { applied, latest } = await start(http, request, importerFor(options, request), options);
    if (!options.progress) return { status: 200, body: await applied };
    const outcome = applied.then(
      (result): ImportUpdate => ({ result }),
      (error: unknown) => failureOf(error, request),
    );
    async function* lines(): AsyncGenerator<string> {
      yield* news(outcome, latest);
      yield `${JSON.stringify(await outcome)}\n`;
    }
    return { status: 200, headers: NDJSON_HEADERS, stream: lines() };
  }

  const docs = importDocs(kind, rules);
  return { method: 'POST', path: `/imports/${name}`, access, docs, streams: true, handle };
}
