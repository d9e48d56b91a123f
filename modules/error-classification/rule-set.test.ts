import * as fc from 'fast-check';
import { RE2JS } from 're2js';
import { describe, expect, it } from 'vitest';
import { ERROR_CATEGORIES, MATCH_KINDS, type MatchKind } from './choices.ts';
import { RuleSet } from './rule-set.ts';
import { type RuleTerms } from './rule-terms.ts';

const RUNS = { seed: 2031, numRuns: 200 };

const rule = (terms: Partial<RuleTerms>): RuleTerms => ({
  keyword: 'x',
  matchKind: 'CONTAINS',
  category: 'UPSTREAM_FAULT',
  operations: [],
  priority: 100,
  enabled: true,
  ...terms,
});

function matches(matchKind: MatchKind, keyword: string, message: string, code?: string) {
  const rules = new RuleSet([rule({ matchKind, keyword })]);
  return rules.classify({ operation: 'STOP_CARD', message, code }).rule !== null;
}

describe('a keyword', () => {
  it.each<[MatchKind, string, string, boolean]>([
    ['CONTAINS', 'sim 卡', '该ＳＩＭ\u3000卡\u200b不存在', true],
    ['CONTAINS', 'a.c', 'abc', false],
    ['EQUALS', 'Busy!', ' ｂｕｓｙ！\n', true],
    ['EQUALS', 'busy', 'busy now', false],
    ['PREFIX', 'busy', 'Busy now', true],
    ['PREFIX', 'now', 'Busy now', false],
    ['CODE', 'busy', 'busy', false],
  ])('of kind %s, %j, on %j gives %s', (kind, keyword, message, expected) => {
    expect(matches(kind, keyword, message)).toBe(expected);
  });

  it("of kind CODE is the carrier's whole code", () => {
    expect(matches('CODE', 'e12', '', 'Ｅ12 ')).toBe(true);
    expect(matches('CODE', 'e12', '', 'E120')).toBe(false);
  });

  it.each<[string, string, boolean]>([
    ['^ERROR \\d+$', 'error　４２', true],
    ['^\\D+$', 'abc', true],
    ['^\\D+$', '123', false],
    ['^\\S\\W\\w$', 'a-b', true],
    ['^\\p{Han}+\\PL$', '系统 繁忙 1', true],
    ['too +many\\s+calls\\ now', 'Too many calls now', true],
    ['^ab ?c$', 'ac', false],
    ['^rate[\\s_-]limit$', 'Rate limit', true],
    ['^rate[ _-]+limit$', 'RATE_LIMIT', true],
    ['^a[^x]b$', 'ab', false],
    ['^a[\\D]b$', 'ab', false],
    ['^失败（\\d）$', '失败(7)', true],
    ['^失败（\\d）$', '失败7', false],
    ['^ａ＋$', 'aa', false],
    ['^[Ａ-Ｃ０-９]{3}$', 'b42', true],
    ['^[ａ－ｃ]$', 'b', false],
    ['^[[:upper:]\\]]+$', 'a]B', true],
    ['^\\x{FF21}\\x20\\x42$', 'ab', true],
    ['^\\QA. （b\\E+$', 'a.(bb', true],
    ['(?P<Name>A)(?U)b+(?-i:C)', 'abc', true],
    ['^等待…$', '等待…', true],
  ])('of kind REGEX, %j, on %j gives %s', (pattern, message, expected) => {
    expect(matches('REGEX', pattern, message)).toBe(expected);
  });

  it('of any kind ignores letter case, white space and width, on either side', async () => {
    const widen = (one: string) =>
      /[!-~]/.test(one) ? String.fromCharCode(one.charCodeAt(0) + 0xfee0) : one;
    const disguise = fc.constantFrom<(one: string) => string>(
      (one) => one,
      (one) => one.toUpperCase(),
      (one) => ` ${one}\u3000`,
      widen,
    );
    const letters = fc.array(
      fc.tuple(fc.constantFrom(...Array.from('adswz09卡错.([\\+-')), disguise, disguise),
      { minLength: 1 },
    );
    await fc.assert(
      fc.property(fc.constantFrom(...MATCH_KINDS), letters, (kind, parts) => {
        const keyword = parts.map(([one, change]) => change(one)).join('');
        const message = parts.map(([one, , change]) => change(one)).join('');
        const written = kind === 'REGEX' ? RE2JS.quote(keyword) : keyword;
        expect(matches(kind, written, message, message)).toBe(true);
      }),
      RUNS,
    );
  });

  it('is looked for only in the first 1,000 characters', () => {
    expect(matches('CONTAINS', 'busy', `${'- '.repeat(996)}busy`)).toBe(true);
    expect(matches('CONTAINS', 'busy', `${'-'.repeat(997)}busy`)).toBe(false);
  });

  it('cannot make matching backtrack', () => {
    expect(matches('REGEX', '^(a+)+$', `${'a'.repeat(999)}!`)).toBe(false);
  });
});

