import type { Route, RouteReply } from '../api/transport/route.ts';
import { Fault } from '../core/errors/fault.ts';
import { parse } from '../core/input-rules.ts';
import { LIMITS } from '../core/limits.ts';
import type { Configuration } from '../services/configuration/configuration.ts';
import { pathText } from '../services/configuration/problems.ts';
import type { Report } from '../services/configuration/report.ts';
import { SectionForbidden } from '../services/configuration/submission.ts';
import { configurationDocs, exportRequest, submission } from './configuration-docs.ts';

function isTooDeep(value: unknown, depth = 0): boolean {
  if (typeof value !== 'object' || value === null) return false;
  // The body and the section's list come before an item.
  return (
    depth > LIMITS.valueDepth + 3 || Object.values(value).some((one) => isTooDeep(one, depth + 1))
  );
}

function readJson(body: string): unknown {
  let value: unknown;
  try {
    value = JSON.parse(body || '{}');
  } catch {
    // The parser's own message quotes the body, which has secrets.
    throw new Fault('BAD_REQUEST', 'The body must be JSON.');
  }
  if (!isTooDeep(value)) return value;
  throw new Fault('LIMIT_EXCEEDED', `An item may be nested ${LIMITS.valueDepth} deep at most.`);
}

function replyOf(report: Report, status = 422, code = 'VALIDATION_FAILED'): RouteReply {
  const [first] = report.problems;
  if (!first) return { status: 200, body: report };
  const message = [pathText(first.path), first.message].filter(Boolean).join(': ');
  return { status, body: { code, message, ...report } };
}

/** Routes and not mutations, so that no plugin stores or logs the secrets that they are sent. */
export function configurationRoutes(configuration: () => Configuration): Route[] {
  // Each section has its own rule besides.
  const reading = { access: { role: 'VIEWER', tenants: 'filtered' }, forAnyModule: true } as const;
  const submit = (action: 'diff' | 'apply'): Route => ({
    method: 'POST',
    path: `/configuration/${action}`,
    access: { role: 'OPERATOR', tenants: 'filtered' },
    forAnyModule: true,
    docs: configurationDocs[action],
    async handle({ body }, request) {
      try {
        return replyOf(await configuration()[action](request, parse(submission, readJson(body))));
      } catch (error) {
        if (!(error instanceof SectionForbidden)) throw error;
        return replyOf({ changes: [], extras: [], problems: [error.problem] }, 403, error.code);
      }
    },
  });
  return [
    {
      method: 'GET',
      path: '/configuration/schema',
      docs: configurationDocs.schema,
      ...reading,
      handle: async () => ({ status: 200, body: configuration().jsonSchema }),
    },
    {
      method: 'POST',
      path: '/configuration/export',
      docs: configurationDocs.export,
      ...reading,
      async handle({ body }, request) {
        if (request.caller.role === 'VIEWER' && body.length > LIMITS.viewerBodyLength) {
          const most = `at most ${LIMITS.viewerBodyLength} characters`;
          throw new Fault('LIMIT_EXCEEDED', `A VIEWER's request body may have ${most}.`);
        }
        const { previous } = parse(exportRequest, readJson(body));
        return { status: 200, body: await configuration().export(request, previous) };
      },
    },
    submit('diff'),
    submit('apply'),
  ];
}
