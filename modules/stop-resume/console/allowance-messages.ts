import type { Catalog } from 'ballast/console';

export const ALLOWANCE_MESSAGES: Catalog = {
  'There is no pool with that id.': '流量池不存在。',
  'Another pool has this name: choose another.': '已有同名的流量池：请换一个名称。',
  'This pool has cards: take them out of it first.': '该流量池内还有卡：请先将它们移出。',
  'This carrier has pools: delete them first.': '该运营商下还有流量池：请先删除它们。',
  "The pool is for another carrier's cards: choose another pool, or none with a poolId of null.": [
    "The pool is for another carrier's cards: choose another pool, or take the card out of it first.",
    '该流量池属于另一个运营商：请选择其他流量池，或先将卡移出。',
  ],
  'must be given, or else iccids, but not both': '必须提供筛选条件或 ICCID 列表，且只能提供其一',
  'must be given, or else a pool or a cycle': '必须提供额度、流量池或周期中的至少一项',
  "The share of a card's or a pool's allowance at which an alert warns of its end.":
    '卡或流量池的用量达到额度的百分之多少时发出预警。',
  'How long after the last card or pool reached its warning level or allowance one alert tells of all.':
    '最后一张卡或流量池达到预警线或额度多久之后，用一条告警汇总。',
  'Allowance bytes': ['Allowance', '流量额度'],
  'Pool id': ['Pool', '流量池'],
  'Cycle start day': '周期起始日',
  'Cycle time zone': '周期时区',
  'Listed count': ['ICCIDs listed', '列出的 ICCID 数'],
};
