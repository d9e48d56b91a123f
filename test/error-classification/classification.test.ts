import { describe, expect, it, onTestFinished } from 'vitest';
import { errorClassification } from '../../modules/error-classification/index.ts';
import type { RunningServer } from '../../server/index.ts';
import { graphql } from '../generated/gql.ts';
import type {
  ClassificationRuleCreateInput,
  UnmatchedMessageFilter,
} from '../generated/graphql.ts';
import {
  classify,
  createRule,
  deleteRule,
  tryCreateRule,
  updateRule,
} from '../support/classification-api.ts';
import type { Untyped } from '../support/client.ts';
import { type Deployment, deploy, describeOnBoth, startInstance } from '../support/deployment.ts';
import { allPages, auditEvents, overrideSetting } from '../support/platform-api.ts';

const MAX_MESSAGES = 'error_classification.unmatched.max_messages';
const DONE = 'ALREADY_IN_TARGET_STATE';
const operation = 'STOP_CARD';

const REAL_MESSAGES = {
  UPSTREAM_THROTTLED: ['已超出API最大流控限制', '已超出订购关系最大流控限制'],
  QUOTA_EXHAUSTED: ['今日调用次数已达上限'],
  ACCOUNT_CONFIGURATION: [
    '密码错误',
    '订购关系鉴权不通过',
    'IP地址鉴权不通过',
    'Token鉴权不通过',
    '白名单鉴权不通过',
    '应用状态不正常',
  ],
  CARD_NOT_FOUND: ['ICCID号不是所查询的集团下的用户', '该SIM卡信息不存在'],
  ALREADY_IN_TARGET_STATE: ['SIM卡已激活请勿重新操作'],
  BAD_REQUEST: ['请求参数个数不正确', '卡号数量超出限制范围'],
  UPSTREAM_FAULT: ['数据库错误', '通信失败', '系统繁忙'],
  BUSINESS: ['SIM卡未找到有效套餐订单'],
};

const UNMATCHED = graphql(`
  query Unmatched($filter: UnmatchedMessageFilter) {
    unmatchedMessages(filter: $filter) {
      nodes {
        message code operation carrierId count firstSeenAt lastSeenAt suggestedKeyword
        classification { category }
      }
    }
  }
`);

const PREVIEW = graphql(`
  query RulePreview($rule: ClassificationRuleCreateInput!, $replacesId: ID) {
    classificationRulePreview(rule: $rule, replacesId: $replacesId) {
      nodes { message { message } from to }
    }
  }
`);

const serviceOf = ({ application }: RunningServer) => application.serviceOf(errorClassification);

function fail(server: RunningServer, message: string, times = 1, carrierId?: string) {
  for (let done = 0; done < times; done++) {
    serviceOf(server).classifyFailure({ operation, message, carrierId });
  }
}

async function kept({ b }: Deployment, filter?: UnmatchedMessageFilter) {
  return (await b.data(UNMATCHED, { filter })).unmatchedMessages.nodes;
}

async function counts(on: Deployment, filter?: UnmatchedMessageFilter) {
  return (await kept(on, filter)).map(({ message, count }) => `${count} ${message}`);
}

/** Spares a test the pause between batches. */
async function written({ servers }: Deployment) {
  const buffers = servers.map(serviceOf).flatMap(({ matched, unmatched }) => [matched, unmatched]);
  await Promise.all(buffers.map((buffer) => buffer.flush()));
}

async function forgetMessages(on: Deployment) {
  await written(on);
  await on.sql('delete from error_classification_unmatched');
}

