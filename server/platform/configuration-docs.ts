import { z } from 'zod';
import { type RouteDocs, refusalSchema } from '../api/transport/route-docs.ts';
import type { Exported, Report, Submission } from '../services/configuration/report.ts';

const sections = z.record(z.string(), z.unknown(), 'must be an object of sections');
const thing = { section: z.string(), key: z.string().describe('Its code or name.') };

export const exportRequest: z.ZodType<{ previous: Record<string, unknown> }> = z.strictObject({
  previous: sections.default({}).describe('An earlier export, whose names of variables are kept.'),
});

export const submission: z.ZodType<Submission> = z
  .strictObject({
    configuration: sections.describe('The file, as JSON.'),
    secrets: z
      .record(z.string(), z.string())
      .default({})
      .describe('The values of the variables that it names.'),
    prune: z.boolean().default(false).describe('Also remove what its sections do not name.'),
  })
  .meta({ id: 'ConfigurationSubmission' });

const exported: z.ZodType<Exported> = z.object({
  configuration: sections.describe('The file, as JSON.'),
  variables: z.array(z.object({ name: z.string(), ...thing, field: z.string() })),
  leftOut: z.array(z.string()).describe('The sections that the caller may not see.'),
});

const field = z.object({
  path: z.string(),
  before: z.unknown().optional(),
  after: z.unknown().optional(),
});

const report = z.object({
  changes: z.array(
    z.object({
      ...thing,
      action: z.enum(['create', 'update', 'move', 'remove']),
      fields: z.array(field).describe('A secret reads `(secret)`.'),
    }),
  ),
  extras: z.array(z.object(thing)).describe('What only `prune` would remove.'),
  problems: z.array(
    z.object({ path: z.array(z.union([z.string(), z.number()])), message: z.string() }),
  ),
}) satisfies z.ZodType<Report>;

const answer = report.meta({ id: 'ConfigurationReport' });
const refusal = report
  .extend({ code: z.string(), message: z.string().describe('The first problem.') })
  .meta({ id: 'ConfigurationRefusal' });

const json = (schema: z.ZodType): RouteDocs['body'] => ({ 'application/json': schema });

function submissionDocs(summary: string, success: string): RouteDocs {
  return {
    summary,
    description: 'Each section needs the role of its mutations, which is usually ADMIN.',
    body: json(submission),
    replies: {
      200: { description: success, content: json(answer) },
      403: {
        description: 'The caller may not change one of the sections.',
        content: json(z.union([refusal, refusalSchema])),
      },
      422: { description: 'It has problems. Nothing was changed.', content: json(refusal) },
    },
  };
}

export const configurationDocs: Record<'schema' | 'export' | 'diff' | 'apply', RouteDocs> = {
  schema: {
    summary: 'Read the JSON Schema of the configuration file',
    replies: {
      200: { description: 'For the modules that are on.', content: json(z.looseObject({})) },
    },
  },
  export: {
    summary: 'Export the configuration, without secrets',
    body: json(exportRequest),
    replies: { 200: { description: 'All that the caller may see.', content: json(exported) } },
  },
  diff: submissionDocs('Compare a configuration with the server', 'What an apply would change.'),
  apply: submissionDocs('Apply a configuration, wholly or not at all', 'What was changed.'),
};
