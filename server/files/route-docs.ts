// What the OpenAPI document says of imports, exports and comparisons.
import { z } from 'zod';
import { type RouteDocs, refusalDocs, refusalSchema } from '../api/transport/route-docs.ts';
import type { ImportResult } from './import.ts';
import type { OptionRules } from './options.ts';

interface Kind {
  name: string;
  description: string;
}

const UPLOAD = {
  'application/octet-stream': z
    .string()
    .meta({ format: 'binary' })
    .describe('A workbook (.xlsx) or a CSV file. Its first bytes say which, whatever its type.'),
};

const INVALID = refusalDocs('A parameter or the file is not valid. Each problem has a line.');

const summary = {
  rows: z.int().describe('How many rows the file has.'),
  counts: z.record(z.string(), z.int()).describe('Figures that depend on the kind of file.'),
  warnings: z.array(z.string()),
};

const newIds = z.object({
  count: z.int(),
  listed: z.array(z.record(z.string(), z.string())).describe('The first 200.'),
});

const importResult = z
  .object({
    ...summary,
    newIds: z.record(z.string(), newIds).optional().describe('Ids that were not stored, by kind.'),
    dryRun: z.boolean(),
    duplicated: z.boolean().describe('It was imported before under this id, and nothing changed.'),
    preview: z.looseObject({}).optional().describe('What would change, for some dry runs.'),
  })
  .meta({ id: 'ImportResult' }) satisfies z.ZodType<ImportResult>;

const progress = z
  .object({ step: z.enum(['checking', 'applying']), done: z.int(), total: z.int() })
  .meta({ id: 'ImportProgress' });

function linesOf(...others: z.ZodType[]): z.ZodType {
  return z
    .union([z.object({ progress }), ...others, z.object({ error: refusalSchema })])
    .describe('Each line, with `progress=true`. The last is a result or an error.');
}

function pascalCase(name: string): string {
  return name.replaceAll(/(?:^|[^a-z\d]+)([a-z\d])/gi, (_, first: string) => first.toUpperCase());
}

/** A kind's description is written for a command's help, and may end in a list of columns. */
function headingOf(verb: string, { name, description }: Kind): RouteDocs {
  const sentence = description.charAt(0).toUpperCase() + description.slice(1);
  const [start = sentence] = sentence.split(/: |, with /, 1);
  return {
    operationId: verb + pascalCase(name),
    summary: start,
    description: start === sentence ? undefined : sentence.replace(/\.?$/, '.'),
  };
}

export function importDocs(kind: Kind, query: OptionRules): RouteDocs {
  return {
    ...headingOf('import', kind),
    query,
    body: UPLOAD,
    replies: {
      200: {
        description: 'The result. With `progress=true`, the last line may be an error instead.',
        content: {
          'application/json': importResult,
          'application/x-ndjson': linesOf(z.object({ result: importResult })),
        },
      },
      400: INVALID,
      409: refusalDocs('The file contradicts what is recorded. Nothing was imported.'),
    },
  };
}

export function exportDocs(kind: Kind, query: OptionRules): RouteDocs {
  return {
    ...headingOf('export', kind),
    query,
    replies: {
      200: {
        description: 'CSV in UTF-8, with a byte order mark. A failure cuts the connection.',
        content: { 'text/csv': z.string() },
      },
    },
  };
}

export function comparisonDocs(
  kind: Kind & { details?: Record<string, z.ZodType> },
  query: OptionRules,
): RouteDocs {
  const result = z
    .object({ ...summary, differences: z.int(), ...kind.details })
    .meta({ id: `${pascalCase(kind.name)}Comparison` });
  return {
    ...headingOf('compare', kind),
    query,
    body: UPLOAD,
    replies: {
      200: {
        description: 'What the comparison found. It changes nothing.',
        content: {
          'application/json': result,
          'text/csv': z.string().describe('All that it found, with `csv=true`.'),
          'application/x-ndjson': linesOf(z.object({ csv: z.string() }), z.object({ result })),
        },
      },
      400: INVALID,
    },
  };
}
