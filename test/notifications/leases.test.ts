import { beforeAll, describe, expect, it } from 'vitest';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { hang, holding, inTurn, openChannel, setDelivery } from '../support/outbox.ts';
import { overrideSetting, setSetting } from '../support/platform-api.ts';
import { answer, type Respond } from '../support/receiver.ts';

const TIMEOUT = 'notifications.delivery.timeout_seconds';
const LEASE = 'notifications.delivery.lease_seconds';

describe('leases and timeouts', () => {
  const on = deploy(anyDatabase());
  beforeAll(() => setDelivery([on.a, on.b], { poll_seconds: 3600, retry_base_seconds: 1 }));

  /** A real lease is announced when it is taken. One changed by hand needs some other event. */
  async function announce() {
    await using other = await openChannel(on.a, { enabled: false });
    await other.report();
  }

  const endLease = (id: string) =>
    on.sql(
      `update notifications_notification set lease_expires_at = now() - interval '1 s' where id = $1`,
      [id],
    );

  it('refuses a lease that does not outlast the timeout, whichever is changed', async () => {
    const refusal = { message: expect.stringContaining('the lease must outlast the timeout') };
    expect(await setSetting(on.a, LEASE, 15)).toMatchObject(refusal);
    expect(await setSetting(on.a, TIMEOUT, 60)).toMatchObject(refusal);
    await overrideSetting([on.a], LEASE, 16);
  });

  it('sends one request to a receiver that hangs, before its reply or within it', async () => {
    await overrideSetting([on.a, on.b], TIMEOUT, 1);
    const hangInBody: Respond = (response) => response.writeHead(200).write('{');
    const check = async (respond: Respond) => {
      await using channel = await openChannel(on.a, { respond });
      expect(await channel.reaches(await channel.report(), 'UNKNOWN')).toMatchObject({
        problem: 'The reply did not come in time.',
        dueAt: null,
      });
      await channel.received(1);
      expect(channel.requests).toHaveLength(1);
    };
    await Promise.all([check(hang), check(hangInBody)]);
  });

  it.concurrent('returns an expired claim to READY, and sends it once', async () => {
    await using channel = await openChannel(on.a, { enabled: false });
    const id = await channel.report();
    await channel.reaches(id, 'PAUSED_CONFIGURATION');
    await channel.update({ enabled: true });
    await on.sql(
      `update notifications_notification
       set state = 'CLAIMED', lease_token = gen_random_uuid(), lease_expires_at = now() + interval '1 s'
       where id = $1`,
      [id],
    );
    await announce();
    expect(await channel.reaches(id, 'ACCEPTED')).toMatchObject({ attemptCount: 1 });
    expect(channel.requests).toHaveLength(1);
  });

  it.concurrent('makes an expired send UNKNOWN, and keeps its late answer', async () => {
    const { respond, release } = holding();
    await using channel = await openChannel(on.a, { respond });
    const id = await channel.report();
    await channel.received(1);
    await endLease(id);
    await announce();
    const expired = await channel.reaches(id, 'UNKNOWN');
    expect(expired.attempts).toMatchObject([{ outcome: 'UNKNOWN', finishedAt: null }]);
    release();
    expect(await channel.hasFirstResult(id)).toMatchObject({
      state: 'UNKNOWN',
      updatedAt: expired.updatedAt,
      attempts: [{ outcome: 'ACCEPTED', httpStatus: 200, late: true }],
    });
    expect(channel.requests).toHaveLength(1);
  });

  it.concurrent('lets no earlier holder finish the send of a later one', async () => {
    const [first, second] = [holding(), holding()];
    const respond = inTurn(first.respond, second.respond, answer(500));
    await using channel = await openChannel(on.a, { respond, dropsDuplicates: true });
    const id = await channel.report();
    await channel.received(1);
    await endLease(id);
    await announce();
    await channel.received(2);
    first.release();
    expect(await channel.hasFirstResult(id)).toMatchObject({
      state: 'SENDING',
      attempts: [{ outcome: 'ACCEPTED', late: true }, { outcome: null }],
    });
    second.release();
    expect(await channel.reaches(id, 'ACCEPTED')).toMatchObject({
      attempts: [
        { late: true, outcome: 'ACCEPTED', httpStatus: 200 },
        { outcome: 'ACCEPTED', late: false },
      ],
    });
  });
});
