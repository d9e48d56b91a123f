import { beforeAll, expect, it } from 'vitest';
import {
  acknowledge,
  acknowledgeAll,
  deliveries,
  reportMany,
  routedTenant,
} from '../support/acknowledging-api.ts';
import { Client } from '../support/client.ts';
import { createStore, deploy, describeOnPostgres, startInstance } from '../support/deployment.ts';
import { openChannel, setDelivery } from '../support/outbox.ts';
import { sql } from '../support/postgres.ts';
import { spawnBallast } from '../support/process.ts';
import { stuckTransaction } from '../support/stuck.ts';
import { until } from '../support/until.ts';

const HOUR = 3600;
const STEPS_WAIT_TO_COMMIT = `
  create or replace function wait_for_test() returns trigger language plpgsql
    as 'begin perform pg_advisory_xact_lock_shared(1); return null; end';
  create constraint trigger wait_for_test after insert on notifications_notification
    initially deferred for each row when (new.escalated_after_seconds is not null)
    execute function wait_for_test()`;
const WAITS_FOR_ROW = `
  select from pg_stat_activity where datname = current_database() and wait_event = 'transactionid'`;

/** Stops a worker that has taken a step, just before its commit. */
async function blockSteps(url: string) {
  await sql(url, STEPS_WAIT_TO_COMMIT);
  return stuckTransaction(url, 'select pg_advisory_xact_lock(1)');
}

describeOnPostgres('an escalation step and an acknowledgement', () => {
  const on = deploy('PostgreSQL');
  beforeAll(() => setDelivery([on.a, on.b], { poll_seconds: HOUR }));

  it('lets a step that is being taken win, and the waiting acknowledgement end the later ones', async () => {
    await using desk = await openChannel(on.a);
    await using manager = await openChannel(on.a);
    await using director = await openChannel(on.a);
    const steps = { 1: [manager.name], [HOUR]: [director.name] };
    const tenant = await routedTenant(on.a, [desk.name], steps);
    await using block = await blockSteps(on.databaseUrl);
    const { notification } = await tenant.report();
    await block.blocksSomeone();
    const waiting = acknowledge(on.b, notification);
    await until('the acknowledgement waits', async () => (await on.sql(WAITS_FOR_ROW)).length);
    await block.end();
    const { acknowledgedAt, pendingEscalations } = await waiting;
    expect(pendingEscalations).toEqual([]);
    await manager.allReach(1, 'ACCEPTED');
    const [escalated] = await deliveries(on.a, { channel: manager.name });
    expect(escalated.acknowledgedAt).toBe(acknowledgedAt);
    expect(Date.parse(escalated.createdAt)).toBeLessThanOrEqual(Date.parse(acknowledgedAt));
  });

  it('takes no part of a step whose first channel someone else holds', async () => {
    await using desk = await openChannel(on.a);
    await using manager = await openChannel(on.a);
    await using deputy = await openChannel(on.a);
    const tenant = await routedTenant(on.a, [desk.name], { [HOUR]: [manager.name, deputy.name] });
    const [held, free] = await reportMany(tenant, 2);
    await using block = await stuckTransaction(
      on.databaseUrl,
      'select from notifications_escalation where report_id = $1 order by channel limit 1 for key share',
      [held.id],
    );
    await on.sql('update notifications_escalation set due_at = now() where report_id = any($1)', [
      [held.id, free.id],
    ]);
    await desk.report();
    await until('the other is escalated', async () => {
      return (await deliveries(on.a, { reportId: free.id })).length === 3;
    });
    expect(await deliveries(on.a, { reportId: held.id })).toHaveLength(1);
    await block.end();
    await Promise.all([manager.allReach(2, 'ACCEPTED'), deputy.allReach(2, 'ACCEPTED')]);
  });

  it('gives each of 500 due reports one winner, against overlapping acknowledgements on two instances', async () => {
    await using desk = await openChannel(on.a, { enabled: false });
    await using manager = await openChannel(on.a, { enabled: false });
    await using deputy = await openChannel(on.a, { enabled: false });
    const tenant = await routedTenant(on.a, [desk.name], { [HOUR]: [manager.name, deputy.name] });
    const reports = [];
    for (let n = 0; n < 10; n++)
      reports.push(...(await reportMany(tenant, 50, { recordId: `part-${n % 5}` })));
    const own = { tenantId: tenant.id, channel: desk.name };
    const [early] = reports;
    await acknowledge(on.a, early);
    await on.sql(
      `update notifications_escalation set due_at = now() - hashtext(report_id::text) % 1000 * interval '1 ms' - interval '1 s'
       where channel = any($1)`,
      [[manager.name, deputy.name]],
    );
    await desk.report();
    await until('the first steps are taken', async () => {
      return Object.keys(await manager.counts()).length > 0;
    });
    const counts = await Promise.all([
      ...[0, 1, 2, 3, 4].map((n) => acknowledgeAll(on.a, { ...own, recordId: `part-${n}` })),
      acknowledgeAll(on.b, own),
      acknowledgeAll(on.a, own),
    ]);
    expect(counts.reduce((sum, { reportCount }) => sum + reportCount, 0)).toBe(499);
    const outcomes = await on.sql(
      `select distinct count(n.id)::int as told, coalesce(bool_or(n.created_at > ack.created_at), false) as late
       from notifications_acknowledgement as ack left join notifications_notification as n using (report_id)
       where report_id = any($1) group by report_id order by 1`,
      [reports.map(({ id }) => id)],
    );
    expect(outcomes).toEqual([
      { told: 0, late: false },
      { told: 2, late: false },
    ]);
    expect(await on.sql('select from notifications_escalation')).toEqual([]);
  });
});

describeOnPostgres('escalation through a crash', () => {
  it('tells each channel once, though the instance that took the steps is killed before its commit', async () => {
    await using store = await createStore('PostgreSQL');
    await using server = await spawnBallast(store.env);
    const admin = new Client(server.url);
    await setDelivery([admin], { poll_seconds: HOUR });
    await using desk = await openChannel(admin, { enabled: false });
    await using manager = await openChannel(admin);
    await using director = await openChannel(admin);
    const tenant = await routedTenant(admin, [desk.name], {
      1: [manager.name],
      2: [director.name],
    });
    await using block = await blockSteps(store.url);
    for (let n = 0; n < 5; n++) await reportMany(tenant, 50);
    await block.blocksSomeone();
    await server.kill('SIGKILL');
    // Else the commit that it has asked for would still go through.
    await block.query(
      `select pg_terminate_backend(pid) from pg_stat_activity
       where datname = current_database() and wait_event = 'advisory'`,
    );
    await block.end();

    await using one = await startInstance(store.env);
    await using two = await startInstance(store.env);
    [manager.admin, director.admin] = [one.client, two.client];
    for (const channel of [manager, director]) {
      await channel.allReach(250, 'ACCEPTED');
      expect(channel.requests).toHaveLength(250);
    }
    const told = await sql(
      store.url,
      `select count(*)::int as rows, count(distinct (report_id, channel))::int as pairs
       from notifications_notification where report_id is not null`,
    );
    expect(told).toEqual([{ rows: 500, pairs: 500 }]);
    expect(await sql(store.url, 'select from notifications_escalation')).toEqual([]);
  });
});
