import { createRequire } from 'node:module';
import { z } from 'zod';
import type { OpenRoute, Route } from '../transport/route.ts';
import type { RouteDocs } from '../transport/route-docs.ts';
import { PROBE_DOCS } from './probes.ts';
import { contentOf, refusalsOf, repliesOf, standardResponses } from './responses.ts';
import { Schemas } from './schemas.ts';

const SEGMENT = /\{(.*?)\}/g;

const INTRODUCTION =
  'The plain HTTP routes. The rest of the API is GraphQL, at /graphql, and its schema describes it.';

const BEARER = {
  type: 'http',
  scheme: 'bearer',
  description:
    'The admin token, an API key or an OIDC access token. Of the roles VIEWER, SERVICE, OPERATOR ' +
    'and ADMIN, each includes the one before.',
};

/** A route, with the name of the module that declares it. */
export interface OwnedRoute {
  owner: string;
  route: Route | OpenRoute;
}

interface Operation extends Pick<Route, 'method' | 'path'> {
  owner: string;
  access: (Route | OpenRoute)['access'];
  docs: Partial<RouteDocs>;
  refusals: Record<string, object>;
}

function operationsOf(routes: OwnedRoute[]): Operation[] {
  const probes = Object.entries(PROBE_DOCS).map(
    ([path, docs]): Operation => ({
      owner: 'platform',
      method: 'GET',
      path,
      access: 'open',
      docs,
      refusals: {},
    }),
  );
  const declared = routes.flatMap(({ owner, route }): Operation[] => {
    const { method, path, access, docs = {} } = route;
    // A probe hides a route at its path.
    if (docs === false || Object.hasOwn(PROBE_DOCS, path)) return [];
    return [{ owner, method, path, access, docs, refusals: refusalsOf(route) }];
  });
  return [...probes, ...declared];
}

function segmentsOf(path: string): string[] {
  return Array.from(path.matchAll(SEGMENT), ([, name = '']) => name);
}

function parametersOf({ path, docs }: Operation, shownPath: string, schemas: Schemas): object[] {
  const parameter = (place: string, name: string, rule: z.ZodType): object => {
    const { description, ...schema } = schemas.ofParameter(rule);
    const required = place === 'path' || !rule.safeParse(undefined).success;
    return { name, in: place, description, required, schema };
  };
  const shownNames = segmentsOf(shownPath);
  return [
    ...segmentsOf(path).map((name, index) =>
      parameter('path', shownNames[index] ?? name, docs.params?.[name] ?? z.string()),
    ),
    ...Object.entries(docs.query ?? {}).map(([name, rule]) => parameter('query', name, rule)),
    ...Object.entries(docs.headers ?? {}).map(([name, rule]) => parameter('header', name, rule)),
  ];
}

/** Such as `getAuthConfig`. Ids must be unique, so a repeated one gets a number. */
function claimId({ method, path, docs }: Operation, taken: Set<string>): string {
  const words = path.replaceAll(SEGMENT, '').match(/[a-z\d]+/gi) ?? [];
  const capitalised = words.map((word) => word.charAt(0).toUpperCase() + word.slice(1));
  const wanted = docs.operationId ?? method.toLowerCase() + capitalised.join('');
  let id = wanted;
  for (let number = 2; taken.has(id); number++) id = `${wanted}${number}`;
  taken.add(id);
  return id;
}

function describe(operation: Operation, shownPath: string, schemas: Schemas): object {
  const { owner, access, docs, refusals } = operation;
  const needs = access === 'open' ? 'It needs no token.' : `It needs the role ${access.role}.`;
  const parameters = parametersOf(operation, shownPath, schemas);
  return {
    tags: [owner],
    summary: docs.summary,
    description: docs.description ? `${docs.description}\n\n${needs}` : needs,
    security: access === 'open' ? [] : [{ bearer: [access.role] }],
    parameters: parameters.length > 0 ? parameters : undefined,
    requestBody: docs.body && { required: true, content: contentOf(docs.body, 'input', schemas) },
    responses: { ...refusals, ...repliesOf(docs.replies, schemas) },
  };
}

/** The OpenAPI 3.1 document of these routes and the probes, ready for `JSON.stringify`. */
export function openApiDocument(routes: OwnedRoute[]): object {
  const { version } = createRequire(import.meta.url)('ballast/package.json') as { version: string };
  const schemas = new Schemas();
  const responses = standardResponses(schemas);
  const operations = operationsOf(routes);
  const ids = new Set<string>();
  const paths: Record<string, Record<string, object>> = {};
  // OpenAPI allows one spelling of a path, whatever each method calls its segments.
  const spellings = new Map<string, string>();
  for (const operation of operations) {
    const shape = operation.path.replaceAll(SEGMENT, '{}');
    const path = spellings.get(shape) ?? operation.path;
    spellings.set(shape, path);
    paths[path] = {
      ...paths[path],
      [operation.method.toLowerCase()]: {
        operationId: claimId(operation, ids),
        ...describe(operation, path, schemas),
      },
    };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Ballast', version, description: INTRODUCTION },
    tags: [...new Set(operations.map(({ owner }) => owner))].map((name) => ({ name })),
    paths,
    components: { securitySchemes: { bearer: BEARER }, responses, schemas: schemas.named },
  };
}
