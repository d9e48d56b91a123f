import type { Catalog } from 'ballast/console';

export const ROUTE_MESSAGES: Catalog = {
  'There is a route with this name: choose another.': '已有同名路由，请换一个名称。',
  'There is no route with that id.': '该路由不存在。',
  'There are {} routes, which is the limit: delete one, or give one more tenants.':
    '路由已达 {0} 条的上限。请删除一条，或让一条路由包含更多租户。',
  'must not be empty: leave it out to match all': '不能为空列表：不填即表示不限',
  'must have at most {} entries': '最多 {0} 项',
  'must name at least one channel': '至少须指定一个渠道',
  'must name at most {} channels': '最多指定 {0} 个渠道',
  'must have at most {} steps': '最多 {0} 步',
  'must name channels that exist and are not retired, unlike {}': [
    'must exist and not be retired: check “{0}”',
    '必须存在且未退役，请检查“{0}”',
  ],
  'must not have TEST: a test message goes only to its own channel':
    '不能包含测试：测试消息只发往被测渠道',
  "must have _platform, or Ballast's own alerts do not match": [
    "must include Ballast's own alerts for that origin: tick them below",
    '须包含 Ballast 自身的告警才能匹配该来源，请在下方勾选',
  ],
  'must have ALERT, as _platform has nothing else to match': [
    "must include Ballast's alerts, or be empty, to match the tenant _platform",
    '须包含 Ballast 告警或留空，才能匹配 Ballast 自身的告警',
  ],
  'must be left out to match messages or alerts: only failures have a reason':
    '须留空才能匹配消息或告警：只有故障报告才有原因',
  'must be ALERT for the tenant _platform, and FAILURE or MESSAGE for any other': [
    "must be Ballast's alert for the tenant _platform, and for no other",
    '对租户 _platform 须为 Ballast 告警，对其他租户则不能是',
  ],
  'must be left out: only failures have a reason': '须留空：只有故障报告才有原因',
  'must be left out: an alert names no channel': '须留空：告警不能指定渠道',
  "must not be in the future: check its time zone, and the sender's clock":
    '不能是将来的时间：请检查时区和发送方的时钟',
  'must not be before 1970': '不能早于 1970 年',
  Severities: '级别',
  Reasons: '原因',
  Origins: '来源',
  Channels: '渠道',
  Escalation: '升级',
  Gather: '合并等待',
  After: '上报后',
};
