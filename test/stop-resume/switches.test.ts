import { randomUUID } from 'node:crypto';
import { beforeAll, describe, it } from 'vitest';
import { mutate } from '../support/carrier.ts';
import type { Untyped } from '../support/client.ts';
import { deploy, describeOnBoth } from '../support/deployment.ts';
import {
  alertsAbout,
  historyOf,
  hurrySwitches,
  SETTLE_SECONDS,
  startFleet,
  switchCard,
} from '../support/fleet.ts';
import { auditEvents, createKey } from '../support/platform-api.ts';
import { freePort } from '../support/ports.ts';
import { STREAMING } from '../support/transports.ts';
import { until } from '../support/until.ts';

const MANUAL = { source: 'MANUAL' } as const;
const BULK = `... on BulkSwitch { id cardCount skipped { nodes { iccid reason } } }`;

describeOnBoth('switching cards', (kind) => {
  const on = deploy(kind);
  beforeAll(() => hurrySwitches([on.a, on.b]));

  describe.concurrent('in the main flow', () => {
    it('queues an automatic stop, sends it once, and streams it', async ({ expect }) => {
      await using fleet = await startFleet(on.a);
      const { iccid } = fleet;
      const { eventCursor } = await on.a.data('{ eventCursor }');
      using live = STREAMING['graphql-ws'](
        on.b,
        `subscription { switchRequestChanged(iccid: "${iccid}", after: "${eventCursor}") { state } }`,
      );
      const input = { iccid: iccid.toLowerCase(), requestId: randomUUID(), scene: 'arrears' };
      const answers = await Promise.all(
        [on.a, on.b].map((client) => switchCard(client, 'STOP', input)),
      );
      expect(answers[0].id).toBe(answers[1].id);
      expect(answers.map(({ state }) => state)).toContain('QUEUED');
      expect(await fleet.reaches('SUCCEEDED')).toMatchObject({
        state: 'STOPPED',
        records: [
          {
            action: 'STOP',
            source: 'AUTOMATIC',
            scene: 'arrears',
            attempt: 1,
            outcome: 'SUCCEEDED',
            actor: 'admin-token',
          },
        ],
      });
      expect(await switchCard(on.b, 'STOP', input)).toMatchObject({ state: 'SUCCEEDED' });
      expect(await switchCard(on.b, 'RESUME', input)).toEqual({ __typename: 'ConflictError' });
      expect(fleet.sent()).toEqual(['STOP_CARD']);
      await live.at(2);
      expect(live.results.map(({ data }) => data.switchRequestChanged.state)).toEqual([
        'QUEUED',
        'RUNNING',
        'SUCCEEDED',
      ]);
      expect(await auditEvents(on.a, { target: iccid })).toEqual([]);
    });

    it('sends a stop that times out once, and settles it by the status', async ({ expect }) => {
      await using fleet = await startFleet(on.a);
      fleet.sandbox.configure({ script: [{ kind: 'hang-after', operation: 'STOP_CARD' }] });
      expect(await switchCard(on.a, 'STOP', { iccid: fleet.iccid, ...MANUAL })).toMatchObject({
        state: 'UNCONFIRMED',
        card: { state: 'UNKNOWN', switchError: { category: 'TIMEOUT' } },
      });
      expect(await fleet.reaches('SUCCEEDED')).toMatchObject({
        state: 'STOPPED',
        records: [{ outcome: 'UNKNOWN', errorCategory: 'TIMEOUT' }],
      });
      const { card } = await on.b.data(`{ card(iccid: "${fleet.iccid}") { switchError { at } } }`);
      expect(card.switchError).toBeNull();
      expect(fleet.sent()).toEqual(['STOP_CARD']);
    });

    it('previews a bulk, paces it in observe mode, and reports each card', async ({ expect }) => {
      await using fleet = await startFleet(on.a, 12);
      await fleet.carrier.group({
        maxQps: 5,
        mode: 'OBSERVE',
        strict: true,
        operations: ['STOP_CARD'],
      });
      await mutate(on.b, 'carrierUpdate', { id: fleet.carrier.id, name: 'known to both' });
      const iccids = [...fleet.iccids, fleet.iccid.toLowerCase(), '0'.repeat(20), 'junk'];
      const skipped = [
        { iccid: '0'.repeat(20), reason: 'NOT_FOUND' },
        { iccid: 'junk', reason: 'INVALID' },
      ];
      const preview = `{ bulkSwitchPreview(action: STOP, iccids: ${JSON.stringify(iccids)}) { cardCount skipped { iccid reason } } }`;
      expect(await on.a.data(preview)).toEqual({ bulkSwitchPreview: { cardCount: 12, skipped } });
      const input = { requestId: randomUUID(), action: 'STOP', iccids };
      const bulk = await mutate(on.a, 'cardBulkSwitch', input, BULK);
      expect(bulk).toMatchObject({ cardCount: 12, skipped: { nodes: skipped } });
      expect(await mutate(on.b, 'cardBulkSwitch', input, BULK)).toEqual(bulk);
      expect(await mutate(on.b, 'cardBulkSwitch', { ...input, action: 'RESUME' })).toMatchObject({
        __typename: 'ConflictError',
      });
      const report = `{ bulkSwitch(id: "${bulk.id}") { finished progress { state count } requests { nodes { card { state } } } } }`;
      await expect
        .poll(async () => (await on.b.data(report)).bulkSwitch, { interval: 200 })
        .toEqual({
          finished: true,
          progress: expect.arrayContaining([{ state: 'SUCCEEDED', count: 12 }]),
          requests: { nodes: fleet.iccids.map(() => ({ card: { state: 'STOPPED' } })) },
        });
      expect(fleet.sandbox.stats().calls).toBe(12);
      expect(fleet.sandbox.stats().maxPerSecond).toBeLessThanOrEqual(5);
      expect(await auditEvents(on.a, { target: bulk.id })).toHaveLength(1);
    });
  });

  if (kind === 'embedded') return;

  describe.concurrent('in every other case', () => {
    it('answers a manual switch past a full limit, for an OPERATOR, and audits it', async ({
      expect,
    }) => {
      await using fleet = await startFleet(on.a);
      const { iccid } = fleet;
      await fleet.carrier.group({ maxQps: 1, operations: ['STOP_CARD', 'START_CARD'] });
      const { client } = await createKey(on.a, 'SERVICE');
      for (const source of ['MANUAL', 'CHANNEL_THRESHOLD', 'AUTO_RENEWAL'] as const) {
        await expect(switchCard(client, 'STOP', { iccid, source })).rejects.toMatchObject({
          code: 'FORBIDDEN',
        });
      }
      expect(await switchCard(on.a, 'RESUME', { iccid, ...MANUAL })).toMatchObject({
        state: 'SUCCEEDED',
        error: null,
      });
      expect(await switchCard(on.a, 'STOP', { iccid, ...MANUAL })).toMatchObject({
        card: { state: 'STOPPED' },
      });
      expect(await switchCard(on.a, 'STOP', { iccid, source: 'CHANNEL_THRESHOLD' })).toMatchObject({
        state: 'QUEUED',
      });
      const { records } = await fleet.reaches('SUCCEEDED', 'SUCCEEDED', 'SUCCEEDED');
      expect(records.map(({ outcome }) => outcome)).toEqual([
        'ALREADY_DONE',
        'SUCCEEDED',
        'SUCCEEDED',
      ]);
      expect(await auditEvents(on.a, { target: iccid })).toMatchObject([
        { action: 'cardStop' },
        { action: 'cardResume' },
      ]);
      await expect
        .poll(() => fleet.carrier.stats('exempt granted'))
        .toEqual({ exempt: 3, granted: 0 });
    });

    it('runs the last request after the one under way, and supersedes those between', async ({
      expect,
    }) => {
      await using fleet = await startFleet(on.a);
      const { iccid } = fleet;
      fleet.sandbox.configure({ latencyMs: 1500 });
      await switchCard(on.a, 'STOP', { iccid });
      await until('the stop arrives', () => fleet.sent().length);
      fleet.sandbox.configure({ latencyMs: 0 });
      await switchCard(on.b, 'STOP', { iccid });
      expect(await switchCard(on.b, 'RESUME', { iccid, ...MANUAL })).toMatchObject({
        state: 'QUEUED',
      });
      expect(await fleet.reaches('SUCCEEDED', 'SUPERSEDED', 'SUCCEEDED')).toMatchObject({
        state: 'ACTIVE',
      });
      expect(fleet.sent()).toEqual(['STOP_CARD', 'START_CARD']);
    });

    it('tries again what did not leave or was throttled, and fails on any other refusal', async ({
      expect,
    }) => {
      await using fleet = await startFleet(on.a);
      const { iccid, carrier, sandbox } = fleet;
      sandbox.configure({
        script: [
          { kind: 'refuse', code: 429, message: '已超出API最大流控限制' },
          { kind: 'refuse', code: 12, message: '该SIM卡信息不存在' },
        ],
      });
      await mutate(on.a, 'carrierUpdate', {
        id: carrier.id,
        baseUrl: `http://127.0.0.1:${await freePort()}`,
      });
      expect(await switchCard(on.a, 'STOP', { iccid, ...MANUAL })).toMatchObject({
        state: 'QUEUED',
        error: { category: 'NETWORK' },
      });
      await mutate(on.a, 'carrierUpdate', { id: carrier.id, baseUrl: sandbox.url });
      const { state, records } = await fleet.reaches('FAILED');
      expect(state).toBe('ACTIVE');
      expect(records.map(({ attempt }) => attempt)).toEqual(records.map((_, index) => index + 1));
      expect(records.slice(-3)).toMatchObject([
        { outcome: 'FAILED', errorCategory: 'NETWORK' },
        { outcome: 'FAILED', errorCategory: 'UPSTREAM_THROTTLED' },
        { outcome: 'FAILED', errorCategory: 'CARD_NOT_FOUND', carrierCode: '12' },
      ]);
    });

    it('holds an automatic resume back until a doubtful stop can no longer land', async ({
      expect,
    }) => {
      await using fleet = await startFleet(on.a);
      fleet.sandbox.configure({ script: [{ kind: 'error-before' }] });
      await switchCard(on.a, 'STOP', { iccid: fleet.iccid });
      await fleet.reaches('UNCONFIRMED');
      await switchCard(on.b, 'RESUME', { iccid: fleet.iccid, source: 'AUTO_RENEWAL' });
      expect(await fleet.reaches('FAILED', 'SUCCEEDED')).toMatchObject({ state: 'ACTIVE' });
      const [stop, resume] = fleet.switches();
      expect(resume!.at - stop!.at).toBeGreaterThan(SETTLE_SECONDS * 1000 - 10);
      expect(fleet.sent()).toHaveLength(2);
    });

    it('notices a stop that lands after a manual resume, and resumes once more', async ({
      expect,
    }) => {
      await using fleet = await startFleet(on.a);
      const { iccid, sandbox } = fleet;
      sandbox.configure({ script: [{ kind: 'pending', landAfterMs: 6000 }] });
      expect(await switchCard(on.a, 'STOP', { iccid, ...MANUAL })).toMatchObject({
        state: 'UNCONFIRMED',
      });
      expect(await switchCard(on.b, 'RESUME', { iccid, ...MANUAL })).toMatchObject({
        state: 'SUCCEEDED',
      });
      await until(
        'it is resumed again',
        async () => (await historyOf(on.a, iccid)).states[2] === 'SUCCEEDED',
      );
      expect(await historyOf(on.a, iccid)).toMatchObject({
        state: 'ACTIVE',
        records: [
          { outcome: 'ACCEPTED' },
          { outcome: 'ALREADY_DONE' },
          { action: 'RESUME', scene: 'recheck' },
        ],
      });
      expect([sandbox.stateOf(iccid), fleet.sent().length]).toEqual(['ACTIVE', 3]);
      expect(await alertsAbout(on.a, iccid)).toHaveLength(1);
    });

    it('alerts when a doubt cannot be settled, and settles it once it can', async ({ expect }) => {
      await using fleet = await startFleet(on.a);
      const noStatus = {
        kind: 'refuse',
        operation: 'QUERY_STATUS',
        message: 'not now',
        times: 99,
      } as const;
      fleet.sandbox.configure({
        script: [{ kind: 'cut-after', operation: 'STOP_CARD' }, noStatus],
      });
      await switchCard(on.a, 'STOP', { iccid: fleet.iccid });
      await expect.poll(() => alertsAbout(on.a, fleet.iccid), { interval: 200 }).toHaveLength(1);
      await fleet.reaches('UNCONFIRMED');
      fleet.sandbox.configure({ script: [] });
      await fleet.reaches('SUCCEEDED');
      expect(fleet.sent()).toEqual(['STOP_CARD']);
    });

    it('alerts too when the carrier of a doubtful switch is switched off', async ({ expect }) => {
      await using fleet = await startFleet(on.a);
      const { iccid } = fleet;
      fleet.sandbox.configure({ script: [{ kind: 'error-before' }] });
      await switchCard(on.a, 'STOP', { iccid, ...MANUAL });
      await until(
        'a status is stored',
        async () => (await historyOf(on.a, iccid)).state === 'ACTIVE',
      );
      await mutate(on.a, 'carrierUpdate', { id: fleet.carrier.id, enabled: false });
      await expect.poll(() => alertsAbout(on.a, iccid), { interval: 200 }).toHaveLength(1);
      expect(await historyOf(on.a, iccid)).toMatchObject({
        state: 'UNKNOWN',
        states: ['UNCONFIRMED'],
      });
    });

    it('keeps a card from being retired before its recheck', async ({ expect }) => {
      await using fleet = await startFleet(on.a);
      const { iccid } = fleet;
      fleet.sandbox.configure({ script: [{ kind: 'error-after' }] });
      await switchCard(on.a, 'STOP', { iccid, ...MANUAL });
      await fleet.reaches('SUCCEEDED');
      await switchCard(on.a, 'RESUME', { iccid, ...MANUAL });
      const retire = () => mutate(on.a, 'cardRetire', { iccid });
      await expect.poll(retire, { interval: 200 }).toMatchObject({ __typename: 'Card' });
      expect(fleet.sandbox.calls.at(-1)).toMatchObject({ operation: 'QUERY_STATUS' });
    });

    it("waits out a carrier's least interval, unless a person asks", async ({ expect }) => {
      await using fleet = await startFleet(on.a);
      const { iccid } = fleet;
      for (const client of [on.a, on.b]) {
        await mutate(client, 'carrierSwitchIntervalSet', {
          carrierId: fleet.carrier.id,
          seconds: 2,
        });
      }
      for (const action of ['STOP', 'RESUME'] as const) {
        expect(await switchCard(on.a, action, { iccid, ...MANUAL })).toMatchObject({
          state: 'SUCCEEDED',
        });
      }
      await switchCard(on.a, 'STOP', { iccid, source: 'CHANNEL_THRESHOLD' });
      await fleet.reaches('SUCCEEDED', 'SUCCEEDED', 'SUCCEEDED');
      const [, resume, stop] = fleet.switches();
      expect(stop!.at - resume!.at).toBeGreaterThan(1990);
    });

    it('ranks a bulk from its acceptance, and cancels what still waits', async ({ expect }) => {
      await using fleet = await startFleet(on.a, 3);
      const [older, newer, plain] = fleet.iccids as [string, string, string];
      const enable = async (enabled: boolean) => {
        for (const client of [on.a, on.b])
          await mutate(client, 'carrierUpdate', { id: fleet.carrier.id, enabled });
      };
      await enable(false);
      await switchCard(on.a, 'RESUME', { iccid: older });
      const input = { requestId: randomUUID(), action: 'STOP', iccids: fleet.iccids };
      const { id } = await mutate(on.a, 'cardBulkSwitch', input, BULK);
      await switchCard(on.b, 'RESUME', { iccid: newer });
      const cancelled: Untyped = await on.b.data(
        `mutation { cardBulkSwitchCancel(input: { id: "${id}" }) { ... on BulkSwitch { finished cancelledAt } } }`,
      );
      expect(cancelled.cardBulkSwitchCancel).toEqual({
        finished: true,
        cancelledAt: expect.any(String),
      });
      await enable(true);
      const statesOf = async (iccid: string) => (await historyOf(on.a, iccid)).states;
      await expect
        .poll(() => statesOf(newer), { interval: 200 })
        .toEqual(['SUPERSEDED', 'SUCCEEDED']);
      expect([await statesOf(older), await statesOf(plain)]).toEqual([
        ['SUPERSEDED', 'CANCELLED'],
        ['CANCELLED'],
      ]);
      expect(fleet.sent()).toEqual(['START_CARD']);
    });
  });
});
