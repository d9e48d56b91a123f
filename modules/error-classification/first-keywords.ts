import type { ErrorCategory } from './choices.ts';

/** The rules that the migrations give every new deployment. A test keeps the two alike. */
const FIRST_RULES: [category: ErrorCategory, keyword: string, ...operations: string[]][] = [
  ['QUOTA_EXHAUSTED', '今日调用次数已达上限'],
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
  ['ALREADY_IN_TARGET_STATE', 'SIM卡已停机请勿重新操作', 'STOP_CARD'],
];

export const FIRST_KEYWORDS: readonly string[] = FIRST_RULES.map(([, keyword]) => keyword);

/** The terms with which the rule of this keyword is installed, but for those with defaults. */
export function firstRuleOf(keyword: string): object | undefined {
  const place = FIRST_KEYWORDS.indexOf(keyword);
  const [category, , ...operations] = FIRST_RULES[place] ?? [];
  return category && { keyword, category, operations, priority: 990 + 10 * place };
}
