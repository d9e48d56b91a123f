import { hash } from 'node:crypto';
import { expect, it } from 'vitest';
import { anyDatabase, createStore, startInstance } from '../support/deployment.ts';
import { AUDIENCE, startIssuer } from '../support/issuer.ts';
import { answer, type Respond } from '../support/receiver.ts';
import { reportFailure } from './data.ts';
import { see, useBrowser } from './tab.ts';

const open = useBrowser();

/** It signs everybody in at once. The first token is soon due for renewal. */
async function startLogin(claims: object) {
  const issuer = await startIssuer();
  const { url, receiver } = issuer;
  const serveKeys = receiver.respond;
  const grants: string[] = [];
  let challenge: string | null = null;
  const respond = async (...[response, received, count]: Parameters<Respond>) => {
    const reply = (body: object) =>
      answer(200, body, { 'content-type': 'application/json', 'access-control-allow-origin': '*' })(
        response,
        received,
        count,
      );
    const { pathname, searchParams } = received.url;
    if (pathname.endsWith('openid-configuration')) {
      const endpoints = {
        authorization_endpoint: `${url}/authorize`,
        token_endpoint: `${url}/token`,
      };
      return reply({ issuer: url, jwks_uri: `${receiver.url}/keys`, ...endpoints });
    }
    if (pathname.endsWith('/authorize')) {
      challenge = searchParams.get('code_challenge');
      const location = `${searchParams.get('redirect_uri')}?code=1&state=${searchParams.get('state')}`;
      return answer(302, '', { location })(response, received, count);
    }
    if (!pathname.endsWith('/token')) return serveKeys(response, received, count);
    const form = new URLSearchParams(received.body);
    const proven = hash('sha256', form.get('code_verifier') ?? '', 'base64url') === challenge;
    grants.push(form.get('refresh_token') ?? (proven ? 'code' : 'unproven'));
    const person = { sub: 'person-1', name: 'An operator', roles: ['OPERATOR'], ...claims };
    const access_token = await issuer.sign({ ...person, typ: 'Bearer' });
    const id_token = await issuer.sign({ ...person, typ: 'ID' });
    const expires_in = grants.length === 1 ? 62 : 600;
    reply({ access_token, id_token, refresh_token: 'renewal', expires_in });
  };
  receiver.respond = (...args) => void respond(...args);
  return { ...issuer, grants };
}

/** Opens the console of a new server, and signs in as a person with these claims. */
async function signIn(claims: object) {
  await using started = new AsyncDisposableStack();
  const login = started.use(await startLogin(claims));
  const store = started.use(await createStore(anyDatabase()));
  const server = started.use(
    await startInstance({
      ...store.env,
      BALLAST_OIDC_ISSUER: login.url,
      BALLAST_OIDC_AUDIENCE: AUDIENCE,
      BALLAST_OIDC_CLIENT_ID: 'console',
    }),
  );
  const expects = new RegExp(`^A request to ${login.url}|status of 403`);
  const tab = await open(server.client.as(null), 'page=notifications', { expects });
  await tab.button('Use your company login').click();
  return Object.assign(started.move(), { login, server, tab });
}

it('tells a person whose token names no tenants why nothing is shown', async () => {
  await using signedIn = await signIn({});
  const { page, button } = signedIn.tab;
  await see(page.getByText('This token has no claim "tenants", so it may see no tenant.'));
  await see(button('Use your company login'));
  await page.close();
});

it('signs in with PKCE, returns to its page, and stays live through a renewal', async () => {
  await using signedIn = await signIn({ tenants: '*' });
  const { login, server } = signedIn;
  const { page, link } = signedIn.tab;
  await see(page.getByText('An operator · Operator'));
  expect(page.url()).toBe(`${server.url}/?page=notifications`);
  await expect.poll(() => login.grants).toEqual(['code', 'renewal']);
  await reportFailure(server.client, 'After the renewal');
  await see(link('After the renewal'));
  await page.reload();
  await see(link('After the renewal'));
  await page.close();
});
