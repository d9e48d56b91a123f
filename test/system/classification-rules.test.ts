import { randomUUID } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { errorClassification } from '../../modules/error-classification/index.ts';
import { defineModule, query } from '../../server/index.ts';
import { newCard, report } from '../stop-resume/reports-api.ts';
import { mutate, TestCarrier } from '../support/carrier.ts';
import { classify, createRule, tryCreateRule, updateRule } from '../support/classification-api.ts';
import type { Untyped } from '../support/client.ts';
import {
  anyDatabase,
  createStore,
  deploy,
  describeOnBoth,
  startInstance,
} from '../support/deployment.ts';
import { historyOf, hurrySwitches, switchCard } from '../support/fleet.ts';
import { auditEvents } from '../support/platform-api.ts';
import { answer, startReceiver } from '../support/receiver.ts';

const DONE = 'ALREADY_IN_TARGET_STATE';

describe('rules, with the gateway', () => {
  const on = deploy(anyDatabase());

  it('never make a stop that landed behind a 503 show as failed', async () => {
    await hurrySwitches([on.a, on.b]);
    const message = 'Please hold the line';
    await using server = await startReceiver((response, received, count) => {
      const isSwitch = JSON.stringify(received).includes('STOP_CARD');
      const reply = isSwitch
        ? answer(503, { code: 9, message })
        : answer(200, { code: 0, data: { state: 'STOPPED' } });
      reply(response, received, count);
    });
    const carrier = await TestCarrier.create(on.a, { baseUrl: server.url });
    const carrierId = carrier.id;
    const stop = async () => {
      const { iccid } = await newCard(on.a, carrierId);
      await switchCard(on.a, 'STOP', { iccid });
      await expect.poll(async () => (await historyOf(on.a, iccid)).states).toEqual(['SUCCEEDED']);
      return (
        await on.a.data(
          `{ card(iccid: "${iccid}") { state records { nodes { outcome errorCategory } } } }`,
        )
      ).card;
    };
    const landed = (errorCategory: string) => ({
      state: 'STOPPED',
      records: { nodes: expect.arrayContaining([{ outcome: 'UNKNOWN', errorCategory }]) },
    });
    expect(await stop()).toEqual(landed('UPSTREAM_FAULT'));

    const rule = {
      keyword: message,
      matchKind: 'CONTAINS' as const,
      operations: ['STOP_CARD'],
      carrierId,
    };
    const kept = `{ unmatchedMessages { nodes { httpStatus classification { category }
      suggestedRule { keyword matchKind category operations carrierId } } } }`;
    await expect
      .poll(async () => (await on.b.data(kept)).unmatchedMessages.nodes)
      .toEqual([
        {
          httpStatus: 503,
          classification: { category: 'UPSTREAM_FAULT' },
          suggestedRule: { ...rule, category: 'UPSTREAM_FAULT' },
        },
      ]);

    for (const client of [on.a, on.b]) await createRule(client, { ...rule, category: 'BUSINESS' });
    expect(await stop()).toEqual(landed('BUSINESS'));
    expect(server.requests.filter((one) => JSON.stringify(one).includes('STOP_CARD'))).toHaveLength(
      2,
    );
  });

  it.each([
    [429, 'no rule', 'UPSTREAM_THROTTLED', 'FAILED'],
    [401, 'no rule', 'ACCOUNT_CONFIGURATION', 'FAILED'],
    [503, 'no rule', 'UPSTREAM_FAULT', 'UNKNOWN'],
    [400, 'no rule', 'BUSINESS', 'FAILED'],
    [200, '该SIM卡信息不存在', 'CARD_NOT_FOUND', 'FAILED'],
    [500, '该SIM卡信息不存在', 'CARD_NOT_FOUND', 'UNKNOWN'],
    [200, 'SIM卡已停机请勿重新操作', DONE, 'ALREADY_DONE'],
  ])(
    'read HTTP %i with %j alike in calls, trials and reports',
    async (httpStatus, message, category, outcome) => {
      await using server = await startReceiver(answer(httpStatus, { code: 9, message }));
      const carrier = await TestCarrier.create(on.a, { baseUrl: server.url });
      const operation = 'STOP_CARD';
      const { id: permitId } = await carrier.acquire({ operation });
      expect(await carrier.call({ operation, maxWaitMs: 5000 })).toMatchObject({ category });
      expect(await classify(on.a, { operation, message, httpStatus })).toMatchObject({ category });
      const refusal = { result: 'REFUSED', message, httpStatus, durationMs: 1 };
      expect(
        await mutate(
          on.a,
          'permitReport',
          { permitId, ...refusal },
          '... on PermitReported { category }',
        ),
      ).toMatchObject({ category });
      const { iccid } = await newCard(on.a, carrier.id);
      expect((await report(on.a, { iccid, ...refusal })).record).toMatchObject({
        errorCategory: category,
        outcome,
      });
    },
  );

  it('name only a carrier that exists, and go with it', async () => {
    const { id: carrierId } = await TestCarrier.create(on.a);
    const terms = { keyword: 'own words', category: 'BUSINESS' } as const;
    const id = await createRule(on.b, { ...terms, carrierId });
    for (const wrong of ['east', randomUUID(), carrierId.toUpperCase()]) {
      expect(await tryCreateRule(on.a, { ...terms, carrierId: wrong })).toMatchObject({
        issues: [{ path: ['carrierId'] }],
      });
      expect(await updateRule(on.a, { id, carrierId: wrong })).toEqual({
        __typename: 'ValidationError',
      });
    }
    await mutate(on.a, 'carrierDelete', { id: carrierId });
    expect(await updateRule(on.a, { id, priority: 1 })).toEqual({ __typename: 'NotFoundError' });
    expect((await auditEvents(on.a, { target: id }))[0]).toMatchObject({
      action: 'classificationRuleDelete',
    });
  });

  it.each([
    ['stop_card', 'must be written STOP_CARD'],
    ['Query Status', 'must be written QUERY_STATUS'],
    ['STOP_CARD START_CARD', 'give each operation on its own'],
    ['SEND_SMS,PING', 'give each operation on its own'],
  ])('refuse the operation %j with a hint, as groups and carriers do', async (name, hint) => {
    const carrier = await TestCarrier.create(on.a);
    const operations = [name];
    const rule = { keyword: 'x', category: 'BUSINESS', operations };
    for (const result of [
      await mutate(on.a, 'classificationRuleCreate', rule),
      await carrier.group({ operations }),
      await mutate(on.a, 'carrierUpdate', { id: carrier.id, safeOperations: operations }),
    ]) {
      expect(result).toEqual({
        __typename: 'ValidationError',
        message: expect.stringContaining(hint),
      });
    }
  });

  it('can be edited with a stored name or carrier that is refused today, as groups can', async () => {
    const id = await createRule(on.a, { keyword: 'old', category: 'BUSINESS' });
    const group = await (await TestCarrier.create(on.a)).group({ operations: ['sendSms'] });
    await on.sql(
      `update error_classification_rule set operations = '["stop_card"]', carrier_id = 'gone' where id = ${id}`,
    );
    await on.sql(`update gateway_limit_group set operations = '["A B"]' where id = $1`, [group.id]);
    const changes = { operations: ['stop_card', 'PING'], carrierId: 'gone', priority: 7 };
    expect(await updateRule(on.a, { id, ...changes })).toMatchObject(changes);
    expect(await mutate(on.a, 'limitGroupUpdate', { id: group.id, maxQps: 9 })).toEqual({
      __typename: 'LimitGroup',
    });
  });
});

