import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { beforeAll, describe, it } from 'vitest';
import { exportRows } from '../stop-resume/files-api.ts';
import { mutate } from '../support/carrier.ts';
import { circuitReaches } from '../support/circuits.ts';
import { Client } from '../support/client.ts';
import { createStore, deploy, describeOnPostgres, startInstance } from '../support/deployment.ts';
import {
  alertsAbout,
  cancelSwitch,
  historyOf,
  hurrySwitches,
  startFleet,
  switchCard,
} from '../support/fleet.ts';
import { auditEvents, setEverywhere } from '../support/platform-api.ts';
import { spawnBallast } from '../support/process.ts';
import { answer } from '../support/receiver.ts';
import { until } from '../support/until.ts';
import { oneLink } from '../support/vendors/onelink.ts';
import { twilio } from '../support/vendors/twilio.ts';
import { startVendor } from '../support/vendors/vendor.ts';

const MANUAL = { source: 'MANUAL' } as const;
const SLOWLY = { interval: 250, timeout: 60_000 };
const LOST_STOP = { kind: 'error-before', operation: 'STOP_CARD' } as const;
const WRONG_PASSWORD = { kind: 'refuse', message: '密码错误', times: 1000 } as const;
const RETRIED = '... on SwitchRequestsRetried { count skippedCount remaining }';

type Fleet = Awaited<ReturnType<typeof startFleet>>;

