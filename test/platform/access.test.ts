import { expect, it } from 'vitest';
import { deploy, describeOnBoth } from '../support/deployment.ts';
import { Hotel } from '../support/hotel.ts';
import { withNotes } from '../support/notes-module.ts';
import {
  allPages,
  auditEvents,
  createKey,
  KEY_CREATE,
  revokeKey,
} from '../support/platform-api.ts';

const READ = '{ stockHotels { nodes { hotelId } } }';

describeOnBoth('API keys', (kind) => {
  const on = deploy(kind, withNotes);

  it('work at once on every instance, and stop everywhere once revoked', async () => {
    const key = await createKey(on.a, 'VIEWER');
    const [here, there] = [key.client, on.b.as(key.token)];
    expect([await here.errorCode(READ), await there.errorCode(READ)]).toEqual([
      undefined,
      undefined,
    ]);
    expect(await revokeKey(on.a, key.id)).toEqual({
      __typename: 'ApiKey',
      revokedAt: expect.any(String),
    });
    expect(await here.errorCode(READ)).toBe('UNAUTHENTICATED');
    await expect.poll(() => there.errorCode(READ)).toBe('UNAUTHENTICATED');
  });

  it('are stored hashed, and audited once for each change, without the token', async () => {
    const key = await createKey(on.a, 'SERVICE', ['h']);
    const revoked = await revokeKey(on.a, key.id);
    expect(await revokeKey(on.b, key.id)).toEqual(revoked);
    const view = { name: 'a SERVICE key', role: 'SERVICE', tenantIds: ['h'] };
    expect(await auditEvents(on.a, { target: key.id })).toMatchObject([
      {
        action: 'apiKeyRevoke',
        actor: 'admin-token',
        before: { revoked: false },
        after: { ...view, revoked: true },
      },
      { action: 'apiKeyCreate', before: null, after: { ...view, revoked: false } },
    ]);
    const stored = [
      await on.sql('select k::text from platform_api_key k'),
      await on.sql('select e::text from platform_audit_event e'),
    ];
    expect(JSON.stringify(stored)).not.toContain(key.token.slice(5));
  });

  it('are listed newest first, revoked or not', async () => {
    const keys = [];
    for (let count = 0; count < 4; count++) keys.push(await createKey(on.a, 'VIEWER'));
    await revokeKey(on.a, keys[1]!.id);
    const working = await allPages(on.b, 'apiKeys', 'revoked: false', 'id createdAt');
    expect(working.map(({ id }) => id)).toEqual(
      expect.arrayContaining([keys[0]!.id, keys[2]!.id, keys[3]!.id]),
    );
    expect(working.map(({ id }) => id)).not.toContain(keys[1]!.id);
    const times = working.map(({ createdAt }) => createdAt as string);
    expect(times).toEqual(times.toSorted().reverse());
  });

  it('are refused with a blank name or an empty list of tenants', async () => {
    const { apiKeyCreate } = await on.a.data(KEY_CREATE, {
      input: { name: '', role: 'ADMIN', tenantIds: [] },
    });
    expect(apiKeyCreate).toMatchObject({ issues: [{ path: ['name'] }, { path: ['tenantIds'] }] });
    for (const id of ['nonsense', 'nul\0', '00000000-0000-4000-8000-000000000000']) {
      const outcome = await revokeKey(on.a, id).catch((error) => error.code);
      expect(outcome).toEqual(
        id.includes('\0') ? 'VALIDATION_FAILED' : { __typename: 'NotFoundError' },
      );
    }
  });

  it('check access before the input, and refuse a whole batch for one foreign hotel', async () => {
    const hotel = await Hotel.stocked(on.a, 5);
    const viewer = hotel.via((await createKey(on.a, 'VIEWER')).client);
    await expect(viewer.deduct({ qty: 0, date: 'never' })).rejects.toMatchObject({
      code: 'FORBIDDEN',
    });
    await expect(viewer.set({ total: -1, from: 'never' })).rejects.toMatchObject({
      code: 'FORBIDDEN',
    });
    const own = hotel.via((await createKey(on.a, 'OPERATOR', [hotel.id])).client);
    await expect(own.apply([{}, { hotelId: 'foreign' }])).rejects.toMatchObject({
      code: 'FORBIDDEN',
    });
    await expect(own.set({ total: 1 }, { total: 1, hotelId: 'foreign' })).rejects.toMatchObject({
      code: 'FORBIDDEN',
    });
    expect(await hotel.calendar()).toMatchObject([{ total: 5, used: 0 }]);
  });

  it('let a nested field ask for more than its root', async () => {
    const write =
      'mutation { noteWrite(input: { tenantId: "t", id: "n", text: "hi" }) { ... on Note { text secret } } }';
    expect(await (await createKey(on.a, 'OPERATOR')).client.send(write)).toMatchObject({
      data: { noteWrite: { text: 'hi', secret: null } },
      errors: [{ path: ['noteWrite', 'secret'], extensions: { code: 'FORBIDDEN' } }],
    });
    expect(await on.a.data(write)).toEqual({ noteWrite: { text: 'hi', secret: 'for admins' } });
  });

  it('leave only introspection open without a token', async () => {
    const nobody = on.a.as(null);
    expect(
      await nobody.data('{ __schema { queryType { ...T } } } fragment T on __Type { name }'),
    ).toEqual({
      __schema: { queryType: { name: 'Query' } },
    });
    const response = await nobody.post('/graphql', {
      query: '{ __typename ...Q } fragment Q on Query { noteGreeting }',
    });
    expect([response.status, response.headers.get('www-authenticate')]).toEqual([401, 'Bearer']);
  });
});