function mainFlow(on: Deployment) {
  it('puts each change of a rule in force at once, then everywhere, and audits it', async () => {
    const failure = { operation, message: 'Quota  used up', carrierId: 'c1' };
    const expectEverywhere = async (category: string) => {
      expect((await classify(on.a, failure)).category).toBe(category);
      await expect.poll(async () => (await classify(on.b, failure)).category).toBe(category);
    };
    const terms = { keyword: 'quota used', carrierId: 'c1', operations: [operation] };
    const id = await createRule(on.a, { ...terms, category: 'UPSTREAM_THROTTLED' });
    await expectEverywhere('UPSTREAM_THROTTLED');
    expect((await classify(on.b, failure)).rule).toEqual({ id, keyword: 'quota used' });
    expect((await classify(on.a, { ...failure, carrierId: 'c2' })).rule).toBeNull();

    expect(await updateRule(on.a, { id, enabled: false })).toMatchObject(terms);
    await expectEverywhere('BUSINESS');
    const changes = { enabled: true, carrierId: null, operations: [] };
    expect(await updateRule(on.a, { id, ...changes, category: 'BAD_REQUEST' })).toMatchObject(
      changes,
    );
    await expectEverywhere('BAD_REQUEST');
    expect(await deleteRule(on.a, id)).toMatchObject({ id, keyword: 'quota used' });
    await expectEverywhere('BUSINESS');

    expect(await auditEvents(on.b, { target: id })).toMatchObject([
      { action: 'classificationRuleDelete', before: changes, after: null },
      { action: 'classificationRuleUpdate', before: terms, after: changes },
      { action: 'classificationRuleUpdate', before: { enabled: true }, after: { enabled: false } },
      { action: 'classificationRuleCreate', before: null, after: terms },
    ]);
  });

  it('counts unmatched messages, masked and grouped, and lets one become a rule', async () => {
    const call = { operation, code: '77', carrierId: 'c1' };
    await classify(on.a, { operation, message: 'only asked about' });
    fail(on.servers[0]!, '系统繁忙');
    fail(on.servers[0]!, 'error 12007');
    for (const [index, server] of on.servers.entries()) {
      const message = `卡8986001234567890123${index}的机卡绑定已锁定 1381234567${index} hunter2`;
      expect(serviceOf(server).classifyFailure({ ...call, message }, ['hunter2'])).toEqual({
        category: 'BUSINESS',
        rule: null,
      });
    }
    const message = expect.stringMatching(/^卡\d{20}的机卡绑定已锁定 \*{3} \*{3}$/);
    await expect
      .poll(() => kept(on))
      .toMatchObject([
        { ...call, message, count: 2, suggestedKeyword: '的机卡绑定已锁定' },
        { message: 'error 12007', code: null, carrierId: null, count: 1 },
      ]);

    const rule = { keyword: '的机卡绑定已锁定', category: 'BAD_REQUEST' } as const;
    expect((await on.a.data(PREVIEW, { rule })).classificationRulePreview.nodes).toEqual([
      { message: { message }, from: 'BUSINESS', to: 'BAD_REQUEST' },
    ]);
    await createRule(on.b, rule);
    expect(await counts(on, { hasRule: false })).toEqual(['1 error 12007']);
    expect(await kept(on, { hasRule: true })).toMatchObject([
      { classification: { category: 'BAD_REQUEST' } },
    ]);
  });
}

function seeds(on: Deployment) {
  it.each(Object.entries(REAL_MESSAGES))('know the messages of %s', async (category, messages) => {
    for (const keyword of messages) {
      for (const message of [keyword, keyword.replaceAll(/[a-z]+|./gi, '$& ')]) {
        const found = await classify(on.a, { operation: 'START_CARD', message });
        expect(found, message).toMatchObject({ category, rule: { keyword } });
      }
    }
  });

  it.each([
    ['STOP_CARD', 'SIM卡已激活请勿重新操作'],
    ['SET_SPEED_TIER', 'SIM 卡已激活请勿重新操作'],
    ['STOP_CARD', '已存在'],
    ['START_CARD', '已存在'],
    ['START_CARD', '工单已存在：SIM卡已激活请勿重新操作'],
    ['START_CARD', 'SIM卡已停机请勿重新操作'],
    ['START_CARD', ''],
  ])('do not let %s look done by %j', async (operation, message) => {
    expect(await classify(on.a, { operation, message })).toEqual({
      category: 'BUSINESS',
      rule: null,
    });
  });
}

