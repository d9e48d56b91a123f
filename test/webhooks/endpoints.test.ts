import { expect, it } from 'vitest';
import { inventory, webhooks } from '../../modules/index.ts';
import { mutate } from '../support/carrier.ts';
import { deploy, describeOnBoth } from '../support/deployment.ts';
import { Hotel } from '../support/hotel.ts';
import { auditEvents, createKey, overrideSetting } from '../support/platform-api.ts';
import { answer } from '../support/receiver.ts';
import {
  changeEndpoint,
  endpointsOf,
  keyOf,
  SECRET,
  sendToEndpoint,
  useEndpoint,
  verified,
} from '../support/webhooks-api.ts';

const UNUSED = { name: 'unused', topics: ['inventory.hold'] };

describeOnBoth('a webhook endpoint', (kind) => {
  const on = deploy(kind, [inventory, webhooks]);
  const now = async () => new Date((await on.sql(`select now() - interval '1 ms' as at`))[0].at);

  it('gets the events of its topics and tenants from its creation on, signed and in order', async () => {
    const [hotel, other] = [await Hotel.stocked(on.a, 9), await Hotel.stocked(on.a, 9)];
    await hotel.place('before');
    const hook = await useEndpoint(on.a, { tenantIds: [hotel.id] });
    await hotel.place('one');
    await other.place('foreign');
    await hotel.via(on.b).place('two');
    await expect.poll(() => hook.events().map(keyOf)).toEqual(['one', 'two']);
    expect(hook.events()[0]).toEqual({
      id: expect.stringMatching(/^evt_/),
      type: 'inventory.hold',
      timestamp: expect.any(String),
      tenantId: hotel.id,
      data: expect.objectContaining({ kind: 'PLACED' }),
    });
    await expect.poll(hook.read).toMatchObject({
      state: 'ACTIVE',
      lagSeconds: 0,
      nextEvent: null,
      lastDeliveredAt: expect.any(String),
    });
    const metric = `ballast_webhook_events_total{endpoint="${hook.name}"}`;
    const counts = await Promise.all([...new Set([on.a, on.b])].map((one) => one.metric(metric)));
    expect(counts.reduce((sum, count) => sum + count)).toBe(2);
  });

  it('keeps events while it is paused, skips one once, and replays with the same ids', async () => {
    const hotel = await Hotel.stocked(on.a, 9);
    const hook = await useEndpoint(on.a, { batchSize: 2 });
    await hook.change('Pause');
    const from = await now();
    for (const key of ['a', 'b', 'c', 'd']) await hotel.place(key);
    await on.a.data('{ eventCursor }');
    const { state, nextEvent, lagSeconds } = await hook.read();
    expect([state, keyOf(nextEvent), lagSeconds > 0]).toEqual(['PAUSED', 'a', true]);
    const skip = () => hook.change('Skip', { eventId: nextEvent.eventId });
    expect(keyOf((await skip()).nextEvent)).toBe('b');
    expect(await skip()).toMatchObject({ __typename: 'ConflictError' });
    // A replay from a later time must not pass over what waits.
    await hook.change('Replay', { from: await now() });
    expect(hook.receiver.requests).toEqual([]);

    await hook.change('Resume');
    await expect.poll(() => hook.events().map(keyOf)).toEqual(['b', 'c', 'd']);
    expect(hook.receiver.requests.map((request) => verified(request).length)).toEqual([2, 1]);
    const ids = hook.events().map(({ id }) => id);
    await hook.change('Replay', { from });
    await expect
      .poll(() => hook.events().map(({ id }) => id))
      .toEqual([...ids, nextEvent.eventId, ...ids]);
    expect(await hook.change('Replay', { from: '2999-01-01T00:00:00Z' })).toMatchObject({
      message: 'from: must not be in the future',
    });
    const actions = (await auditEvents(on.a, { target: hook.id })).map(({ action }) => action);
    expect(actions.toReversed()).toEqual(
      ['Create', 'Pause', 'Skip', 'Replay', 'Resume', 'Replay'].map(
        (verb) => `webhookEndpoint${verb}`,
      ),
    );
  });

  it('skips no event of a refused batch that was not tried alone, and then sends smaller batches', async () => {
    const hotel = await Hotel.stocked(on.a, 9);
    const hook = await useEndpoint(on.a, { batchSize: 4 }, (response, received) => {
      response.writeHead(verified(received).length > 2 ? 410 : 200).end();
    });
    await hook.change('Pause');
    const keys = ['a', 'b', 'c', 'd', 'e', 'f', 'g'];
    for (const key of keys) await hotel.place(key);
    await on.a.data('{ eventCursor }');
    await hook.change('Resume');
    await expect.poll(hook.read).toMatchObject({ state: 'PAUSED', failureCount: 1 });
    const { eventId } = (await hook.read()).nextEvent;
    expect((await hook.change('Skip', { eventId })).message).toContain('held several events');
    await hook.change('Resume');
    await expect.poll(hook.keys).toEqual(keys);
    const sizes = hook.receiver.requests.map((request) => verified(request).length);
    expect(sizes).toEqual([4, 1, 2, 2, 2]);
  });

  it('shows why it fails, waits as Retry-After asks, and follows no redirect', async () => {
    const hotel = await Hotel.stocked(on.a, 9);
    const hook = await useEndpoint(on.a, {}, answer(429, SECRET, { 'retry-after': '999999' }));
    await hotel.place('k');
    // The first retry does not wait that long.
    await expect
      .poll(hook.read, { timeout: 15_000 })
      .toMatchObject({ state: 'FAILING', failureCount: 2 });
    const { lastError, retryAt, nextEvent } = await hook.read();
    expect([lastError, keyOf(nextEvent)]).toEqual(['The receiver answered HTTP 429.', 'k']);
    expect((Date.parse(retryAt) - Date.now()) / 3_600_000).toBeCloseTo(1, 1);

    hook.respond = answer(307, '', { location: `${hook.receiver.url}/elsewhere` });
    await hook.change('Retry', {}, on.b);
    await expect.poll(async () => (await hook.read()).lastError).toContain('HTTP 307');
    hook.respond = answer(204);
    await hook.change('Update', { url: `${hook.receiver.url}/new` });
    await expect.poll(hook.read).toMatchObject({ state: 'ACTIVE', retryAt: null, lagSeconds: 0 });
    const { requests } = hook.receiver;
    expect(requests.map(({ url }) => url.pathname)).not.toContain('/elsewhere');
    expect(new Set(requests.map(({ headers }) => headers['webhook-id'])).size).toBe(1);
    expect(await hook.change('Retry')).toMatchObject({ __typename: 'ConflictError' });
  });

  it('shows a secret that it made once, signs with both after a rotation, and stores neither in the clear', async () => {
    const hook = await useEndpoint(on.a, { secret: null });
    const first = hook.created.secret;
    const { secret: second, endpoint } = await hook.change('RotateSecret');
    expect(endpoint.secretOverlapEndsAt).not.toBeNull();
    const test = async () => {
      expect(await hook.change('Test')).toMatchObject({ delivered: true, status: 200 });
      return hook.receiver.requests.at(-1)!;
    };
    const overlapping = await test();
    for (const secret of [first, second])
      expect(verified(overlapping, secret)).toMatchObject([{ type: 'webhooks.test' }]);
    await hook.change('Update', { secretOverlapSeconds: 0 });
    const later = await test();
    expect(verified(later, second)).toHaveLength(1);
    expect(() => verified(later, first)).toThrow('No matching signature');

    const audited = await auditEvents(on.a, { target: hook.id });
    await hook.change('Update', { secret: second, topics: ['inventory.hold'], tenantIds: null });
    expect(await auditEvents(on.a, { target: hook.id })).toEqual(audited);
    const stored = await on.sql('select * from webhooks_endpoint');
    const seen = JSON.stringify([audited, stored, await endpointsOf(on.a)]);
    for (const hidden of [first.slice(6), second.slice(6), 'private-path', 'private-token'])
      expect(seen).not.toContain(hidden);
  });

  it('refuses bad input, a taken name, and one endpoint too many', async () => {
    const { name, created, receiver } = await useEndpoint(on.a);
    expect(created.secret).toBeNull();
    const refusal = async (input: object) =>
      (await changeEndpoint(on.a, 'Create', { ...UNUSED, url: receiver.url, ...input })).message;
    expect(await refusal({ secret: 'whsec_c2hvcnQ=' })).toMatch(/^secret: must have at least 24/);
    expect(await refusal({ url: receiver.url.replace('//', '//user:word@') })).toMatch(
      /^url: must be an HTTPS/,
    );
    expect(await refusal({ topics: ['inventory.holds'] })).toContain('inventory.hold, inventory.');
    expect(await refusal({ tenantIds: [] })).toMatch(/^tenantIds: must name a tenant/);
    expect(await refusal({ batchSize: 0 })).toMatch(/^batchSize: /);
    expect(await refusal({ name })).toContain('an endpoint with this name');
    await overrideSetting([on.a], 'webhooks.endpoints.max_count', 1);
    expect(await refusal({})).toContain('as many endpoints as allowed');
  });

  it('is neither made, seen nor changed by a key that could not subscribe to its events', async () => {
    const all = await useEndpoint(on.a);
    const wider = await useEndpoint(on.a, { tenantIds: ['mine', 'theirs'] });
    const own = await useEndpoint(on.a, { tenantIds: ['mine'] });
    const { client: tenant } = await createKey(on.a, 'OPERATOR', ['mine']);
    expect((await endpointsOf(tenant)).map(({ id }) => id)).toEqual([own.id]);
    expect(await own.change('Pause', {}, tenant)).toMatchObject({ state: 'PAUSED' });
    for (const hook of [all, wider]) {
      expect(await hook.readAs(tenant)).toBeNull();
      for (const verb of ['Pause', 'Test'])
        expect(await hook.change(verb, {}, tenant)).toMatchObject({ __typename: 'NotFoundError' });
    }

    const input = { name: 'hooks only', role: 'ADMIN', modules: ['webhooks'] };
    const { token } = await mutate(on.a, 'apiKeyCreate', input, '... on ApiKeyCreated { token }');
    const limited = on.a.as(token);
    expect(await endpointsOf(limited)).toEqual([]);
    const { errors } = await sendToEndpoint(limited, 'Create', {
      ...UNUSED,
      url: own.receiver.url,
    });
    expect(errors).toMatchObject([{ extensions: { code: 'FORBIDDEN' } }]);
    expect(await all.change('Update', { url: own.receiver.url }, limited)).toMatchObject({
      __typename: 'NotFoundError',
    });
    expect(await on.a.data('{ eventConsumers { name } }')).toEqual({ eventConsumers: [] });
  });
});
