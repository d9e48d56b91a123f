import { expect, it } from 'vitest';
import { FIRST_KEYWORDS } from '../../modules/error-classification/first-keywords.ts';
import { errorClassification } from '../../modules/index.ts';
import type { Untyped } from '../support/client.ts';
import { emptyDeployment, expectSameAfterCopy } from '../support/config-sections.ts';

const VIEW = `{ classificationRules(first: 100) {
  nodes { keyword matchKind category operations priority enabled } } }`;
const CLASSIFY = '{ errorClassify(operation: "PING", message: "busy and late") { category } }';

it('copies, changes, orders and prunes rules, with duplicates and without a first rule that is gone', async () => {
  await using source = await emptyDeployment({});
  await using copy = await emptyDeployment({});
  const { classificationRules: first } = await source.client.data(
    '{ classificationRules(first: 100) { nodes { id keyword } } }',
  );
  expect(first.nodes.map(({ keyword }: Untyped) => keyword)).toEqual(FIRST_KEYWORDS);
  expect(await copy.diff(await source.export())).toEqual({ changes: [], problems: [] });

  const none = FIRST_KEYWORDS.map((keyword) => ({ keyword, deleted: true }));
  const wrong = { keyword: 'done', category: 'ALREADY_IN_TARGET_STATE' };
  // Only the last is refused: each first rule is known for what was installed.
  expect(await copy.refusals({ classificationRules: [...none, wrong] })).toEqual([
    expect.stringContaining(`classificationRules[${none.length}].operations`),
  ]);

  await source.mutate('classificationRuleDelete', { id: first.nodes[0].id });
  await source.mutate('classificationRuleUpdate', { id: first.nodes[1].id, enabled: false });
  const carrierId = await source.mutate(
    'carrierCreate',
    { code: 'north', name: 'North' },
    'Carrier',
  );
  const busy = { keyword: 'busy', category: 'UPSTREAM_THROTTLED' };
  const late = { keyword: 'late', category: 'TIMEOUT' };
  const rich = {
    keyword: '^e\\d+ ',
    matchKind: 'REGEX',
    category: 'BAD_REQUEST',
    operations: ['PING'],
    priority: 7,
    enabled: false,
  };
  for (const rule of [late, busy, busy, { ...rich, carrierId }])
    await source.mutate('classificationRuleCreate', rule);

  const actions = ['Create', 'Update', 'Delete'].map((one) => `classificationRule${one}`);
  const file = await expectSameAfterCopy(source, copy, VIEW, actions);
  expect(file.classificationRules.slice(0, 4)).toEqual([
    { ...rich, carrier: 'north' },
    late,
    busy,
    busy,
  ]);
  expect(file.classificationRules.at(-1)).toEqual({ keyword: FIRST_KEYWORDS[0], deleted: true });

  expect(await copy.client.data(CLASSIFY)).toEqual({ errorClassify: { category: 'TIMEOUT' } });
  const plain = { keyword: ` ${rich.keyword}`, category: 'NETWORK', carrier: 'north' };
  await copy.apply({ classificationRules: [busy, late, plain] }, { prune: true });
  expect(await copy.client.data(CLASSIFY)).toEqual({ errorClassify: { category: busy.category } });
  const usual = { matchKind: 'CONTAINS', operations: [], priority: 100, enabled: true };
  expect((await copy.client.data(VIEW)).classificationRules.nodes).toEqual(
    [busy, late, { keyword: '^e\\d+', category: 'NETWORK' }].map((rule) => ({ ...usual, ...rule })),
  );

  // A file can bring a first rule back.
  const back = { keyword: FIRST_KEYWORDS[0], category: 'QUOTA_EXHAUSTED' };
  await copy.apply({ classificationRules: [back] });
  expect((await copy.export()).classificationRules).toContainEqual(back);

  for (const keyword of FIRST_KEYWORDS.slice(0, 2)) {
    const without = { classificationRules: [{ keyword, deleted: true }] };
    const changed = keyword === back.keyword ? copy : source;
    expect(await changed.refusals(without)).toEqual([
      expect.stringMatching(/^classificationRules\[0\].deleted: .* --prune$/),
    ]);
    expect((await changed.diff(without)).changes).toContain(
      `remove classificationRules ${keyword}`,
    );
  }

  const unsafe = { keyword: 'done', category: 'ALREADY_IN_TARGET_STATE' };
  expect(
    await copy.refusals({ classificationRules: [{ ...late, deleted: true }, unsafe] }),
  ).toEqual([
    expect.stringContaining(
      'classificationRules[0].deleted: is only for a rule that Ballast comes with',
    ),
    expect.stringContaining('classificationRules[1].operations'),
  ]);
});

it("leaves out an earlier release's rules that can never match, and keeps those that can", async () => {
  await using upgraded = await emptyDeployment({});
  await upgraded.sql(`insert into error_classification_rule
    (keyword, match_kind, category, operations, carrier_id, priority, enabled) values
    ('gone', 'CONTAINS', 'TIMEOUT', '[]', 'no-such-carrier', 1, true),
    ('done', 'CONTAINS', 'ALREADY_IN_TARGET_STATE', '[]', null, 2, false),
    (' late ', 'CONTAINS', 'TIMEOUT', '["PING", "a, b"]', null, 3, true)`);
  const file = await upgraded.export();
  const late = { keyword: 'late', category: 'TIMEOUT', operations: ['PING', 'a, b'], priority: 3 };
  expect(file.classificationRules[0]).toEqual(late);
  expect(await upgraded.diff(file)).toEqual({ changes: [], problems: [] });
  const changes = await upgraded.apply({ classificationRules: [{ ...late, priority: 4 }] });
  expect(changes).toEqual(['update classificationRules late']);
});

it("takes a rule's carrier as text where no module owns carriers", async () => {
  await using alone = await emptyDeployment({}, [errorClassification]);
  const rule = { keyword: 'late', category: 'TIMEOUT', carrier: 'theirs' };
  await alone.apply({ classificationRules: [rule] });
  const { classificationRules } = await alone.client.data(
    '{ classificationRules(first: 1) { nodes { carrierId } } }',
  );
  expect(classificationRules.nodes).toEqual([{ carrierId: 'theirs' }]);
});
