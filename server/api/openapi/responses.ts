import type { OpenRoute, Route } from '../transport/route.ts';
import { type ReplyDocs, type RouteContent, refusalDocs } from '../transport/route-docs.ts';
import type { Direction, Schemas } from './schemas.ts';

const RETRY_AFTER = { 'Retry-After': 'The seconds to wait before the request is repeated.' };

interface StandardRefusal extends ReplyDocs {
  name: string;
  appliesTo?(route: Route | OpenRoute): boolean;
}

const needsToken = ({ access }: Route | OpenRoute): boolean => access !== 'open';

const STANDARD_REFUSALS: Record<string, StandardRefusal> = {
  400: { name: 'Invalid', ...refusalDocs('A parameter or the body is not valid.') },
  401: {
    name: 'Unauthenticated',
    ...refusalDocs('There is no token, or it is unknown, expired or revoked.'),
    appliesTo: needsToken,
  },
  403: {
    name: 'Forbidden',
    ...refusalDocs('The caller lacks the role, the tenant or the module.'),
    appliesTo: needsToken,
  },
  413: {
    name: 'TooLarge',
    ...refusalDocs('The request is too large.'),
    appliesTo: ({ method }) => method !== 'GET',
  },
  429: {
    name: 'RateLimited',
    ...refusalDocs('The caller is over its rate or share. Nothing was done.'),
    headers: RETRY_AFTER,
    appliesTo: needsToken,
  },
  503: {
    name: 'Unavailable',
    ...refusalDocs('Overload or a passing fault. Repeat the request, with the same ids and keys.'),
    headers: RETRY_AFTER,
  },
  default: { name: 'Refused', ...refusalDocs('Another refusal, or an internal error.') },
};

export function mapValues<From, To>(
  record: Record<string, From>,
  map: (value: From) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value)]));
}

export function contentOf(content: RouteContent, io: Direction, schemas: Schemas): object {
  return mapValues(content, (rule) => ({ schema: schemas.of(rule, io) }));
}

function responseOf({ description, content, headers }: ReplyDocs, schemas: Schemas): object {
  return {
    description,
    headers:
      headers &&
      mapValues(headers, (meaning) => ({ description: meaning, schema: { type: 'string' } })),
    content: content && contentOf(content, 'output', schemas),
  };
}

/** The document's shared responses, by their names. */
export function standardResponses(schemas: Schemas): Record<string, object> {
  return Object.fromEntries(
    Object.values(STANDARD_REFUSALS).map((one) => [one.name, responseOf(one, schemas)]),
  );
}

export function refusalsOf(route: Route | OpenRoute): Record<string, object> {
  // Its `refuse` chooses the statuses as well as the bodies.
  if (route.refuse) return { default: { description: "A refusal, in the route's own form." } };
  return Object.fromEntries(
    Object.entries(STANDARD_REFUSALS)
      .filter(([, one]) => one.appliesTo?.(route) ?? true)
      .map(([status, { name }]) => [status, { $ref: `#/components/responses/${name}` }]),
  );
}

export function repliesOf(
  replies: Partial<Record<string, ReplyDocs>> = {},
  schemas: Schemas,
): Record<string, object> {
  const described = Object.entries(replies).flatMap(([status, reply]) =>
    reply ? [[status, responseOf(reply, schemas)] as const] : [],
  );
  const hasSuccess = described.some(([status]) => Number(status) < 400);
  return {
    ...(!hasSuccess && { '2XX': { description: 'The route does not describe its reply.' } }),
    ...Object.fromEntries(described),
  };
}
