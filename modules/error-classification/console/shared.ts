import type { Labels } from 'ballast/console';
import type { ErrorCategory } from './generated/graphql.ts';

export const CATEGORIES: Labels<ErrorCategory> = {
  BUSINESS: ['Business', '业务错误'],
  ACCOUNT_CONFIGURATION: ['Account configuration', '账号配置', 'bad'],
  ALREADY_IN_TARGET_STATE: ['Already in that state', '已是目标状态', 'good'],
  BAD_REQUEST: ['Bad request', '请求有误', 'warn'],
  CARD_NOT_FOUND: ['Card not found', '卡不存在', 'warn'],
  NETWORK: ['Network', '网络故障', 'bad'],
  QUOTA_EXHAUSTED: ['Quota used up', '配额用尽', 'warn'],
  RATE_LIMITED: ['Rate limited', '本地限流', 'busy'],
  TIMEOUT: ['Timeout', '超时', 'bad'],
  UPSTREAM_FAULT: ['Carrier fault', '运营商故障', 'bad'],
  UPSTREAM_THROTTLED: ['Throttled by carrier', '运营商限流', 'warn'],
};
