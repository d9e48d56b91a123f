import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { expect, it } from 'vitest';
import { defineModule } from '../../server/index.ts';
import { ADMIN_TOKEN } from '../support/client.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { describeBehindNginx, startNginx } from '../support/nginx.ts';
import { notes, WRITE_NOTE, withNotes } from '../support/notes-module.ts';
import { APOLLO_MULTIPART, follow, partsOf, STREAM_TYPES } from '../support/streamed-reply.ts';

const authorization = `Bearer ${ADMIN_TOKEN}`;

const progress = defineModule({
  name: 'progress',
  create: () => ({}),
  routes: () => [
    {
      method: 'GET',
      path: '/progress',
      access: { role: 'VIEWER', tenants: 'none' },
      streams: true,
      async handle(_, { signal }) {
        async function* stream() {
          yield 'begun\n';
          await once(signal, 'abort');
        }
        return { status: 200, headers: { 'content-type': 'text/plain' }, stream: stream() };
      },
    },
  ],
});

describeBehindNginx('streamed replies', () => {
  const on = deploy(anyDatabase(), [...withNotes, progress]);

  async function subscribe(proxy: Awaited<ReturnType<typeof startNginx>>, accept: string) {
    const tenantId = randomUUID();
    const response = await proxy.fetch('/graphql', {
      method: 'POST',
      headers: { authorization, accept, 'content-type': 'application/json' },
      body: JSON.stringify({
        query: `subscription { noteWritten(tenantId: "${tenantId}") { text } }`,
      }),
    });
    const { written } = on.servers[0]!.application.serviceOf(notes);
    await expect.poll(() => written.listenerCount(tenantId)).toBe(1);
    const write = (text: string) =>
      on.a.data(WRITE_NOTE, { input: { tenantId, id: tenantId, text } });
    return { reply: follow(response), write };
  }

  it.for(STREAM_TYPES)('pass each event on as it comes, as %s', async (accept) => {
    await using proxy = await startNginx(on.a.url);
    const { reply, write } = await subscribe(proxy, accept);
    await write('at once');
    await expect.poll(() => reply.text).toContain('"at once"');
  });

  it("pass a route's stream on as it comes", async () => {
    await using proxy = await startNginx(on.a.url);
    const reply = follow(await proxy.fetch('/progress', { headers: { authorization } }));
    await expect.poll(() => reply.text).toBe('begun\n');
  });

  it("keep a quiet multipart subscription open with Apollo's heartbeat", async () => {
    await using proxy = await startNginx(on.a.url, 'proxy_read_timeout 9s;');
    const { reply, write } = await subscribe(proxy, APOLLO_MULTIPART);
    const parts = () => reply.end ?? partsOf(reply.text, 'graphql');
    await expect.poll(parts).toEqual([{}, {}, {}]);
    await write('late');
    await expect
      .poll(parts)
      .toContainEqual({ payload: { data: { noteWritten: { text: 'late' } } } });
  });

  it('keep a quiet plain multipart subscription open, with no extra part', async () => {
    await using proxy = await startNginx(on.a.url, 'proxy_read_timeout 9s;');
    const { reply, write } = await subscribe(proxy, 'multipart/mixed');
    await expect.poll(() => reply.end ?? reply.text).toMatch(/\r\n\r\n {2}/);
    await write('late');
    await expect
      .poll(() => partsOf(reply.text, '-'))
      .toEqual([{ data: { noteWritten: { text: 'late' } } }]);
  });
});
