import { type JWTPayload, SignJWT, UnsecuredJWT } from 'jose';
import { afterAll, describe, expect, it } from 'vitest';
import { idempotency } from '../../modules/idempotency/index.ts';
import type { Client } from '../support/client.ts';
import { anyDatabase, createStore, deploy, startInstance } from '../support/deployment.ts';
import { exportFile } from '../support/files.ts';
import { Hotel } from '../support/hotel.ts';
import { AUDIENCE, signingKey, startIssuer } from '../support/issuer.ts';
import { CALLER, keyWith, refusalOf, rotateKey } from '../support/keys-api.ts';
import { WRITE_NOTE, withNotes } from '../support/notes-module.ts';
import { auditEvents, overrideSetting } from '../support/platform-api.ts';
import { answer } from '../support/receiver.ts';
import { STREAMING } from '../support/transports.ts';
import { until } from '../support/until.ts';

const issuer = await startIssuer();
afterAll(() => issuer[Symbol.asyncDispose]());

describe('with an OIDC issuer', () => {
  const on = deploy(anyDatabase(), [...withNotes, idempotency], {
    BALLAST_OIDC_ISSUER: issuer.url,
    BALLAST_OIDC_AUDIENCE: AUDIENCE,
    BALLAST_OIDC_CLIENT_ID: 'console',
    BALLAST_OIDC_ROLE_CLAIM: 'groups',
    BALLAST_OIDC_ROLES: 'staff=VIEWER, front desk=OPERATOR, admins=ADMIN',
  });
  const signedIn = async (claims?: JWTPayload) =>
    on.a.as(await issuer.sign({ tenants: '*', ...claims }));

  it.concurrent('a page learns how to sign in without a token', async () => {
    expect(await (await fetch(`${on.a.url}/auth/config`)).json()).toEqual({
      oidc: {
        issuer: issuer.url,
        audience: AUDIENCE,
        clientId: 'console',
        scopes: ['openid', 'profile', 'email'],
      },
    });
  });

  it.concurrent('claims give the role and the tenants, and the audit names the person', async () => {
    const [own, foreign] = [await Hotel.stocked(on.a, 1), await Hotel.stocked(on.a, 1)];
    const client = await signedIn({
      sub: 'u-1',
      name: 'Night Clerk',
      email: 'clerk@example.com',
      groups: ['unrelated', 'front desk', 'staff'],
      tenants: [own.id],
    });
    expect((await client.data(CALLER)).caller).toMatchObject({
      id: `${issuer.url}#u-1`,
      kind: 'OIDC',
      name: 'Night Clerk',
      role: 'OPERATOR',
      tenantIds: [own.id],
    });
    expect(await own.via(client).set({ total: 2 })).toMatchObject({ nights: 1 });
    await expect(foreign.via(client).set({ total: 2 })).rejects.toThrow('FORBIDDEN');
    const actor = 'Night Clerk <clerk@example.com> (u-1)';
    expect(await auditEvents(on.a, { actor })).toMatchObject([{ tenantId: own.id }]);
    const path = `/internal/resource/hotels/${own.id}/room-types/double/deduct`;
    expect(await (await client.post(path, own.op())).json()).toMatchObject({ success: true });
  });

  it.concurrent.for<[JWTPayload, string]>([
    [{ aud: 'another-api' }, 'UNAUTHENTICATED: This token is not for the audience ballast-api'],
    [{ iss: 'https://elsewhere.example' }, 'UNAUTHENTICATED: This token is not from the issuer'],
    [{ exp: 1 }, 'UNAUTHENTICATED: This token expired at 1970'],
    [{ exp: Math.floor(Date.now() / 1000) - 1 }, 'UNAUTHENTICATED: This token expired'],
    [{ exp: undefined }, 'UNAUTHENTICATED: This token has no valid "exp"'],
    [{ nbf: 2 ** 32 }, 'UNAUTHENTICATED: This token is not valid yet'],
    [{ sub: 'two\nlines' }, 'UNAUTHENTICATED: This token\'s "sub"'],
    [{ groups: ['ADMIN'] }, 'FORBIDDEN: This token\'s claim "groups" gives no role'],
    [{ tenants: [] }, 'FORBIDDEN: This token\'s claim "tenants"'],
  ])('bad claims are refused: $1', async ([claims, refusal]) => {
    expect(await refusalOf(await signedIn(claims))).toContain(refusal);
  });

  it.concurrent.for<[string, JWTPayload]>([
    ['missing', {}],
    ['misspelt', { tenant: ['h1'] }],
    ['null', { tenants: null }],
  ])('a token whose tenants claim is %s sees no hotel, and is told why', async ([, claims]) => {
    const hotel = await Hotel.stocked(on.a, 1);
    const client = await signedIn({ tenants: undefined, ...claims });
    await expect(hotel.via(client).calendar()).rejects.toThrow('FORBIDDEN');
    expect((await exportFile(client, 'stock')).status).toBe(403);
    expect(await refusalOf(client)).toMatch(/no claim "tenants".*BALLAST_OIDC_TENANTS_CLAIM=\*/);
  });

  it.concurrent('a deployment says once that all its people are unlimited', async () => {
    await using store = await createStore(anyDatabase());
    await using server = await startInstance({
      ...store.env,
      BALLAST_OIDC_ISSUER: issuer.url,
      BALLAST_OIDC_AUDIENCE: AUDIENCE,
      BALLAST_OIDC_TENANTS_CLAIM: '*',
    });
    const hotel = await Hotel.stocked(server.client, 1);
    const client = server.client.as(await issuer.sign({ roles: ['VIEWER'] }));
    expect((await client.data(CALLER)).caller.tenantIds).toBeNull();
    expect(await hotel.via(client).used()).toEqual([0]);
  });

  it.concurrent('an ID token is refused, and an access token needs no typ', async () => {
    const { jwk, privateKey } = issuer.keys[0]!;
    const refusal = async (claims: JWTPayload, typ?: string) => {
      const token = await new SignJWT(issuer.claimsWith({ tenants: '*', ...claims }))
        .setProtectedHeader({ alg: jwk.alg, kid: jwk.kid, typ })
        .sign(privateKey);
      return refusalOf(on.a.as(token));
    };
    const idToken = "UNAUTHENTICATED: This is an ID token: send the issuer's access token.";
    expect(await refusal({ typ: 'ID' }, 'JWT')).toBe(idToken);
    expect(await refusal({ token_use: 'id' })).toBe(idToken);
    expect(await refusal({}, 'ID')).toBe(idToken);
    expect(await refusal({})).toBeUndefined();
    expect(await refusal({ typ: 'Bearer' }, 'JWT')).toBeUndefined();
    expect(await refusal({ token_use: 'access' }, 'at+jwt')).toBeUndefined();
  });

  it.concurrent("a token is refused unless one of the issuer's keys signed it", async () => {
    const { jwk } = issuer.keys[0]!;
    const unsigned = new UnsecuredJWT(issuer.claimsWith({})).encode();
    const symmetric = await new SignJWT(issuer.claimsWith({}))
      .setProtectedHeader({ alg: 'HS256', kid: jwk.kid })
      .sign(Buffer.from(JSON.stringify(jwk)));
    for (const token of [unsigned, symmetric])
      expect(await refusalOf(on.a.as(token))).toContain('not signed with a public-key algorithm');
    const stranger = await signingKey();
    for (const key of [stranger, { ...stranger, jwk }]) {
      const client = on.a.as(await issuer.sign({}, key));
      expect(await refusalOf(client)).toContain('not signed with a key of the issuer');
    }
    expect(await refusalOf(on.a.as('a.b.c'))).toContain('UNAUTHENTICATED: This token is malformed');
  });

  it.concurrent.for(Object.entries(STREAMING))(
    'a subscription over %s ends when its token expires',
    async ([tenantId, open]) => {
      await (await signedIn()).data(CALLER);
      const exp = Date.now() / 1000 + 2;
      const subscribe = `subscription { noteWritten(tenantId: "${tenantId}") { text } }`;
      using stream = open(await signedIn({ exp }), subscribe);
      await until('it ends', () => stream.ended);
      expect(stream.results).toMatchObject([
        { errors: [{ message: expect.stringContaining('expired') }] },
      ]);
      expect(Date.now() / 1000).toBeGreaterThanOrEqual(exp - 0.1);
    },
  );

  it.concurrent('a person or a key is one caller for idempotency, whatever the token', async () => {
    const replayed = async (client: Client) => {
      const variables = { input: { tenantId: 't', id: 'n', text: 'once' } };
      const headers = { 'idempotency-key': '"the-same"' };
      const response = await client.post('/graphql', { query: WRITE_NOTE, variables }, headers);
      expect(await response.json()).toEqual({ data: { noteWrite: { __typename: 'Note' } } });
      return response.headers.has('idempotent-replayed');
    };
    const key = await keyWith(on.a, {});
    const callers = [
      await signedIn({ sub: 'one', jti: 'first' }),
      await signedIn({ sub: 'one', jti: 'second' }),
      await signedIn({ sub: 'another' }),
      key.client,
      await rotateKey(on.a, { id: key.id }),
    ];
    const replays = [];
    for (const client of callers) replays.push(await replayed(client));
    expect(replays).toEqual([false, true, false, false, true]);
  });

  it("a new signing key works at once, a withdrawn one stops, and the issuer's outage spares the known", async () => {
    const old = await signedIn();
    issuer.keys.unshift(await signingKey('RS256'));
    const renewed = await signedIn();
    expect([await refusalOf(renewed), await refusalOf(old)]).toEqual([undefined, undefined]);

    await overrideSetting([on.a], 'platform.access.issuer_keys_seconds', 1);
    issuer.keys.pop();
    await expect.poll(() => refusalOf(old)).toContain('not signed with a key of the issuer');

    issuer.receiver.respond = answer(500);
    expect(await refusalOf(old)).toContain("UNAVAILABLE: The OIDC issuer's keys");
    expect(await refusalOf(await signedIn())).toBeUndefined();
  });
});
