import { randomUUID } from 'node:crypto';
import { expect, it } from 'vitest';
import { createGroup, mutate, TestCarrier } from '../support/carrier.ts';
import { deploy, describeOnPostgres } from '../support/deployment.ts';
import { countTypes } from '../support/hotel.ts';
import { allPages, auditEvents, createKey } from '../support/platform-api.ts';

describeOnPostgres('carriers and limit groups', () => {
  const on = deploy('PostgreSQL');

  it('are created, changed, listed and deleted, with an audit trail', async () => {
    const carrier = await TestCarrier.create(on.a, { baseUrl: 'https://carrier.test/secret-path' });
    const { id } = await carrier.group({ code: 'b', reservedQps: 1 });
    await carrier.group({ code: 'a', operations: ['OWN_THING'] });
    expect(
      await mutate(
        on.b,
        'limitGroupUpdate',
        { id, maxQps: 9, mode: null },
        '... on LimitGroup { maxQps reservedQps mode }',
      ),
    ).toMatchObject({ maxQps: 9, reservedQps: 1, mode: null });
    await mutate(on.a, 'carrierUpdate', { id: carrier.id, name: 'renamed' });
    const groups = () =>
      allPages(
        on.a,
        'limitGroups',
        `filter: { carrierId: "${carrier.id}" }`,
        'code carrier { name }',
      );
    expect(await groups()).toEqual(
      ['a', 'b'].map((code) => ({ code, carrier: { name: 'renamed' } })),
    );
    expect(await allPages(on.b, 'carriers', `code: "${carrier.code}"`, 'baseUrl')).toEqual([
      { baseUrl: 'https://carrier.test/secret-path' },
    ]);
    const { client: viewer } = await createKey(on.a, 'VIEWER');
    expect(await viewer.errorCode(`{ carrier(id: "${carrier.id}") { baseUrl } }`)).toBe(
      'FORBIDDEN',
    );
    const { gatewayChoices } = await viewer.data(
      '{ gatewayChoices { operations categories matchKinds } }',
    );
    expect(gatewayChoices.operations).toEqual(expect.arrayContaining(['STOP_CARD', 'OWN_THING']));
    expect([gatewayChoices.categories.length, gatewayChoices.matchKinds.length]).toEqual([11, 5]);

    await mutate(on.a, 'limitGroupDelete', { id });
    await mutate(on.a, 'carrierDelete', { id: carrier.id });
    expect(await groups()).toEqual([]);
    expect(await carrier.acquire()).toMatchObject({ __typename: 'NotFoundError' });
    expect(await auditEvents(on.a, { target: id })).toMatchObject([
      { action: 'limitGroupDelete', after: null },
      { action: 'limitGroupUpdate', before: { maxQps: 5 }, after: { maxQps: 9 } },
      { action: 'limitGroupCreate', before: null },
    ]);
    const trail = await auditEvents(on.a, { target: carrier.id });
    expect(trail).toHaveLength(3);
    expect(JSON.stringify(trail)).not.toContain('secret-path');
  });

  it('refuse what breaks their rules', async () => {
    const carrier = await TestCarrier.create(on.a);
    for (const input of [
      { maxQps: 0 },
      { reservedQps: 5 },
      { highPriorityOperations: ['STOP_CARD'] },
      { operations: [] },
      { operations: ['stop_card'] },
    ]) {
      expect(await carrier.group(input)).toMatchObject({ __typename: 'ValidationError' });
    }
    const { id } = await carrier.group({ code: 'one', reservedQps: 4, enabled: false });
    expect(await mutate(on.a, 'limitGroupUpdate', { id, maxQps: 4 })).toMatchObject({
      message: 'reservedQps: must be less than maxQps',
    });
    expect(await carrier.group()).toMatchObject({ message: expect.stringContaining('group one') });
    expect(await carrier.group({ code: 'one', operations: ['X'] })).toMatchObject({
      __typename: 'ConflictError',
    });
    expect(await createGroup(on.a, { carrierId: 'nobody' })).toMatchObject({
      __typename: 'NotFoundError',
    });
    await expect(TestCarrier.create(on.a, { code: carrier.code })).rejects.toThrow(
      'choose another',
    );
    await expect(TestCarrier.create(on.a, { safeOperations: ['STOP_CARD'] })).rejects.toThrow(
      'sent once',
    );
    await expect(TestCarrier.create(on.a, { baseUrl: 'https://u:p@c.test' })).rejects.toThrow(
      'no user',
    );
  });

  it('keep an operation in one group when saves race', async () => {
    const carrier = await TestCarrier.create(on.a);
    const operations = [randomUUID()];
    for (const carrierId of [carrier.id, null]) {
      const saves = [on.a, on.b, on.a, on.b].map((client) =>
        createGroup(client, { carrierId, operations }),
      );
      expect(countTypes(await Promise.all(saves))).toEqual({ LimitGroup: 1, ConflictError: 3 });
    }
  });

  it('are in force at once here, and soon everywhere', async () => {
    const carrier = await TestCarrier.create(on.a);
    expect(await carrier.via(on.b).acquire()).toMatchObject({ __typename: 'Permit' });
    await mutate(on.a, 'carrierUpdate', { id: carrier.id, enabled: false });
    expect(await carrier.acquire()).toMatchObject({ __typename: 'ConflictError' });
    await expect
      .poll(() => carrier.via(on.b).acquire())
      .toMatchObject({ __typename: 'ConflictError' });
  });
});
