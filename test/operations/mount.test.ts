import { once } from 'node:events';
import { get } from 'node:http';
import { describe, expect, it } from 'vitest';
import { WebSocket } from 'ws';
import { bundledModules } from '../../modules/index.ts';
import { defineModule, mountServer, readConfig } from '../../server/index.ts';
import { Client } from '../support/client.ts';
import { startHostApplication } from '../support/host-application.ts';
import { openChannel, Tenant } from '../support/notifications-api.ts';
import { STREAMING, TRANSPORTS } from '../support/transports.ts';

const echo = defineModule({
  name: 'echo',
  create: ({ publicUrl }) => ({
    publicUrl,
    arrived: Promise.withResolvers<void>(),
    released: Promise.withResolvers<void>(),
  }),
  routes: ({ publicUrl, arrived, released }) => [
    {
      method: 'GET',
      path: '/echo/{word}',
      access: 'open',
      async handle({ params, query }) {
        if (params.word === 'slowly') {
          arrived.resolve();
          await released.promise;
        }
        return { status: 200, text: `${publicUrl()} ${params.word} ${query.get('and')}` };
      },
    },
  ],
});

const read = async (url: string, init?: RequestInit) => (await fetch(url, init)).text();

async function openSocket(url: string) {
  const socket = new WebSocket(url.replace('http', 'ws'));
  await once(socket, 'open');
  return async (message: string) => {
    socket.send(message);
    return String((await once(socket, 'message'))[0]);
  };
}

describe('a mounted server', () => {
  it('serves every transport, route and page under its path, and does its work', async () => {
    await using host = await startHostApplication(undefined, [...bundledModules, echo]);
    const url = `${host.origin}/ballast`;
    const client = new Client(url);
    for (const send of Object.values(TRANSPORTS)) {
      expect((await send(client, '{ modules }')).data.modules).toContain('echo');
    }
    expect(await read(`${url}/graphql?query={modules}`)).toContain('UNAUTHENTICATED');
    expect(await read(`${url}/echo/one?and=two`)).toBe(`${url} one two`);
    expect(await read(`${url}/readyz`)).toContain('"ready"');

    const offersHttp2 = { headers: { connection: 'Upgrade', upgrade: 'h2c' } };
    const [ready] = await once(get(`${url}/readyz`, offersHttp2), 'response');
    expect(ready.resume().statusCode).toBe(200);

    for (const [path, landing] of [
      ['?page=cards', '/?page=cards'],
      ['/graphql', '/graphql'],
    ]) {
      const page = await fetch(url + path, { headers: { accept: 'text/html' } });
      expect(page.url).toBe(url + landing);
      const links = [...(await page.text()).matchAll(/(?:src|href)="(?!data:)(.*?)"/g)];
      expect(links.length).toBeGreaterThan(1);
      for (const [, link] of links) {
        const { headers } = await fetch(new URL(link!, page.url));
        expect(headers.get('cache-control'), link).toContain('immutable');
      }
    }

    const { name } = await openChannel(client);
    const notification = await new Tenant(client).deliver({ channel: name });
    expect(notification).toMatchObject({ state: 'ACCEPTED' });

    for (const path of ['/', '/graphql', '/healthz', '/ballast-2/graphql', '/ballast/other?a=1']) {
      const init = { method: 'POST', body: 'its body' };
      expect(await read(host.origin + path, init)).toBe(`host ${path} its body`);
    }
    expect(await (await openSocket(`${host.origin}/graphql`))('hello')).toBe('host hello');
  });

  it("finishes what it accepted when it stops, and leaves the host's own alone", async () => {
    await using host = await startHostApplication({ path: '/' }, [echo]);
    const { origin, ballast } = host;
    const client = new Client(origin);
    expect(await client.data('{ modules }')).toEqual({ modules: ['platform', 'echo'] });
    const ask = await openSocket(`${origin}/chat`);
    const { arrived, released } = ballast.application.serviceOf(echo);
    const slow = read(`${origin}/echo/slowly?and=surely`);
    await arrived.promise;

    const stopped = ballast.stop();
    await expect.poll(() => client.errorCode('{ modules }')).toBe('UNAVAILABLE');
    released.resolve();
    expect(await slow).toBe(`${origin} slowly surely`);
    await stopped;

    expect((await fetch(`${origin}/readyz`)).status).toBe(503);
    using late = STREAMING['graphql-ws'](client, '{ modules }');
    await expect.poll(() => late.ended).toBe(true);
    expect([await read(origin), await ask('still')]).toEqual(['host /', 'host still']);
  });

  it.each(['ballast', '/a//b', '/a?b', '/..', '/:name'])('refuses the path %s', async (path) => {
    await expect(mountServer(readConfig({}), [], { path })).rejects.toThrow('must look like');
  });
});
