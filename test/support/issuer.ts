import { randomUUID } from 'node:crypto';
import { exportJWK, generateKeyPair, type JWTPayload, SignJWT } from 'jose';
import { answer, startReceiver } from './receiver.ts';

export const AUDIENCE = 'ballast-api';

export async function signingKey(alg = 'ES256') {
  const { privateKey, publicKey } = await generateKeyPair(alg);
  const kid = randomUUID();
  return { privateKey, jwk: { ...(await exportJWK(publicKey)), alg, kid } };
}
type SigningKey = Awaited<ReturnType<typeof signingKey>>;

/** A local OIDC issuer. It publishes `keys`, and signs with the first unless given another. */
export async function startIssuer() {
  const keys: SigningKey[] = [await signingKey()];
  const receiver = await startReceiver((response, received, count) => {
    const body = received.url.pathname.endsWith('/staff/.well-known/openid-configuration')
      ? { issuer: url, jwks_uri: `${receiver.url}/keys` }
      : { keys: keys.map(({ jwk }) => jwk) };
    answer(200, body)(response, received, count);
  });
  const url: string = `${receiver.url}/staff`;
  const claimsWith = (claims: JWTPayload): JWTPayload => ({
    iss: url,
    aud: AUDIENCE,
    sub: randomUUID(),
    exp: Math.floor(Date.now() / 1000) + 600,
    groups: ['admins'],
    ...claims,
  });
  return {
    url,
    keys,
    receiver,
    claimsWith,
    sign: (claims: JWTPayload = {}, { privateKey, jwk }: SigningKey = keys[0]!) =>
      new SignJWT(claimsWith(claims))
        .setProtectedHeader({ alg: jwk.alg, kid: jwk.kid })
        .sign(privateKey),
    [Symbol.asyncDispose]: () => receiver[Symbol.asyncDispose](),
  };
}
