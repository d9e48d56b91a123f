// Alerts about circuits and channels: that they are queued, and when they stop escalating.
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { mutate, type TestCarrier } from '../support/carrier.ts';
import type { Untyped } from '../support/client.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { startFleet } from '../support/fleet.ts';
import { mutate as change, openChannel, Tenant } from '../support/notifications-api.ts';
import { answer } from '../support/receiver.ts';
import { until } from '../support/until.ts';

const DOWN = { faults: { 'error-before': 1 } };
const WRONG_PASSWORD = { faults: { refuse: 1 }, refusal: { code: 7, message: '密码错误' } };

const on = deploy(anyDatabase());

beforeAll(async () => {
  for (const name of ['desk', 'manager'])
    await change(on.a, 'channelCreate', { name, kind: 'WEBHOOK', url: on.a.url, enabled: false });
  const route = await mutate(on.a, 'notificationRouteCreate', {
    name: 'alerts',
    tenantIds: ['_platform'],
    channels: ['desk'],
    escalation: [{ afterSeconds: 3600, channels: ['manager'] }],
  });
  expect(route).toEqual({ __typename: 'NotificationRoute' });
});

/** Undefined until there is an alert with that key. */
async function stepsOf(key: string): Promise<Untyped[] | undefined> {
  const { notifications } = await on.b.data(
    `query ($key: String) {
      notifications(filter: { idOrKey: $key }) { nodes { pendingEscalations { channel } } }
    }`,
    { key },
  );
  return notifications.nodes[0]?.pendingEscalations;
}

async function callFiveCards(carrier: TestCarrier) {
  for (const n of [1, 2, 3, 4, 5])
    await carrier.call({
      operation: 'SET_SPEED_TIER',
      parameters: { iccid: `8986000000000000000${n}` },
    });
}

describe('an alert stops escalating', () => {
  it.each([
    ['circuit-open', DOWN],
    ['account', WRONG_PASSWORD],
  ])('when the circuit closes that gateway.%s told of, and no other does', async (trouble, how) => {
    await using mended = await startFleet(on.a);
    await using failing = await startFleet(on.a);
    for (const { sandbox, carrier } of [mended, failing]) {
      sandbox.configure(how);
      await callFiveCards(carrier);
      expect(await stepsOf(`gateway.${trouble}.${carrier.id}`)).toEqual([{ channel: 'manager' }]);
    }
    mended.sandbox.configure({ faults: {} });
    await mended.carrier.call();
    await until('it has closed', () => stepsOf(`gateway.circuit-closed.${mended.carrier.id}`));
    expect(await stepsOf(`gateway.${trouble}.${mended.carrier.id}`)).toEqual([]);
    expect(await stepsOf(`gateway.${trouble}.${failing.carrier.id}`)).toHaveLength(1);
  });

  it('when the channel recovers that it told of, and no other does', async () => {
    const mended = await openChannel(on.a, { name: 'ops' }, answer(401));
    await openChannel(on.a, { name: 'ops.night' }, answer(401));
    for (const channel of ['ops', 'ops.night']) await new Tenant(on.a).deliver({ channel });
    expect(await stepsOf('notifications.channel-broken.ops')).toHaveLength(1);
    mended.receiver.respond = answer(200);
    await new Tenant(on.a).deliver({ channel: 'ops' });
    expect(await stepsOf('notifications.channel-broken.ops')).toEqual([]);
    expect(await stepsOf('notifications.channel-broken.ops.night')).toHaveLength(1);
  });
});

it.each(['query_canceled', 'lock_not_available'])(
  'queues an alert whose first try met %s',
  async (condition) => {
    await on.sql(`create sequence ${condition}_tries`);
    await on.sql(`create function time_out_once() returns trigger language plpgsql as
      'begin if nextval(''${condition}_tries'') = 1 then raise ${condition}; end if; return null; end'`);
    onTestFinished(async () => {
      await on.sql('drop function time_out_once cascade');
    });
    await on.sql(
      'create trigger time_out_once after insert on notifications_alert execute function time_out_once()',
    );
    await using fleet = await startFleet(on.a);
    fleet.sandbox.configure(DOWN);
    await callFiveCards(fleet.carrier);
    expect(await stepsOf(`gateway.circuit-open.${fleet.carrier.id}`)).toHaveLength(1);
  },
);
