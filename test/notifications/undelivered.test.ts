import { describe, expect, it } from 'vitest';
import { notifications } from '../../modules/notifications/index.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { mutate, openChannel, settled, Tenant } from '../support/notifications-api.ts';
import { inTurn } from '../support/outbox.ts';
import { overrideSetting } from '../support/platform-api.ts';
import { answer, type Respond } from '../support/receiver.ts';
import { until } from '../support/until.ts';

const on = deploy(anyDatabase(), [notifications]);
const use = (key: string, value: unknown) =>
  overrideSetting([on.a, on.b], `notifications.${key}`, value);

/** Gives the texts of the first alerts, once so many have come. */
async function openDesk(respond?: Respond) {
  const { name, receiver } = await openChannel(on.a, {}, respond);
  await use('routing.alert_channel', name);
  const told = async (count: number) => {
    await until('people are told', () => receiver.requests.length >= count);
    return receiver.requests.map(({ json }) => json.data.subject);
  };
  return { name, told };
}

describe('notifications that are in doubt or were given up', () => {
  it('are each counted in one alert, also after a retry, and so is an alert that is lost', async () => {
    const desk = await openDesk(inTurn(answer(500), answer(200)));
    const tenant = new Tenant(on.a);
    const unclear = await openChannel(on.a, {}, answer(500));
    const picky = await openChannel(on.a, { kind: 'SLACK' }, answer(400));
    await tenant.deliver({ channel: unclear.name });
    await tenant.deliver({ channel: unclear.name });
    const { id } = await tenant.deliver({ channel: picky.name });
    await use('alerts.quiet_seconds', 1);
    await use('alerts.undelivered_seconds', 1);
    const givenUp = `FAILED_RETRYABLE, to retry or discard: 1 on ${picky.name}.`;
    expect(await desk.told(2)).toEqual([
      `3 notifications need a person. ${givenUp} UNKNOWN, to close or resend: 2 on ${unclear.name}.`,
      `1 notification needs a person. UNKNOWN, to close or resend: 1 on ${desk.name}.`,
    ]);

    await settled(on.a, await mutate(on.a, 'notificationRetry', { tenantId: tenant.id, id }));
    expect((await desk.told(3)).slice(2)).toEqual([`1 notification needs a person. ${givenUp}`]);
  });

  it('wait out the quiet period, unless an operator has dealt with them', async () => {
    const desk = await openDesk();
    await on.sql('update notifications_alert set queued_at = now()');
    await use('alerts.undelivered_seconds', 1);
    const tenant = new Tenant(on.a);
    const { name: channel } = await openChannel(on.a, {}, answer(500));
    const [{ id }, waiting] = [
      await tenant.deliver({ channel }),
      await tenant.deliver({ channel }),
    ];
    await until('they are overdue', () => Date.now() - Date.parse(waiting.createdAt) > 2200);
    await mutate(on.a, 'notificationClose', { tenantId: tenant.id, id, note: 'It came.' });
    await use('alerts.quiet_seconds', 1);
    expect(await desk.told(1)).toEqual([
      `1 notification needs a person. UNKNOWN, to close or resend: 1 on ${channel}.`,
    ]);
  });
});
