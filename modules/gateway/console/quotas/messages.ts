import type { Catalog } from 'ballast/console';

export const QUOTA_MESSAGES: Catalog = {
  'How much of a quota is used when an alert says that it is running out.':
    '配额用到百分之多少时，发出即将用尽的告警。',
  'The IANA time zone in which the quotas of global groups begin again.':
    '全局分组的配额按哪个 IANA 时区重置。',
  'must be less than maxCalls': [
    'must be less than the calls of the quota',
    '必须小于配额的调用数',
  ],
  'must have each period at most once': '每种周期最多只能有一个',
  "The carrier's quota is used up: ask again in {} ms.": [
    'The quota is used up, and nothing was sent. Wait for its reset, raise it, or probe the carrier.',
    '配额已用尽，未发送请求。请等待重置、提高配额，或探测该运营商。',
  ],
  Quotas: '配额',
  'Time zone': '时区',
  'Billing day': '账单日',
};
