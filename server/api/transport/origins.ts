import type { IncomingMessage, ServerResponse } from 'node:http';
import { ANY_ORIGIN } from '../../config/origin.ts';
import { replyJson } from './reply.ts';

const PREFLIGHT_SECONDS = 600;

/** The host's own response headers that pages of other origins may read, with their meanings. */
export const HOST_HEADERS: Record<string, string> = {
  'Ballast-Changed-Nothing': '`true` if it is certain that a GraphQL request took no effect',
  'Content-Disposition': "an export's file name",
  'Retry-After': 'the seconds to wait before repeating the request',
  'WWW-Authenticate': '`Bearer`, with status 401',
  'X-Request-Id': "the request's id, as in the log",
};

/** Which web pages may call the API: the server's own, and those of BALLAST_CORS_ORIGINS. */
export class Origins {
  readonly #listed: ReadonlySet<string>;
  readonly #public: string | undefined;
  readonly #exposed: string;

  constructor(
    listed: readonly string[],
    publicUrl: string | undefined,
    exposed: readonly string[],
  ) {
    this.#exposed = exposed.toSorted().join(', ');
    this.#listed = new Set(listed);
    this.#public = publicUrl && new URL(publicUrl).origin;
  }

  /** Programs other than browsers send no origin, and are allowed. */
  allows({ headers }: IncomingMessage): boolean {
    const { origin, host, 'sec-fetch-site': site } = headers;
    if (origin === undefined || origin === this.#public || this.#isListed(origin)) return true;
    // The browser's own word holds even behind a proxy that rewrites Host.
    if (site !== undefined) return site === 'same-origin';
    // TLS ends before this server, so the scheme is not known here.
    const page = URL.parse(origin);
    return page !== null && URL.parse(`${page.protocol}//${host}`)?.host === page.host;
  }

  /**
   * Adds the CORS headers, and answers a preflight or a refusal itself: then it gives true.
   * Only GraphQL needs the refusal: a page cannot send a route a token without a preflight, and an
   * open route, such as the form of a pay page, may be called from anywhere.
   */
  intercept(request: IncomingMessage, response: ServerResponse, isGraphql: boolean): boolean {
    const { origin } = request.headers;
    if (this.#listed.size > 0) response.setHeader('vary', 'Origin');
    if (origin === undefined) return false;
    const method = request.method === 'OPTIONS' && request.headers['access-control-request-method'];
    if (!this.allows(request)) {
      if (!isGraphql && !method) return false;
      const message = 'Pages of this origin may not call the API: add it to BALLAST_CORS_ORIGINS.';
      replyJson(response, 403, { errors: [{ message, extensions: { code: 'FORBIDDEN' } }] });
      return true;
    }
    response.setHeader('access-control-allow-origin', origin);
    response.setHeader('access-control-expose-headers', this.#exposed);
    if (!method) return false;
    response.writeHead(204, {
      'access-control-allow-methods': 'GET, POST, PUT, DELETE',
      'access-control-allow-headers': request.headers['access-control-request-headers'] ?? '',
      'access-control-max-age': String(PREFLIGHT_SECONDS),
      vary: 'Origin, Access-Control-Request-Headers',
    });
    response.end();
    return true;
  }

  #isListed(origin: string): boolean {
    return this.#listed.has(origin) || this.#listed.has(ANY_ORIGIN);
  }
}
