import { expect, it } from 'vitest';
import { mutate } from '../support/carrier.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { startFleet } from '../support/fleet.ts';
import { createKey } from '../support/platform-api.ts';
import { STREAMING } from '../support/transports.ts';

const on = deploy(anyDatabase());

const CHANGES = `subscription ($after: String, $withUrl: Boolean!) {
  cardChanged(after: $after) { state card @include(if: $withUrl) { carrier { baseUrl } } }
}`;

it('shares the result of an event only among subscribers with the same request and rights', async () => {
  await using fleet = await startFleet(on.a);
  const { eventCursor: after } = await on.a.data('{ eventCursor }');
  using streams = new DisposableStack();
  const pairOf = async (role: 'ADMIN' | 'VIEWER', withUrl: boolean) => {
    const keys = [await createKey(on.a, role), await createKey(on.a, role)];
    return keys.map(({ client }) =>
      streams.use(STREAMING['graphql-ws'](client, CHANGES, { after, withUrl })),
    );
  };
  const pairs = [
    await pairOf('ADMIN', true),
    await pairOf('ADMIN', false),
    await pairOf('VIEWER', true),
  ];
  await expect.poll(() => on.a.metric('ballast_subscriptions')).toBe(6);
  await mutate(on.a, 'cardUpdate', { iccid: fleet.iccid, state: 'STOPPED' });

  const [admins, brief, viewers] = await Promise.all(
    pairs.map((pair) => Promise.all(pair.map((one) => one.at(0)))),
  );
  const card = { carrier: { baseUrl: fleet.sandbox.url } };
  expect(admins).toEqual(Array(2).fill({ data: { cardChanged: { state: 'STOPPED', card } } }));
  expect(brief).toEqual(Array(2).fill({ data: { cardChanged: { state: 'STOPPED' } } }));
  expect(JSON.stringify(viewers)).not.toContain(fleet.sandbox.url);
  const [first, second] = viewers!.map(({ errors }) => errors![0]!.extensions);
  expect([first!.code, second!.code]).toEqual(['FORBIDDEN', 'FORBIDDEN']);
  expect(first!.requestId).not.toBe(second!.requestId);
});
