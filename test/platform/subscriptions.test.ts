import { randomUUID } from 'node:crypto';
import { beforeEach, describe, expect, it } from 'vitest';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { notes, WRITE_NOTE, withNotes } from '../support/notes-module.ts';
import { createKey, overrideSetting, revokeKey } from '../support/platform-api.ts';
import { STREAMING } from '../support/transports.ts';

const SUBSCRIBE = 'subscription ($tenantId: ID!) { noteWritten(tenantId: $tenantId) { text } }';

describe('subscriptions', () => {
  const on = deploy(anyDatabase(), withNotes);
  const listeners = (tenantId: string) =>
    on.servers[0]!.application.serviceOf(notes).written.listenerCount(tenantId);
  const write = (tenantId: string, text: string) =>
    on.a.data(WRITE_NOTE, { input: { tenantId, id: tenantId, text } });
  beforeEach(() => expect.poll(() => on.a.metric('ballast_subscriptions')).toBe(0));

  describe.each(Object.entries(STREAMING))('over %s', (_, open) => {
    it('deliver events with fresh rows, and let go when the client leaves', async () => {
      const tenantId = randomUUID();
      using stream = open(on.a, SUBSCRIBE, { tenantId });
      await expect.poll(() => listeners(tenantId)).toBe(1);
      for (const [index, text] of ['first', 'changed'].entries()) {
        await write(tenantId, text);
        expect(await stream.at(index)).toEqual({ data: { noteWritten: { text } } });
      }
      stream.close();
      await expect.poll(() => listeners(tenantId)).toBe(0);
    });

    it('check access before they subscribe', async () => {
      const tenantId = randomUUID();
      for (const key of [
        await createKey(on.a, 'VIEWER'),
        await createKey(on.a, 'ADMIN', ['other']),
      ]) {
        using stream = open(key.client, SUBSCRIBE, { tenantId });
        expect(await stream.at(0)).toMatchObject({
          errors: [{ extensions: { code: 'FORBIDDEN' } }],
        });
        expect(listeners(tenantId)).toBe(0);
      }
    });

    it('end when their key is revoked on another instance, though no event comes', async () => {
      const tenantId = randomUUID();
      const [revoked, kept] = [await createKey(on.a, 'SERVICE'), await createKey(on.a, 'SERVICE')];
      using ending = open(revoked.client, SUBSCRIBE, { tenantId });
      using staying = open(kept.client, SUBSCRIBE, { tenantId });
      await expect.poll(() => listeners(tenantId)).toBe(2);
      await revokeKey(on.b, revoked.id);
      await expect.poll(() => ending.ended).toBe(true);
      await write(tenantId, 'later');
      expect(await staying.at(0)).toMatchObject({ data: { noteWritten: { text: 'later' } } });
      expect(ending.results).toMatchObject([
        { errors: [{ extensions: { code: 'UNAUTHENTICATED' } }] },
      ]);
    });

    it.each([
      ['platform.limits.max_subscriptions_per_key', 'LIMIT_EXCEEDED'],
      ['platform.limits.max_subscriptions', 'OVERLOADED'],
    ])('are bounded by %s', async (key, code) => {
      const tenantId = randomUUID();
      await overrideSetting([on.a], key, 1);
      using first = open(on.a, SUBSCRIBE, { tenantId });
      await expect.poll(() => listeners(tenantId)).toBe(1);
      using refused = open(on.a, SUBSCRIBE, { tenantId });
      expect(await refused.at(0)).toMatchObject({ errors: [{ extensions: { code } }] });
      first.close();
      await expect.poll(() => listeners(tenantId)).toBe(0);
      using _third = open(on.a, SUBSCRIBE, { tenantId });
      await expect.poll(() => listeners(tenantId)).toBe(1);
    });
  });
});
