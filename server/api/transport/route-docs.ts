import { z } from 'zod';

/** The schema of a body for each of its media types. */
export type RouteContent = Record<string, z.ZodType>;

export interface ReplyDocs {
  description: string;
  content?: RouteContent;
  /** The meaning of each header, by its name. */
  headers?: Record<string, string>;
}

/** What the OpenAPI document says of a route. It checks nothing: `handle` must do that. */
export interface RouteDocs {
  summary: string;
  description?: string;
  /** Its name in generated clients. By default it is made from the method and the path. */
  operationId?: string;
  /** The path's `{name}` segments. */
  params?: Record<string, z.ZodType>;
  query?: Record<string, z.ZodType>;
  headers?: Record<string, z.ZodType>;
  body?: RouteContent;
  /** By status. The standard refusals are added, unless the route has its own `refuse`. */
  replies?: Partial<Record<number | 'default', ReplyDocs>>;
}

export const refusalSchema: z.ZodType<{ code: string; message: string }> = z
  .object({
    code: z.string().describe('Such as VALIDATION_FAILED or FORBIDDEN.'),
    message: z.string().describe('What is wrong, for a person.'),
  })
  .meta({ id: 'Refusal' });

export function refusalDocs(description: string): ReplyDocs {
  return { description, content: { 'application/json': refusalSchema } };
}