function rules(on: Deployment) {
  it.each<[string, Partial<ClassificationRuleCreateInput>]>([
    ['keyword', { keyword: ' \u3000' }],
    ['keyword', { keyword: 'x'.repeat(257) }],
    ['keyword', { keyword: '(open', matchKind: 'REGEX' }],
    ['keyword', { keyword: '(a)\\1', matchKind: 'REGEX' }],
    ['keyword', { keyword: '\\w{999}', matchKind: 'REGEX' }],
    ['priority', { priority: -1 }],
    ['operations', { operations: Array.from({ length: 101 }, (_, index) => `OP_${index}`) }],
    ['category', { keyword: '订单已 存在', category: DONE, operations: ['START_CARD'] }],
    ['category', { keyword: '.*', matchKind: 'REGEX', category: DONE }],
    ['operations', { keyword: 'SIM卡已激活', category: DONE }],
    ['operations', { keyword: 'Already Active', category: DONE, operations: ['START_CARD', 'X'] }],
    ['operations', { keyword: '已(停机|激活)', matchKind: 'REGEX', category: DONE }],
    ['operations', { keyword: 'no-op', category: DONE }],
    ['operations', { keyword: 'no-op', category: DONE, operations: ['STOP_CARD', 'START_CARD'] }],
    ['operations', { keyword: '卡已停机', category: DONE, operations: ['START_CARD'] }],
    [
      'keyword',
      { keyword: '已(停机|激活)', matchKind: 'REGEX', category: DONE, operations: [operation] },
    ],
  ])('are refused for a bad %s, case %#', async (field, terms) => {
    expect(await tryCreateRule(on.a, { keyword: 'x', category: 'BAD_REQUEST', ...terms })).toEqual({
      __typename: 'ValidationError',
      issues: [{ path: [field] }],
    });
  });

  it('cannot be changed into what could not be created', async () => {
    const id = await createRule(on.a, {
      keyword: 'already active (',
      category: DONE,
      operations: ['START_CARD'],
    });
    const refused = { __typename: 'ValidationError' };
    expect(await updateRule(on.a, { id, operations: [] })).toEqual(refused);
    expect(await updateRule(on.a, { id, matchKind: 'REGEX' })).toEqual(refused);
    const read = `{ classificationRule(id: "${id}") { operations matchKind } }`;
    expect(await on.b.data(read)).toEqual({
      classificationRule: { operations: ['START_CARD'], matchKind: 'CONTAINS' },
    });
  });

  it.each(['999999', 'no id', '9'.repeat(30)])('are not found by the id %j', async (id) => {
    expect(await updateRule(on.a, { id, enabled: true })).toEqual({ __typename: 'NotFoundError' });
    expect(await deleteRule(on.a, id)).toEqual({ __typename: 'NotFoundError' });
    const read = `{ classificationRule(id: "${id}") { id } }`;
    expect(await on.a.data(read)).toEqual({ classificationRule: null });
  });

  it('run, and are listed, by priority and then by age', async () => {
    const add = (terms: Partial<ClassificationRuleCreateInput>) =>
      createRule(on.a, { keyword: 'In Order', category: 'BAD_REQUEST', ...terms });
    const late = await add({ priority: 10, operations: ['QUERY_USAGE'] });
    const older = await add({ priority: 9, carrierId: 'c1', category: 'UPSTREAM_FAULT' });
    const younger = await add({ priority: 9, matchKind: 'PREFIX' });
    const off = await add({ priority: 0, enabled: false });
    await updateRule(on.a, { id: older, keyword: 'in order' });
    const failure = { operation: 'QUERY_USAGE', message: 'in order', carrierId: 'c1' };
    expect((await classify(on.a, failure)).rule?.id).toBe(older);

    const listed = async (filter: string) => {
      const args = `filter: { keyword: "ＯＲＤＥＲ" ${filter} }`;
      return (await allPages(on.b, 'classificationRules', args, 'id')).map(({ id }) => id);
    };
    expect(await listed('')).toEqual([off, older, younger, late]);
    expect(await listed('enabled: true operation: "STOP_CARD"')).toEqual([older, younger]);
    expect(await listed('carrierId: "c2"')).toEqual([off, younger, late]);
    expect(await listed('category: UPSTREAM_FAULT')).toEqual([older]);
    expect(await listed('matchKind: PREFIX')).toEqual([younger]);
  });

  it.each([
    ['REGEX', 100, `where match_kind = 'REGEX'`],
    ['CODE', 1000, ''],
  ] as const)('of kind %s end at %i, even when two saves race', async (matchKind, most, where) => {
    onTestFinished(async () => {
      await on.sql(`delete from error_classification_rule where keyword = 'filler'`);
    });
    await on.sql(
      `insert into error_classification_rule (keyword, match_kind, category, operations, priority, enabled)
       select 'filler', '${matchKind}', 'BUSINESS', '[]', 1, false
       from generate_series(2, ${most} - (select count(*) from error_classification_rule ${where}))`,
    );
    const rule = { keyword: 'filler', matchKind, category: 'BUSINESS' } as const;
    const results = await Promise.all([on.a, on.b].map((admin) => tryCreateRule(admin, rule)));
    expect(results.map(({ __typename }) => __typename).sort()).toEqual([
      'ClassificationRule',
      'ConflictError',
    ]);
  });
}

