import type { Migration } from '../../server/index.ts';

// In the order in which they run: a message that also tells of a failure does not count as done.
const SEEDS: [category: string, keyword: string, ...operations: string[]][] = [
  ['UPSTREAM_THROTTLED', '已超出API最大流控限制'],
  ['UPSTREAM_THROTTLED', '已超出订购关系最大流控限制'],
  ['ACCOUNT_CONFIGURATION', '密码错误'],
  ['ACCOUNT_CONFIGURATION', '订购关系鉴权不通过'],
  ['ACCOUNT_CONFIGURATION', 'IP地址鉴权不通过'],
  ['ACCOUNT_CONFIGURATION', 'Token鉴权不通过'],
  ['ACCOUNT_CONFIGURATION', '白名单鉴权不通过'],
  ['ACCOUNT_CONFIGURATION', '应用状态不正常'],
  ['CARD_NOT_FOUND', 'ICCID号不是所查询的集团下的用户'],
  ['CARD_NOT_FOUND', '该SIM卡信息不存在'],
  ['BAD_REQUEST', '请求参数个数不正确'],
  ['BAD_REQUEST', '卡号数量超出限制范围'],
  ['UPSTREAM_FAULT', '数据库错误'],
  ['UPSTREAM_FAULT', '通信失败'],
  ['UPSTREAM_FAULT', '系统繁忙'],
  ['BUSINESS', 'SIM卡未找到有效套餐订单'],
  ['ALREADY_IN_TARGET_STATE', 'SIM卡已激活请勿重新操作', 'START_CARD'],
];

const rows = SEEDS.map(
  ([category, keyword, ...operations], index) =>
    `('${keyword}', 'CONTAINS', '${category}', '${JSON.stringify(operations)}', ${1000 + 10 * index}, true)`,
);

export const firstRules: Migration = {
  name: '0002-first-rules',
  up: [
    `insert into error_classification_rule
      (keyword, match_kind, category, operations, priority, enabled) values ${rows.join(', ')}`,
  ],
  down: [
    `delete from error_classification_rule
      where (keyword, match_kind, category, operations::text, priority, enabled) in (${rows.join(', ')})
      and carrier_id is null`,
  ],
};