describeOnBoth('rules for what is already done that 0.1.0 stored', (kind) => {
  const [STOP, START] = [['STOP_CARD'], ['START_CARD']];
  const BOTH = [...STOP, ...START];
  /** Keyword, kind and operations; then the operations and the state after the upgrade. */
  const STORED: [string, string, string[], string[], boolean][] = [
    ['该卡已 停机', 'CONTAINS', [], STOP, true],
    ['Already Suspended', 'PREFIX', BOTH, STOP, true],
    ['已复机', 'EQUALS', [], START, true],
    ['nothing to do', 'CONTAINS', [], [], false],
    ['E409', 'CODE', BOTH, BOTH, false],
    ['已停机|无需操作', 'REGEX', [], [], false],
    ['号码已停机', 'CONTAINS', START, START, false],
    ['号码已复机', 'CONTAINS', STOP, STOP, false],
    ['was fine', 'CONTAINS', STOP, STOP, true],
  ];

  it('are mended or switched off, with one alert that names them', async () => {
    const alerts: string[] = [];
    const listener = defineModule({
      name: 'listener',
      create: () => ({}),
      onAlert: async (_, { message }) => void alerts.push(message),
    });
    await using store = await createStore(kind);
    const start = () => startInstance(store.env, [errorClassification, listener]);
    {
      await using released = await start();
      const { migrator, database } = released.application;
      for (const _ of errorClassification.migrations!.slice(2))
        await migrator.down('error-classification');
      for (const [keyword, matchKind, operations] of STORED) {
        await query(
          database.fork(),
          `insert into error_classification_rule (keyword, match_kind, category, operations, priority, enabled)
           values ($1, $2, '${DONE}', $3::text::jsonb, 1, true)`,
          [keyword, matchKind, JSON.stringify(operations)],
        );
      }
    }
    const upgraded = await Promise.all(kind === 'embedded' ? [start()] : [start(), start()]);
    await Promise.all(upgraded.map((server) => server.stop()));
    {
      await using later = await start();
      const { client } = later;
      const { classificationRules } = await client.data(
        `{ classificationRules(filter: { category: ${DONE} }) { nodes { id keyword operations enabled } } }`,
      );
      const rules: Untyped[] = classificationRules.nodes;
      expect(rules).toMatchObject([
        ...STORED.map(([keyword, , , operations, enabled]) => ({ keyword, operations, enabled })),
        { keyword: 'SIM卡已激活请勿重新操作', operations: START },
        { keyword: 'SIM卡已停机请勿重新操作', operations: STOP },
      ]);
      const { id } = rules[3];
      expect(await updateRule(client, { id, priority: 2 })).toMatchObject({ priority: 2 });
      expect(await updateRule(client, { id, enabled: true })).toEqual({
        __typename: 'ValidationError',
      });
      expect(await updateRule(client, { id, enabled: true, operations: STOP })).toMatchObject({
        enabled: true,
      });
    }
    expect(alerts).toHaveLength(1);
    const unnamed = STORED.map(([keyword]) => keyword).filter((one) => !alerts[0]!.includes(one));
    expect(unnamed).toEqual(['was fine']);
    expect(alerts[0]).toMatch(/Switched off.*nothing to do.*Mended.*已复机.*now for START_CARD/);
  });
});
