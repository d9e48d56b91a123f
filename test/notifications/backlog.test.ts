import { afterAll, beforeAll, beforeEach, expect, it } from 'vitest';
import { query } from '../../server/index.ts';
import type { Client, Untyped } from '../support/client.ts';
import { createStore, describeOnBoth, startInstance } from '../support/deployment.ts';
import { Tenant } from '../support/notifications-api.ts';
import { hang, holding, inTurn, openChannel, setDelivery } from '../support/outbox.ts';
import { pullAll } from '../support/public-events.ts';
import { answer, type Respond } from '../support/receiver.ts';
import { createSilence, endSilence } from '../support/silences-api.ts';

const REFUSE_STARTS = [
  `create function refuse() returns trigger language plpgsql as 'begin raise division_by_zero; end'`,
  'create trigger refuse before insert on notifications_attempt for each row execute function refuse()',
];

describeOnBoth('a backlog behind one place', (kind) => {
  const started = new AsyncDisposableStack();
  let admin: Client;
  let sql: (text: string, values?: unknown[]) => Promise<Untyped[]>;
  beforeAll(async () => {
    // One instance, so that only a result can free the place.
    const server = started.use(await startInstance(started.use(await createStore(kind)).env));
    admin = server.client;
    sql = (text, values) => query(server.application.database.fork(), text, values);
  });
  beforeEach(() => setDelivery([admin], { max_in_flight: 1 }));
  afterAll(() => started.disposeAsync());

  /** Three notifications. The first is under way until `release`, and `later` answers the others. */
  async function openBacklog(later: Respond = answer(200)) {
    const { respond, release } = holding();
    const channel = await openChannel(admin, { respond: inTurn(respond, later) });
    const ids = [await channel.report(), await channel.report(), await channel.report()];
    await channel.received(1);
    return { ...channel, ids, release };
  }

  it('starts the next in the commit of a result, and no more than that one', async () => {
    await using backlog = await openBacklog(hang);
    backlog.release();
    await backlog.received(2);
    const rows = await sql(
      'select state, xmin::text from notifications_notification where channel = $1 order by id',
      [backlog.name],
    );
    expect(rows.map(({ state }) => state)).toEqual(['ACCEPTED', 'SENDING', 'READY']);
    expect(rows[1].xmin).toBe(rows[0].xmin);
  });

  it('records a result while another request hangs', async () => {
    await setDelivery([admin], { max_in_flight: 8 });
    await using backlog = await openBacklog();
    await expect.poll(() => backlog.counts()).toEqual({ ACCEPTED: 2, SENDING: 1 });
  });

  it('publishes every state of each, with its attempts so far', async () => {
    const { eventCursor: after } = await admin.data('{ eventCursor }');
    await using backlog = await openBacklog();
    backlog.release();
    await backlog.allReach(3, 'ACCEPTED');
    const events = await pullAll(admin, { topics: ['notifications.notification'], after });
    expect(new Set(events.map(({ id }) => id)).size).toBe(events.length);
    for (const id of backlog.ids) {
      expect(
        events.map(({ data }) => data).filter((data) => data.notificationId === id),
      ).toMatchObject([
        { previousState: null, state: 'READY', attemptCount: 0 },
        { previousState: 'READY', state: 'CLAIMED', attemptCount: 0 },
        { previousState: 'CLAIMED', state: 'SENDING', attemptCount: 1 },
        { previousState: 'SENDING', state: 'ACCEPTED', attemptCount: 1 },
      ]);
    }
  });

  it('starts no more once its channel is off', async () => {
    await using backlog = await openBacklog();
    await backlog.update({ enabled: false });
    backlog.release();
    await expect.poll(() => backlog.counts()).toEqual({ ACCEPTED: 1, PAUSED_CONFIGURATION: 2 });
    expect(backlog.requests).toHaveLength(1);
  });

  it('starts no more once a silence matches', async () => {
    await using backlog = await openBacklog();
    const silence = await createSilence(admin, { channels: [backlog.name] });
    backlog.release();
    await expect.poll(() => backlog.counts()).toEqual({ ACCEPTED: 1, HELD: 2 });
    await endSilence(admin, silence);
    await backlog.allReach(3, 'ACCEPTED');
  });

  it('starts no more once the receiver throttles', async () => {
    await using backlog = await openBacklog(answer(429, '', { 'retry-after': '600' }));
    backlog.release();
    await expect.poll(() => backlog.counts()).toEqual({ ACCEPTED: 1, RETRY_WAIT: 1, READY: 1 });
    expect(backlog.requests).toHaveLength(2);
  });

  it('does not get the place that a CRITICAL one leaves', async () => {
    await using backlog = await openBacklog(inTurn(hang, answer(200), hang));
    await new Tenant(admin).report({ channel: backlog.name, severity: 'CRITICAL' });
    await expect.poll(() => backlog.counts()).toEqual({ ACCEPTED: 1, SENDING: 1, READY: 2 });
  });

  it('keeps a result though the next start fails', async () => {
    await using backlog = await openBacklog();
    for (const statement of REFUSE_STARTS) await sql(statement);
    backlog.release();
    await expect.poll(() => backlog.counts()).toEqual({ ACCEPTED: 1, READY: 2 });
    await sql('drop function refuse cascade');
    await backlog.allReach(3, 'ACCEPTED');
    expect(backlog.requests).toHaveLength(3);
  });
});