function unmatchedMessages(on: Deployment) {
  it('keep their first time, and stay apart by carrier and by a short number', async () => {
    await forgetMessages(on);
    fail(on.servers[0]!, 'order 20310501001: error 1', 1, 'c1');
    await written(on);
    await on.sql(
      `update error_classification_unmatched set first_seen_at = '2020-01-01Z', last_seen_at = '2020-01-01Z'`,
    );
    fail(on.servers[1]!, 'Order 20310501002 : error 1', 2, 'c1');
    fail(on.servers[1]!, 'order 20310501003: error 2', 2, 'c1');
    fail(on.servers[0]!, 'order 20310501004: error 1', 1, 'c2');
    await written(on);
    expect(await allPages(on.a, 'unmatchedMessages', '', 'count')).toEqual(
      [3, 2, 1].map((count) => ({ count })),
    );
    const [first] = await kept(on);
    expect(first!.firstSeenAt).toBe('2020-01-01T00:00:00.000Z');
    expect(first!.lastSeenAt > first!.firstSeenAt).toBe(true);
    expect(await counts(on, { carrierId: 'c2' })).toEqual(['1 order 20310501004: error 1']);
    expect(await counts(on, { operation: 'START_CARD' })).toEqual([]);
  });

  it('that are frequent outlast a flood of rare ones, yet give way to a newly frequent one', async () => {
    await forgetMessages(on);
    await overrideSetting([on.a, on.b], MAX_MESSAGES, 2);
    fail(on.servers[0]!, 'common', 200);
    fail(on.servers[1]!, 'fading', 20);
    await written(on);
    for (let index = 0; index < 30; index++) fail(on.servers[index % 2]!, `rare ${index}`);
    await written(on);
    expect(await counts(on)).toEqual(['200 common', '20 fading']);

    // In each batch it is rarer than the one that it must replace.
    for (let batch = 0; batch < 5; batch++) {
      fail(on.servers[batch % 2]!, 'rising', 6);
      await written(on);
    }
    expect((await kept(on)).map(({ message }) => message)).toEqual(['common', 'rising']);

    await overrideSetting([on.a], MAX_MESSAGES, 1);
    await written(on);
    expect(await counts(on)).toEqual(['200 common']);
  });

  it('wait in memory while they cannot be written', async () => {
    await forgetMessages(on);
    await on.sql('alter table error_classification_unmatched rename to away');
    fail(on.servers[0]!, 'patient\0\ud800', 2);
    await expect(written(on)).rejects.toThrow('does not exist');
    await on.sql('alter table away rename to error_classification_unmatched');
    await written(on);
    await expect.poll(() => counts(on)).toEqual(['2 patient \ufffd']);
  });

  it('are found by their text, their code, and when they last came', async () => {
    await forgetMessages(on);
    fail(on.servers[0]!, 'Link is 100% down');
    serviceOf(on.servers[0]!).classifyFailure({ operation, message: 'old news', code: 'E7' });
    await written(on);
    await on.sql(
      `update error_classification_unmatched set last_seen_at = '2020-01-01Z' where code = 'E7'`,
    );
    expect(await counts(on, { search: '0% DOWN' })).toEqual(['1 Link is 100% down']);
    expect(await counts(on, { search: 'E7', hasRule: false })).toEqual(['1 old news']);
    const seenSince = '2020-01-02T00:00:00Z';
    expect(await counts(on, { seenSince, hasRule: false })).toEqual(['1 Link is 100% down']);
  });

  it('are written when an instance stops', async () => {
    await forgetMessages(on);
    const leaving = await startInstance(on.env, [errorClassification]);
    fail(leaving, 'last words');
    await leaving.stop();
    expect(await counts(on)).toEqual(['1 last words']);
  });

  it('move in a preview only where the draft would win', async () => {
    await forgetMessages(on);
    fail(on.servers[0]!, 'link down', 2, 'c1');
    fail(on.servers[0]!, 'link slow', 1, 'c2');
    await written(on);
    const saved = await createRule(on.a, { keyword: 'down', category: 'UPSTREAM_FAULT' });
    const draft = { keyword: 'link', category: 'NETWORK' } as const;
    const moves = async (terms: Partial<ClassificationRuleCreateInput>, replacesId?: string) => {
      const data = await on.b.data(PREVIEW, { rule: { ...draft, ...terms }, replacesId });
      return data.classificationRulePreview.nodes.map(
        ({ message, from, to }) => `${message.message}: ${from} > ${to}`,
      );
    };
    const [down, slow] = ['link down: UPSTREAM_FAULT > NETWORK', 'link slow: BUSINESS > NETWORK'];
    expect(await moves({})).toEqual([slow]);
    expect(await moves({ priority: 99 })).toEqual([down, slow]);
    expect(await moves({ priority: 99, carrierId: 'c1' })).toEqual([down]);
    expect(await moves({ operations: ['START_CARD'] })).toEqual([]);
    expect(await moves({ keyword: 'slow' }, saved)).toEqual([
      'link down: UPSTREAM_FAULT > BUSINESS',
      slow,
    ]);
    await expect(moves({}, '0')).rejects.toMatchObject({ code: 'NOT_FOUND' });
    await expect(moves({ keyword: '(', matchKind: 'REGEX' })).rejects.toMatchObject({
      code: 'VALIDATION_FAILED',
    });
    expect((await classify(on.a, { operation, message: 'link slow' })).rule).toBeNull();
  });
}