describeOnPostgres('switches on a bad day', () => {
  const on = deploy('PostgreSQL');
  beforeAll(async () => {
    const both = [on.a, on.b];
    await hurrySwitches(both);
    await setEverywhere(both, 'stop_resume.confirm.settle_seconds', 3);
    await setEverywhere(both, 'stop_resume.confirm.give_up_seconds', 1);
    await setEverywhere(both, 'stop_resume.switch.failure_alert_seconds', 2);
    await setEverywhere(both, 'gateway.circuit.account_pause_seconds', 1);
  });

  const bulkStop = async (iccids: string[]): Promise<string> => {
    const input = { requestId: randomUUID(), action: 'STOP', iccids };
    return (await mutate(on.a, 'cardBulkSwitch', input, '... on BulkSwitch { id }')).id;
  };
  const requestsOf = async ({ carrier }: Fleet) => {
    const { switchRequests } = await on.b.data(
      `{ switchRequests(filter: { carrierId: "${carrier.id}" }, first: 100) { nodes { state attemptCount waitReason } } }`,
    );
    return switchRequests.nodes as { state: string; attemptCount: number; waitReason: string }[];
  };
  const statesOf = async (fleet: Fleet) => (await requestsOf(fleet)).map(({ state }) => state);

  describe.concurrent('one that did not land', () => {
    it('is sent again after the least interval, also a manual one', async ({ expect }) => {
      await using fleet = await startFleet(on.a);
      for (const client of [on.a, on.b])
        await mutate(client, 'carrierSwitchIntervalSet', {
          carrierId: fleet.carrier.id,
          seconds: 7,
        });
      fleet.sandbox.configure({ script: [LOST_STOP] });
      await switchCard(on.a, 'STOP', { iccid: fleet.iccid, ...MANUAL });
      expect(await fleet.reaches('SUCCEEDED')).toMatchObject({
        state: 'STOPPED',
        records: [
          { attempt: 1, outcome: 'UNKNOWN' },
          { attempt: 2, outcome: 'SUCCEEDED' },
        ],
      });
      const [first, second] = fleet.switches();
      expect(second!.at - first!.at).toBeGreaterThan(6990);
    });

    it('is sent again if the card rests in a state that is neither active nor stopped', async ({
      expect,
    }) => {
      await using made = await startVendor(on.a, oneLink);
      const { account, receiver, iccid, carrier } = made;
      for (const client of [on.a, on.b])
        await mutate(client, 'carrierSwitchIntervalSet', { carrierId: carrier.id });
      account.status = '1';
      const { respond } = receiver;
      receiver.respond = (response, received, count) => {
        if (!received.url.pathname.includes('/change/')) return respond(response, received, count);
        receiver.respond = respond;
        return answer(503)(response, received, count);
      };
      await switchCard(on.a, 'RESUME', { iccid, ...MANUAL });
      await expect
        .poll(() => historyOf(on.b, iccid), SLOWLY)
        .toMatchObject({
          state: 'ACTIVE',
          states: ['SUCCEEDED'],
          records: [{ outcome: 'UNKNOWN' }, { outcome: 'SUCCEEDED' }],
        });
      expect(account).toMatchObject({ status: '2', switchCount: 1 });
    });

    it('is not sent again while the carrier says that a change is under way', async ({
      expect,
    }) => {
      await using made = await startVendor(on.a, twilio);
      const { account, iccid } = made;
      await switchCard(on.a, 'STOP', { iccid, ...MANUAL });
      await expect
        .poll(() => historyOf(on.b, iccid), SLOWLY)
        .toMatchObject({
          state: 'UNKNOWN',
          states: ['FAILED'],
          records: [{ outcome: 'ACCEPTED' }],
        });
      expect(account).toMatchObject({ status: 'scheduled', switchCount: 1 });
    });

    it('is sent again three times at most, also if it was accepted for later', async ({
      expect,
    }) => {
      await using fleet = await startFleet(on.a);
      const never = { kind: 'pending', landAfterMs: 3_600_000, times: 9 } as const;
      fleet.sandbox.configure({ script: [never] });
      await switchCard(on.a, 'STOP', { iccid: fleet.iccid });
      await expect.poll(() => statesOf(fleet), SLOWLY).toEqual(['FAILED']);
      expect(fleet.sent()).toHaveLength(4);
    });

    it('is not sent again after a cancelled request, a report or a cancelled bulk', async ({
      expect,
    }) => {
      await using fleet = await startFleet(on.a, 3);
      const [replaced, reported, ofBulk] = fleet.iccids as [string, string, string];
      fleet.sandbox.configure({ script: [{ ...LOST_STOP, times: 3 }] });
      await switchCard(on.a, 'STOP', { iccid: replaced });
      await until('it is in doubt', async () => (await statesOf(fleet))[0] === 'UNCONFIRMED');
      await cancelSwitch(on.b, (await switchCard(on.b, 'RESUME', { iccid: replaced })).id);
      await switchCard(on.a, 'STOP', { iccid: reported, ...MANUAL });
      await mutate(on.b, 'cardSwitchReport', {
        reportId: randomUUID(),
        iccid: reported,
        action: 'RESUME',
        result: 'NOT_SENT',
        finishedAt: new Date(),
      });
      const id = await bulkStop([ofBulk]);
      await until('it is in doubt', async () => (await statesOf(fleet))[0] === 'UNCONFIRMED');
      await on.b.data(`mutation { cardBulkSwitchCancel(input: { id: "${id}" }) { __typename } }`);
      await expect
        .poll(() => statesOf(fleet), SLOWLY)
        .toEqual(['FAILED', 'FAILED', 'CANCELLED', 'FAILED']);
      expect(fleet.sent()).toHaveLength(3);
      const filter = { carrierId: fleet.carrier.id };
      expect(await mutate(on.a, 'switchRequestBulkRetry', { filter }, RETRIED)).toMatchObject({
        count: 0,
        skippedCount: 3,
      });
    });

    it('is superseded by a report that comes while its resend or retry waits', async ({
      expect,
    }) => {
      await using fleet = await startFleet(on.a, 2);
      const [resent, retried] = fleet.iccids as [string, string];
      const carrierId = fleet.carrier.id;
      const setEnabled = async (enabled: boolean) => {
        for (const client of [on.a, on.b])
          await mutate(client, 'carrierUpdate', { id: carrierId, enabled });
      };
      for (const client of [on.a, on.b])
        await mutate(client, 'carrierSwitchIntervalSet', { carrierId, seconds: 10 });
      fleet.sandbox.configure({ script: [{ kind: 'refuse', message: 'Barred' }, LOST_STOP] });
      await switchCard(on.a, 'STOP', { iccid: retried, ...MANUAL });
      await switchCard(on.a, 'STOP', { iccid: resent, ...MANUAL });
      await expect.poll(() => statesOf(fleet), SLOWLY).toEqual(['QUEUED', 'FAILED']);
      await setEnabled(false);
      await mutate(on.a, 'switchRequestBulkRetry', { filter: { carrierId } }, RETRIED);
      expect(await statesOf(fleet)).toEqual(['QUEUED', 'QUEUED']);
      for (const iccid of fleet.iccids) {
        const report = { iccid, action: 'RESUME', result: 'SUCCEEDED', finishedAt: new Date() };
        await mutate(on.b, 'cardSwitchReport', { reportId: randomUUID(), ...report });
      }
      await setEnabled(true);
      await expect.poll(() => statesOf(fleet), SLOWLY).toEqual(['SUPERSEDED', 'SUPERSEDED']);
      expect(fleet.sent()).toHaveLength(2);
    });

    it('is neither given up nor alerted about while the circuit is open', async ({ expect }) => {
      await using fleet = await startFleet(on.a);
      const { iccid, sandbox } = fleet;
      sandbox.configure({ script: [LOST_STOP, WRONG_PASSWORD] });
      await switchCard(on.a, 'STOP', { iccid });
      const heldLong = 'select from stop_resume_request where iccid = $1 and held_seconds > 6';
      await expect.poll(() => on.sql(heldLong, [iccid]), SLOWLY).toHaveLength(1);
      expect(await requestsOf(fleet)).toMatchObject([
        { state: 'UNCONFIRMED', waitReason: 'CIRCUIT' },
      ]);
      sandbox.configure({ script: [] });
      await expect.poll(() => statesOf(fleet), SLOWLY).toEqual(['SUCCEEDED']);
      expect(await alertsAbout(on.a, iccid)).toEqual([]);
    });
  });

  describe.concurrent('under a refused account', () => {
    it('they wait, spend no attempt, and go on at the pace of the limit', async ({ expect }) => {
      await using fleet = await startFleet(on.a, 9);
      const { sandbox, iccid } = fleet;
      await fleet.carrier.group({
        maxQps: 3,
        mode: 'OBSERVE',
        strict: true,
        operations: ['STOP_CARD'],
      });
      sandbox.configure({ script: [{ ...WRONG_PASSWORD }] });
      expect(await switchCard(on.a, 'STOP', { iccid, ...MANUAL })).toMatchObject({
        state: 'QUEUED',
        error: { category: 'ACCOUNT_CONFIGURATION' },
      });
      await circuitReaches([on.a, on.b], fleet.carrier.id, 'OPEN');
      for (const other of fleet.iccids.slice(1, 6))
        await switchCard(on.b, 'STOP', { iccid: other });
      await bulkStop(fleet.iccids.slice(6));
      const parked =
        'select from stop_resume_request where carrier_id = $1 and feed_at is not null';
      await expect.poll(() => on.sql(parked, [fleet.carrier.id]), SLOWLY).toHaveLength(9);
      expect(await requestsOf(fleet)).toEqual(
        fleet.iccids.toReversed().map((one) => ({
          state: 'QUEUED',
          waitReason: 'CIRCUIT',
          attemptCount: one === iccid ? 1 : 0,
        })),
      );
      sandbox.configure({ script: [] });
      await expect.poll(() => statesOf(fleet), SLOWLY).toEqual(fleet.iccids.map(() => 'SUCCEEDED'));
      const times = fleet.switches().map(({ at }) => at);
      expect(times).toHaveLength(10);
      expect(times[9]! - times[1]!).toBeGreaterThan(1990);
    });

    it('one that alone is refused fails in the end', async ({ expect }) => {
      await using fleet = await startFleet(on.a);
      fleet.sandbox.configure({ script: [{ ...WRONG_PASSWORD, operation: 'STOP_CARD' }] });
      await switchCard(on.a, 'STOP', { iccid: fleet.iccid });
      await expect.poll(() => statesOf(fleet), SLOWLY).toEqual(['FAILED']);
      expect(fleet.sent()).toHaveLength(3);
    });
  });

  describe('those that fail for good', () => {
    it('raise one alert for each lot, are exported, and are retried once', async ({ expect }) => {
      await expect.poll(() => on.sql('select from stop_resume_failure'), SLOWLY).toEqual([]);
      await using fleet = await startFleet(on.a, 30);
      const { sandbox, iccid, carrier } = fleet;
      const lots = async () =>
        (await alertsAbout(on.b, 'Unpaid')).map(
          ({ content }) => /\d+ switch(es)?/.exec(content)?.[0],
        );
      sandbox.configure({
        script: [
          { kind: 'refuse', code: 12, message: '该SIM卡信息不存在', times: 2 },
          { kind: 'refuse', code: 7, message: 'Unpaid', times: 29 },
        ],
      });
      const bulkId = await bulkStop(fleet.iccids);
      await expect.poll(lots, SLOWLY).toEqual(['30 switches']);
      expect((await alertsAbout(on.b, 'Unpaid'))[0]!.content).toMatch(
        /28 at \S+ with BUSINESS.*2 at \S+ with CARD_NOT_FOUND/,
      );
      await switchCard(on.b, 'RESUME', { iccid, ...MANUAL });
      await expect.poll(lots, SLOWLY).toEqual(['1 switch', '30 switches']);

      const rows = await exportRows(on.b, 'switch-requests', { bulk: bulkId, state: 'FAILED' });
      expect(rows).toHaveLength(30);
      expect(rows).toContainEqual(
        expect.objectContaining({ action: 'STOP', carrier_code: '7', message: 'Unpaid' }),
      );
      expect(await exportRows(on.b, 'switch-requests', { bulk: bulkId, state: 'QUEUED' })).toEqual(
        [],
      );

      await carrier.group({ maxQps: 15, mode: 'OBSERVE', strict: true, operations: ['STOP_CARD'] });
      const retry = (client = on.a, dryRun = false) =>
        mutate(client, 'switchRequestBulkRetry', { filter: { bulkId }, dryRun }, RETRIED);
      expect(await retry(on.a, true)).toMatchObject({ count: 29, skippedCount: 1, remaining: 0 });
      expect(new Set(await statesOf(fleet))).toEqual(new Set(['FAILED']));
      const clicks = await Promise.all([retry(on.a), retry(on.b)]);
      expect(clicks.map(({ count }) => count)).toEqual(expect.arrayContaining([0, 29]));
      await expect
        .poll(async () => (await statesOf(fleet)).filter((one) => one === 'SUCCEEDED'), SLOWLY)
        .toHaveLength(29);
      const again = fleet.switches().slice(31);
      expect(again).toHaveLength(29);
      expect(again.at(-1)!.at - again[0]!.at).toBeGreaterThan(990);
      expect((await historyOf(on.a, iccid)).states).toEqual(['FAILED', 'FAILED']);
      expect(await auditEvents(on.a, { action: 'switchRequestBulkRetry' })).toContainEqual(
        expect.objectContaining({ after: { bulkId, retriedCount: 29, skippedCount: 1 } }),
      );
    });
  });
});