describe('a set of rules', () => {
  it('gives the match that applies with the lowest priority, then the oldest, or BUSINESS', async () => {
    const rules = fc.record({
      keyword: fc.constantFrom('a', 'b'),
      category: fc.constantFrom(...ERROR_CATEGORIES),
      operations: fc.subarray(['STOP_CARD', 'START_CARD']),
      carrierId: fc.constantFrom(null, 'c1', 'c2'),
      priority: fc.nat(2),
      enabled: fc.boolean(),
    });
    await fc.assert(
      fc.property(fc.array(rules.map(rule), { maxLength: 30, size: 'max' }), (all) => {
        const fitting = all.filter(
          (one) =>
            one.enabled &&
            one.keyword === 'a' &&
            one.carrierId !== 'c2' &&
            one.operations.join() !== 'START_CARD',
        );
        const lowest = Math.min(...fitting.map(({ priority }) => priority));
        const winner = fitting.find(({ priority }) => priority === lowest) ?? null;
        const failure = { operation: 'STOP_CARD', message: 'a', carrierId: 'c1' };
        const found = new RuleSet(all).classify(failure);
        expect(found.rule).toBe(winner);
        expect(found.category).toBe(winner?.category ?? 'BUSINESS');
      }),
      RUNS,
    );
  });

  it.each([
    ['STOP_CARD', '已停机，请勿重新操作', 'ALREADY_IN_TARGET_STATE'],
    ['START_CARD', '已激活，请勿重新操作', 'ALREADY_IN_TARGET_STATE'],
    ['START_CARD', '已停机，请勿重新操作', 'BUSINESS'],
    ['START_CARD', 'Already stopped，请勿重新操作', 'BUSINESS'],
    ['STOP_CARD', '已激活，请勿重新操作', 'BUSINESS'],
    ['STOP_CARD', 'Already Active，请勿重新操作', 'BUSINESS'],
    ['START_CARD', '订单已 存在，请勿重新操作', 'BUSINESS'],
  ])(
    'with a broad rule for what is done, makes of %s and %j %s',
    (operation, message, category) => {
      const rules = new RuleSet([
        rule({ keyword: '请勿重新操作', category: 'ALREADY_IN_TARGET_STATE' }),
      ]);
      expect(rules.classify({ operation, message }).category).toBe(category);
    },
  );

  it.each([
    ['START_CARD', 'STOP_CARD', ['已复机', '已经开机', 'Already resumed']],
    ['STOP_CARD', 'START_CARD', ['已停用', '已经暂停', 'Already inactive']],
  ])('counts the words for a state as done for %s, and not for %s', (own, other, phrases) => {
    const rules = new RuleSet([rule({ category: 'ALREADY_IN_TARGET_STATE' })]);
    for (const phrase of phrases) {
      const categoryFor = (operation: string) =>
        rules.classify({ operation, message: `x ${phrase}` }).category;
      expect([own, other].map(categoryFor)).toEqual(['ALREADY_IN_TARGET_STATE', 'BUSINESS']);
    }
  });

  it.each([
    [403, 'QUOTA_EXHAUSTED', 'QUOTA_EXHAUSTED'],
    [403, 'CARD_NOT_FOUND', 'CARD_NOT_FOUND'],
    [403, null, 'ACCOUNT_CONFIGURATION'],
    [429, 'QUOTA_EXHAUSTED', 'QUOTA_EXHAUSTED'],
    [429, 'BAD_REQUEST', 'UPSTREAM_THROTTLED'],
    [401, 'UPSTREAM_THROTTLED', 'UPSTREAM_THROTTLED'],
    [401, 'BAD_REQUEST', 'ACCOUNT_CONFIGURATION'],
    [408, 'CARD_NOT_FOUND', 'UPSTREAM_FAULT'],
    [503, 'UPSTREAM_THROTTLED', 'UPSTREAM_FAULT'],
  ] as const)("makes of HTTP %i and a protocol's %s %s", (httpStatus, fallback, category) => {
    const failure = { operation: 'STOP_CARD', message: 'no', httpStatus, fallback };
    expect(new RuleSet([]).classify(failure).category).toBe(category);
  });

  it.each([2000, 5000])('heeds a 已存在 after %i characters', (length) => {
    const rules = new RuleSet([rule({ category: 'ALREADY_IN_TARGET_STATE' })]);
    const message = `${'x'.repeat(length)}已存在`;
    expect(rules.classify({ operation: 'START_CARD', message }).category).toBe('BUSINESS');
  });
});
