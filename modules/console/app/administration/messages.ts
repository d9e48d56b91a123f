import type { EventConsumerState, PauseCause } from '../generated/graphql.ts';
import type { Catalog } from '../ui/catalog.ts';
import type { Labels } from '../ui/values.tsx';

export const CONSUMER_STATES: Labels<EventConsumerState> = {
  RUNNING: ['Running', '运行中', 'good'],
  FAILING: ['Failing', '处理失败', 'bad'],
  MISSED_EVENTS: ['Missed events', '错过了事件', 'bad'],
  OFF: ['Off', '已停用', 'warn'],
};

export const PAUSE_CAUSES: Labels<PauseCause> = {
  BACKUP_RESTORED: ['A backup was restored', '已从备份恢复'],
  COPY_NOTICED: ['The data was copied from another database', '数据复制自另一个数据库'],
  MARKED_RESTORED: ['Somebody marked it as restored', '被人工标记为已恢复'],
  FAILOVER: ['A failover may have lost data', '故障切换可能丢失了数据'],
};

/** The refusals of the host's own fields, and the descriptions of its and the console's settings. */
export const MESSAGES: Catalog = {
  ...PAUSE_CAUSES,

  'cannot go back to its default: the value {}': '无法恢复默认值：其值{0!}',
  'There is no setting with that key: the settings query lists them.': [
    'There is no such setting. Its module may be off.',
    '没有此设置项，其模块可能已停用。',
  ],
  'must look like https://example.com': '格式应如 https://example.com',
  'No such file.': '没有此文件。',

  'must name a tenant: leave it out for a key that is not limited': '至少需要一个租户',
  'must name a module: leave it out for a key that is not limited': '至少需要一个模块',
  'must name modules that are on: {}': '必须是已启用的模块：{0}',
  'This key has been revoked: create a new one.': '此密钥已吊销，请创建新密钥。',
  'There is no API key with that id.': '没有此密钥。',
  '{} earlier tokens of this key still work: wait, or end them with an overlap of 0.': [
    '{0} old tokens of this key still work: wait, or end them by rotating with 0 hours.',
    '此密钥已有 {0} 个旧令牌仍然有效。请等待其失效，或将小时数设为 0 使其立即失效。',
  ],
  'This key has expired: rotate it with a new expiresAt.': [
    'This key has expired: give it a new expiry.',
    '此密钥已过期，请为它设置新的过期时间。',
  ],

  'No failed job has this id: it may be running again.': [
    'This job is no longer among the failed: it may be running again.',
    '此任务已不在失败之列，可能正在重新运行。',
  ],
  'No consumer has this name: see eventConsumers.': [
    'There is no such consumer.',
    '没有此消费者。',
  ],
  "This consumer is one of a group: use its module's own mutations.": [
    "This consumer is one of a group: use its module's own page.",
    '此消费者属于一个组，请到所属模块的页面操作。',
  ],
  'This consumer is not failing.': '此消费者当前没有处理失败。',
  'This consumer stands at another cursor: look at it again.': [
    'This consumer has moved on to another event: look at it again.',
    '此消费者已处理到其他事件，请重新查看。',
  ],
  'No event waits for this consumer: retry it.': '没有等待此消费者处理的事件，请重试。',
  'This consumer is in use: turn its module off on every instance, and wait until it is OFF.': [
    'This consumer is in use: turn its module off on every instance, and wait until it shows as off.',
    '此消费者仍在使用。请在所有实例上停用其模块，并等到它显示为已停用。',
  ],

  'Bad tokens that one address may send to one instance. More are refused as RATE_LIMITED; good tokens still work.':
    [
      'Bad tokens that one address may send to one instance. More are refused as too frequent; good tokens still work.',
      '一个地址每分钟可向一个实例发送的无效令牌数。超出的会被限流，有效令牌不受影响。',
    ],
  "How long the OIDC issuer's signing keys are used before they are fetched again.":
    'OIDC 签发方的签名密钥使用多久后重新获取。',
  'How long events are kept for a consumer whose module is off or removed; at least 2 minutes.':
    '模块停用或移除后，为其消费者保留事件的时长，至少 2 分钟。',
  'How long events are kept, and so how old a cursor may be.':
    '事件的保留时长，也是游标的最长有效期。',
  'A job deferred for longer than this in all raises one alert, and keeps trying.':
    '任务累计推迟超过此时长时告警一次，并继续尝试。',
  'The rate, on each instance, of each person and of each key that has none of its own. More are refused as RATE_LIMITED. 0 is no limit.':
    [
      'The rate, on each instance, of each person and of each key that has none of its own. More are refused as too frequent. 0 is no limit.',
      '每位用户及未单独设置速率的密钥，在每个实例上的每秒请求数。超出的会被限流，0 为不限。',
    ],
  'Requests that one instance works on at once. More are refused as OVERLOADED.': [
    'Requests that one instance works on at once. More are refused, as the instance is busy.',
    '一个实例同时处理的请求数。超出的会因过载被拒绝。',
  ],
  'Open subscriptions on one instance. More are refused as OVERLOADED.': [
    'Open subscriptions on one instance. More are refused, as the instance is busy.',
    '一个实例上同时打开的订阅数。超出的会因过载被拒绝。',
  ],
  'Open subscriptions of one key on one instance. More are refused as LIMIT_EXCEEDED.': [
    'Open subscriptions of one key on one instance. More are refused.',
    '一个密钥在一个实例上同时打开的订阅数。超出的会被拒绝。',
  ],
  'How long a subscriber may leave an event unread before its connection is cut.':
    '订阅方多久不读取事件就断开其连接。',
  "The origin of the OIDC issuer's token endpoint, if that is not the issuer's own.":
    'OIDC 令牌端点的源（origin），仅在与签发方的源不同时填写。',
};
