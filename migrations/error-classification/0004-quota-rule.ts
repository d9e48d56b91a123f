import type { Migration } from '../../server/index.ts';

export const quotaRule: Migration = {
  name: '0004-quota-rule',
  up: [
    // Ahead of the other seeds, as the words may come together with those of a throttle.
    `insert into error_classification_rule (keyword, match_kind, category, operations, priority, enabled)
      values ('今日调用次数已达上限', 'CONTAINS', 'QUOTA_EXHAUSTED', '[]', 990, true)`,
  ],
  // Older code does not know the category.
  down: [`delete from error_classification_rule where category = 'QUOTA_EXHAUSTED'`],
};
