import { describe, expect, it } from 'vitest';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { notes, WRITE_NOTE, withNotes } from '../support/notes-module.ts';
import { createKey, revokeKey } from '../support/platform-api.ts';
import { APOLLO_MULTIPART, follow, partsOf } from '../support/streamed-reply.ts';

const EVENT = { data: { noteWritten: { text: 'hello' } } };
const errors = [{ extensions: { code: 'UNAUTHENTICATED' } }];

describe('a multipart subscription', () => {
  const on = deploy(anyDatabase(), withNotes);

  it.for([
    [APOLLO_MULTIPART, 'graphql', [{}, { payload: EVENT }, { payload: null, errors }]],
    ['multipart/mixed', '-', [EVENT, { errors }]],
  ] as const)('frames its events and its end as %s asks', async ([accept, boundary, parts]) => {
    const key = await createKey(on.a, 'SERVICE');
    const query = `subscription { noteWritten(tenantId: "${boundary}") { text } }`;
    const response = await key.client.post('/graphql', { query }, { accept });
    expect(response.headers.get('content-type')).toContain(`boundary="${boundary}"`);
    const reply = follow(response);
    const { written } = on.servers[0]!.application.serviceOf(notes);
    await expect.poll(() => written.listenerCount(boundary)).toBe(1);
    await on.a.data(WRITE_NOTE, { input: { tenantId: boundary, id: boundary, text: 'hello' } });
    await expect.poll(() => reply.text).toContain('hello');
    await revokeKey(on.a, key.id);
    await expect.poll(() => reply.end).toBe('whole');
    // On a slow machine there may be further heartbeats.
    const received = partsOf(reply.text, boundary).filter(
      (part, index) => index === 0 || JSON.stringify(part) !== '{}',
    );
    expect(received).toMatchObject(parts);
    expect(reply.text.endsWith(`\r\n--${boundary}--\r\n`)).toBe(true);
  });
});
