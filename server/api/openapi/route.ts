import { z } from 'zod';
import type { Route } from '../transport/route.ts';

/** `basePath` is where callers find the routes on this host, such as `/ballast` when it is mounted. */
export function openApiRoute(describe: () => object, basePath: () => string): Route {
  let document: object | undefined;
  return {
    method: 'GET',
    path: '/openapi.json',
    access: { role: 'VIEWER', tenants: 'filtered' },
    forAnyModule: true,
    docs: {
      summary: 'Describe the plain HTTP routes of the modules that are on',
      operationId: 'getOpenApi',
      replies: {
        200: {
          description: 'This document.',
          content: { 'application/json': z.looseObject({ openapi: z.string() }) },
        },
      },
    },
    handle: async () => {
      document ??= describe();
      return { status: 200, body: { ...document, servers: [{ url: basePath() }] } };
    },
  };
}
