import { z } from 'zod';
import type { OpenRoute } from '../api/transport/route.ts';
import type { OidcConfig } from '../config/oidc.ts';

const reply = z.object({
  oidc: z
    .object({
      issuer: z.string(),
      audience: z.string(),
      clientId: z.string().nullable().describe('Null if pages have no client to sign in with.'),
      scopes: z.array(z.string()),
    })
    .nullable()
    .describe('Null if no OIDC provider is set.'),
});

/** What a page needs before it has a token. It is a route, as every root field needs one. */
export function authConfigRoute(config: OidcConfig | undefined): OpenRoute {
  const oidc = config && {
    issuer: config.issuer,
    audience: config.audience,
    clientId: config.clientId ?? null,
    scopes: config.scopes,
  };
  return {
    method: 'GET',
    path: '/auth/config',
    access: 'open',
    docs: {
      summary: 'Tell how to sign in',
      replies: { 200: { description: 'The provider.', content: { 'application/json': reply } } },
    },
    handle: async () => ({
      status: 200,
      headers: { 'cache-control': 'no-cache' },
      body: { oidc: oidc ?? null },
    }),
  };
}
