import { z } from 'zod';
import type { RouteDocs } from '../transport/route-docs.ts';

/** What `Endpoints` answers by itself, to GET and with no token, on every instance. */
export const PROBE_DOCS: Record<string, RouteDocs> = {
  '/healthz': {
    summary: 'Tell that the process runs',
    replies: {
      200: {
        description: 'It runs.',
        content: { 'application/json': z.object({ status: z.literal('ok') }) },
      },
    },
  },
  '/readyz': {
    summary: 'Tell whether this instance should get requests',
    replies: {
      200: {
        description: 'It is ready.',
        content: { 'application/json': z.object({ status: z.literal('ready') }) },
      },
      503: {
        description: 'The database is away or read-only, a module is not ready, or it is stopping.',
        content: {
          'application/json': z.object({
            status: z.literal('not ready'),
            problems: z.array(z.string()),
          }),
        },
      },
    },
  },
  '/metrics': {
    summary: "Read this instance's metrics",
    replies: {
      200: { description: "Prometheus's text format.", content: { 'text/plain': z.string() } },
    },
  },
};
