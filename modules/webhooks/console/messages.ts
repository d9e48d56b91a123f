import type { Catalog } from 'ballast/console';

const REFUSALS: Catalog = {
  'There is an endpoint with this name: choose another.': '已有同名端点，请换一个名称。',
  'There are as many endpoints as allowed: delete one, or raise {}.': [
    'There are as many endpoints as allowed: delete one, or raise the setting {0}.',
    '端点数量已达上限。请删除一个，或调高设置 {0}。',
  ],
  'There is no endpoint with that id.': '没有此 ID 的端点。',
  'It is paused: resume it.': '它已暂停，请先恢复。',
  'It is not failing.': '它当前没有失败。',
  'It is neither failing nor paused, so no event holds it up.':
    '它既未失败也未暂停，没有受阻的事件。',
  'Its last request held several events, and this one may be sound: resume it or try it now, which sends this one alone.':
    '上一次请求包含多个事件，此事件未必有问题：请恢复或立即重试，届时会单独发送此事件。',
  'That is not its next event: look at it again.': '这已不是它的下一个事件，请重新查看。',
  'must be an HTTPS URL with no user in it': '必须是不含用户名的 HTTPS 地址',
  'must be whsec_ and then Base64': '必须以 whsec_ 开头，后接 Base64',
  'must have at least {} bytes: make one with {}': '至少须有 {0} 字节，可用 {1} 生成',
  'must name a topic': '至少须选择一个',
  'must name at most {} topics': '最多 {0} 个',
  'must be among: {}': '必须是以下之一：{0}',
  'must not have {} if tenants are chosen, as its events have no tenant':
    '在指定租户时不能包含 {0}，因为其事件不属于任何租户',
  'must name a tenant, or be null for all': ['must name a tenant', '至少须指定一个'],
  'must not be in the future': '不能晚于当前时间',
  'must be after {}: events up to then are no longer kept': '必须晚于 {0}，此前的事件已不再保留',
};

/** An endpoint's last error. */
const PROBLEMS: Catalog = {
  'The receiver answered HTTP {}.': '接收方返回 HTTP {0}。',
  "The receiver answered HTTP {}: check that it has this endpoint's secret.":
    '接收方返回 HTTP {0}，请检查它是否使用了此端点的密钥。',
  'The receiver answered HTTP {}: check the URL.': '接收方返回 HTTP {0}，请检查 URL。',
  'The receiver answered HTTP 410: it is gone.': '接收方返回 HTTP 410，表示该地址已停用。',
  'The receiver answered HTTP {}, and redirects are not followed.':
    '接收方返回 HTTP {0}，而推送不会跟随重定向。',
  'No module that is on gives {} a public form: turn it on, or change the topics.':
    '已启用的模块都未公开 {0}。请启用相应模块，或修改主题。',
  "The event's public form could not be made: see the server's log.":
    '无法生成该事件的公开内容，详情见服务器日志。',
  "Ballast could not make the request: see the server's log.":
    'Ballast 无法生成请求，详情见服务器日志。',
};

const AUDIT_FIELDS: Catalog = {
  Topics: '主题',
  'Batch size': ['Most events in a request', '每个请求的最大事件数'],
  'Secret overlap ends at': ['The old secret signs until', '旧密钥保留至'],
  Replaced: '已更换',
  Skipped: '跳过的事件',
  Type: ['Topic', '主题'],
  Timestamp: ['Time', '时间'],
  'Event id': '事件 ID',
  'Acknowledged loss until': ['Events lost until', '丢失事件的截止时间'],
};

const SETTINGS: Catalog = {
  'How many endpoints there may be.': '端点数量的上限。',
  'The age up to which events are kept for an endpoint that has not taken them. Half of it raises an alert.':
    '端点尚未接收的事件最多保留多久。滞后达到其一半时告警。',
  "How long a request may take, with its reply's body.": '请求的超时时间，含读取响应体的时间。',
  "The wait between tries doubles from a second up to this. A receiver's Retry-After may lengthen the first wait to 3 s, and later ones to an hour.":
    '两次尝试之间的间隔从 1 秒起逐次加倍，直到此值。接收方的 Retry-After 最多可将第一次等待延长到 3 秒，之后的等待延长到 1 小时。',
  "The most bytes in a batch's body. An event that is larger is sent alone.":
    '批量请求体的最大字节数。超过此大小的事件会单独发送。',
  'How long an endpoint must have kept failing to raise an alert.': '端点持续失败多久后告警。',
};

export const MESSAGES: Catalog = { ...REFUSALS, ...PROBLEMS, ...AUDIT_FIELDS, ...SETTINGS };