describeOnPostgres('the alert for switches that failed for good', () => {
  it('comes once, though its instance is killed while it writes it', async ({ expect }) => {
    await using store = await createStore('PostgreSQL');
    await using doomed = await spawnBallast(store.env);
    await using stack = new AsyncDisposableStack();
    const blocker = stack.adopt(new pg.Client(store.url), (client) => client.end());
    await blocker.connect();
    const rows = async (text: string) => (await blocker.query(text)).rows;
    const first = new Client(doomed.url);
    await setEverywhere([first], 'stop_resume.switch.failure_alert_seconds', 1);
    await using fleet = await startFleet(first, 5);
    fleet.sandbox.configure({ script: [{ kind: 'refuse', code: 7, message: 'Unpaid', times: 5 }] });

    // The job has taken the failures by the time that it waits here to write the alert.
    await rows(`begin; lock table notifications_alert in share mode`);
    const input = { requestId: randomUUID(), action: 'STOP', iccids: fleet.iccids };
    await mutate(first, 'cardBulkSwitch', input);
    const writing = `select from pg_locks where not granted and relation = 'notifications_alert'::regclass
      and database = (select oid from pg_database where datname = current_database())
      and pid in (select pid from pg_locks where relation = 'stop_resume_failure'::regclass)`;
    await expect.poll(() => rows(writing), SLOWLY).toHaveLength(1);
    await doomed.kill('SIGKILL');
    await rows('rollback');
    expect(await rows('select from stop_resume_failure')).toHaveLength(5);
    // As if its heartbeat had been missed for long enough.
    await rows(
      `update pgboss.job set heartbeat_on = now() - interval '1 min' where state = 'active'`,
    );

    await using survivor = await startInstance(store.env);
    await using other = await startInstance(store.env);
    const unfinished = `select from pgboss.job where name = 'stop-resume.failure-alert' and state < 'completed'`;
    await expect.poll(() => rows(unfinished), { ...SLOWLY, timeout: 90_000 }).toEqual([]);
    await expect
      .poll(() => alertsAbout(survivor.client, 'Unpaid'), SLOWLY)
      .toEqual([{ content: expect.stringContaining('5 switches have failed for good') }]);
    expect(await rows('select from stop_resume_failure')).toEqual([]);
    expect(await alertsAbout(other.client, 'failed for good')).toHaveLength(1);
  }, 180_000);
});