function previews(on: Deployment) {
  async function moves(args: string) {
    const { page } = await on.b.data(`{ page: classificationRulePreview(${args}) {
      nodes { message { message } from to risk warning } } }`);
    return (page.nodes as Untyped[]).map(({ message, from, to, risk, warning }) => {
      expect(warning === null).toBe(risk === null);
      return `${message.message}: ${from} > ${to}, ${risk}`;
    });
  }

  it('take the HTTP status into account', async () => {
    await forgetMessages(on);
    const failure = { operation, message: 'hold on', httpStatus: 503 };
    serviceOf(on.servers[0]!).classifyFailure(failure);
    await written(on);
    const as = (category: string) =>
      moves(`rule: { keyword: "hold on", category: ${category}, operations: ["${operation}"] }`);
    expect(await as('UPSTREAM_FAULT')).toEqual([]);
    expect(await as('BUSINESS')).toEqual(['hold on: UPSTREAM_FAULT > BUSINESS, HIDES_FAULT']);
    expect(await as('UPSTREAM_THROTTLED')).toEqual([expect.stringContaining('SENT_AGAIN')]);
    expect(await as(DONE)).toEqual([expect.stringContaining('COUNTS_AS_DONE')]);
    await expect(classify(on.a, { ...failure, httpStatus: 5030 })).rejects.toMatchObject({
      code: 'VALIDATION_FAILED',
    });
  });

  it('show what each kind of change does to a message that a rule matches', async () => {
    await forgetMessages(on);
    fail(on.servers[0]!, 'core stalled pwd=hunter2');
    const id = await createRule(on.a, { keyword: 'stalled', category: 'UPSTREAM_FAULT' });
    const later = await createRule(on.a, { keyword: 'core', category: 'BUSINESS' });
    fail(on.servers[0]!, 'core stalled pwd=hunter2');
    await written(on);
    for (const change of [
      'rule: { keyword: "core st", category: BUSINESS, priority: 1 }',
      `replacesId: "${id}", rule: { keyword: "other", category: UPSTREAM_FAULT }`,
      `replacesId: "${id}", rule: { keyword: "stalled", category: UPSTREAM_FAULT, enabled: false }`,
      `replacesId: "${id}"`,
      `priorities: [{ id: "${later}", priority: 99 }]`,
    ]) {
      expect(await moves(change), change).toEqual([
        'core stalled pwd=***: UPSTREAM_FAULT > BUSINESS, COUNTS_AS_FAILED',
      ]);
    }
    expect(await moves(`replacesId: "${later}"`)).toEqual([]);
  });

  it('keep matched messages in room of their own', async () => {
    await forgetMessages(on);
    await overrideSetting([on.a, on.b], MAX_MESSAGES, 1);
    await overrideSetting([on.a, on.b], 'error_classification.matched.max_messages', 2);
    fail(on.servers[0]!, 'rare');
    for (let index = 0; index < 9; index++) fail(on.servers[index % 2]!, `系统繁忙 ${index}`, 5);
    await written(on);
    expect(await counts(on)).toEqual(['1 rare']);
    expect(await moves('rule: { keyword: "繁忙", category: BUSINESS }')).toHaveLength(2);
  });
}

describeOnBoth('error classification', (kind) => {
  const on = deploy(kind, [errorClassification]);
  mainFlow(on);
  if (kind === 'embedded') return;
  describe('the seeded rules', () => seeds(on));
  describe('rules', () => rules(on));
  describe('unmatched messages', () => unmatchedMessages(on));
  describe('previews', () => previews(on));
});
