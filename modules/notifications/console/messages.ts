import type { Catalog } from 'ballast/console';
import { EMAIL_MESSAGES } from './email-messages.ts';
import { KINDS, REASONS, STATES } from './labels.ts';
import { ROUTE_MESSAGES } from './routes/messages.ts';
import { SILENCE_MESSAGES } from './silences/messages.ts';
import { TIMELINE_MESSAGES } from './timeline-messages.ts';

const REFUSALS: Catalog = {
  'There is a channel with this name: choose another.': '已有同名渠道，请换一个名称。',
  'There is no channel with that id.': '该渠道不存在。',
  'No channel of that name is open to this key: `channels` lists them.': [
    'That channel does not exist, or is not open to every tenant concerned: choose another.',
    '该渠道不存在，或未向所有相关租户开放，请另选一个。',
  ],
  'This channel is read from the relay file: {}': [
    'This channel is read from the relay file. Edit that, or make another channel the default.',
    '此渠道读取自中转配置文件。请修改该文件，或将其他渠道设为默认。',
  ],
  'This tenant has no notification with that id.': '此租户没有该通知。',
  'There is no summary with that id.': '该汇总不存在。',
  'This notification is {}: only one that is {} can be {}.': [
    'That can no longer be done: this notification is now “{0!}”.',
    '无法再执行此操作：该通知现在的状态是“{0!}”。',
  ],
  'must say what was found, unless this is a dry run': [
    'must say what was found',
    '必须填写核实情况',
  ],
  'must name a channel that exists': '必须是已存在的渠道',
  'must be provided by a module that is on': '必须由已启用的模块提供',
  'must be given again, or be null: the stored one is not sent to another scheme, host or port': [
    'must be given again, or removed: the stored one is not sent to another host',
    '须重新填写或删除：已保存的密钥不会发往其他主机',
  ],
  'must be false: {} requests have no id': [
    'must be off for this kind, whose requests have no id',
    '不适用于此类型：其请求不带 ID',
  ],
  'must be a token of 32 ASCII characters without spaces': '必须是 32 个不含空格的 ASCII 字符',
  'must have no query or fragment': '不能带查询参数或 # 片段',
  "must be the relay's name for the destination": '必须是中转服务中该目标的名称',
  'must be whsec_ and then Base64': '必须以 whsec_ 开头，后接 Base64',
  'must have at least {} bytes: make one with {}': '至少须有 {0} 字节，可用 {1} 生成',
  'must be left out: {} takes one secret at a time': '不适用：{0!}同一时间只能使用一个密钥',
  'must be left out: {} cannot mention people': '不适用：{0!}不支持 @ 提醒',
  'must be left out: {} mentions people only by their ids': '不适用：{0!}只能按用户 ID 提醒',
  'must name at most {} people': '最多 {0} 人',
  'must be phone numbers without spaces, such as {}': '必须是不含空格的手机号，例如 {0}',
  'must be account names in WeCom, such as {}': '必须是企业微信的成员账号，例如 {0}',
  'must be user ids in DingTalk, such as {}': '必须是钉钉的用户 ID，例如 {0}',
  'must be open ids or user ids in Feishu, such as {}': '必须是飞书的 Open ID 或用户 ID，例如 {0}',
  'must be ids of members or user groups in Slack, such as {}':
    '必须是 Slack 的成员或用户组 ID，例如 {0}',
  'must not be empty': '不能为空',
  'must be an HTTPS URL with no user in it': '必须是不含用户名的 HTTPS 地址',
  'would make lease_seconds {} and timeout_seconds {}, but {}': [
    'would make the lease {0} s and the timeout {1} s, but the lease must be longer: change the other first',
    '会使租约为 {0} 秒、超时为 {1} 秒，但租约必须更长，请先修改另一项',
  ],
};

/** What is stored with a notification, an attempt or a channel. */
const PROBLEMS: Catalog = {
  'There is no channel of that name.': '没有该名称的渠道。',
  'The channel is switched off.': '渠道已停用。',
  'The channel was off.': '当时渠道已停用。',
  'No module that is on provides the kind {}.': '没有已启用的模块提供类型 {0}。',
  'The code of the kind {} failed.': '类型 {0} 的代码出错。',
  'The sender stopped before it had recorded a result.': '发送方在记录结果前停止了。',
  'It may have arrived, and the channel no longer drops duplicates.':
    '可能已送达，且渠道已不再去重。',
  'It may have arrived, and the channel now leads to another URL.':
    '可能已送达，且渠道已改用其他 URL。',
  'Outside calls were paused just before it left.': '即将发出时，对外调用被暂停。',
  'The receiver did not take the message (HTTP {}).': '接收方未接收消息（HTTP {0}）。',
  "The receiver refused this message's content (HTTP {}).":
    '接收方拒绝了这条消息的内容（HTTP {0}）。',
  'The receiver asked for a pause (HTTP {}).': '接收方要求暂缓发送（HTTP {0}）。',
  "The receiver refused the channel's credential or address (HTTP {}).":
    '接收方拒绝了渠道的凭据或地址（HTTP {0}）。',
  'The reply does not show whether the message was taken (HTTP {}).':
    '无法从响应判断消息是否已被接收（HTTP {0}）。',
};

const RELAY_FILE: Catalog = {
  'The relay is off: there is no relay file.': '中转服务未启用：没有中转配置文件。',
  'The relay is off: its file does not set {} to true.':
    '中转服务未启用：配置文件未将 {0} 设为 true。',
  'The relay file lacks {}.': '中转配置文件缺少 {0}。',
  'The relay file cannot be read ({}).': '无法读取中转配置文件（{0}）。',
  'The relay file is over {} bytes.': '中转配置文件超过 {0} 字节。',
  "The relay file's WEBHOOK_CONFIG_ID is not {}.":
    '中转配置文件的 WEBHOOK_CONFIG_ID 与设置 {0} 不符。',
  'In the relay file, {} {}.': '中转配置文件中的 {0} {1!}。',
  'Line {} of the relay file {}.': '中转配置文件第 {0} 行{1!}。',
  'is not KEY=value, in UTF-8': '不是 UTF-8 编码的 KEY=value',
  'has an unknown key: the keys are {}': '含有未知的键，可用的键为 {0}',
  'repeats {}': '重复设置了 {0}',
  'has an unmatched quote, or a space outside quotes': '引号不成对，或引号外有空格',
  'uses interpolation: write the value out': '使用了变量替换，请直接写出值',
  'must say true or false': '必须为 true 或 false',
};

/** Each use of a channel is a sentence, followed by the rest of the refusal. */
const RETIREMENT: Catalog = {
  'This channel is in use. {}': '此渠道仍在使用。{0!}',
  'Settings that name it: {}. {}': '指定它的设置：{0}。{1!}',
  'Routes that name it: {}. {}': '指定它的路由：{0}。{1!}',
  'Escalation steps that are still to tell it: {}. {}': '尚待通知它的升级步骤：{0} 个。{1!}',
  'Notifications that wait, are held or are being sent: {}. {}':
    '等待中、静默中或发送中的通知：{0} 条。{1!}',
  'Notifications to retry on another channel, or to discard: {}. {}':
    '须改用其他渠道重试或丢弃的通知：{0} 条。{1!}',
  'Notifications in doubt, to close or resend: {}. {}': '须关闭或重发的结果未知通知：{0} 条。{1!}',
  'Retire it once nothing uses it.': '请在不再使用后弃用。',
  'This channel is retired: add another.': '此渠道已弃用，请另行添加。',
  'A retired channel keeps this name: choose another.': '已弃用的渠道仍占用此名称，请换一个。',
  'The channel is retired.': '渠道已弃用。',
  'must name a channel that is not retired': '必须是未弃用的渠道',
};

/** The fields of audit events. */
const FIELDS: Catalog = {
  Channel: '渠道',
  Acknowledged: '已确认',
  'Not escalated to': '不再升级至',
  'Report id': ['Report', '上报'],
  'Summary id': ['Summary', '汇总'],
  'Bulk id': ['Bulk action', '批量操作'],
  'Config id': '配置 ID',
  'Copy id': ['Resent as', '重发为'],
  'Drops duplicates': '接收方去重',
  'Id or key': ['Id, execution or record', 'ID、执行标识或记录'],
  'Notification id': '通知 ID',
  'Record id': '记录 ID',
  Replaced: '已替换',
  Mentions: '提醒对象',
  'Secret overlap ends at': ['The old secret signs until', '旧密钥保留至'],
};

const SETTINGS: Catalog = {
  'The name of the channel for a report that names none.': '上报未指定渠道时使用的渠道。',
  "The name of the channel for Ballast's own alerts. Empty: the default channel.":
    'Ballast 自身告警使用的渠道。留空则使用默认渠道。',
  'How long after an alert others with its key are only logged.':
    '一条告警发出后，多长时间内同类告警只记日志。',
  'How long after a notification ends UNKNOWN or FAILED_RETRYABLE one alert tells of all such.':
    '通知结果未知或发送失败多久之后，用一条告警汇总所有这类通知。',
  'Whether new notifications are worded in English or Chinese.': '新通知使用英文还是中文。',
  'Unless empty, a relay file with another WEBHOOK_CONFIG_ID counts as incomplete.':
    '若不为空，WEBHOOK_CONFIG_ID 与此不同的中转配置文件视为不完整。',
  "How long a send may take, with its reply's body. Connecting takes at most 5 s.":
    '一次发送（含读取响应）的最长时间。建立连接最多 5 秒。',
  'How long a worker may hold a notification. It must outlast the timeout.':
    '工作进程可持有一条通知多久，必须长于超时时间。',
  'The wait before the first retry. It doubles each time.': '首次重试前的等待时间，此后每次加倍。',
  'Failed sends after which a notification is given up. Throttled ones do not count.':
    '发送失败多少次后放弃。被限流的不计入。',
  'The age, since its report or retry, past which a throttled one is given up.':
    '被限流的通知自上报或重试起超过此时长即放弃。',
  'How often to look for work that nothing announced. It is only a safety net.':
    '多久检查一次遗漏的待发通知，仅作兜底。',
  'Sends under way on one channel from one instance, and 4 more for CRITICAL. A crash leaves them UNKNOWN.':
    [
      'Sends under way on one channel from one instance, and 4 more for critical ones. A crash leaves them in doubt.',
      '单个实例在一个渠道上同时进行的发送数，另有 4 个留给紧急通知。崩溃时这些发送的结果未知。',
    ],
  'How long a channel in a storm gathers between two summaries.':
    '通知风暴期间，渠道发送两条汇总之间的间隔。',
  'How long a channel in a storm must have had nothing to summarise before it stops.':
    '渠道持续多久没有可汇总的通知后，恢复逐条发送。',
  'The IANA time zone in which new notifications say when something happened.':
    '新通知中的发生时间所用的 IANA 时区。',
};

export const MESSAGES: Catalog = {
  ...TIMELINE_MESSAGES,
  ...STATES,
  ...REASONS,
  ...KINDS,
  ...EMAIL_MESSAGES,
  ...FIELDS,
  ...REFUSALS,
  ...PROBLEMS,
  ...RELAY_FILE,
  ...RETIREMENT,
  ...SETTINGS,
  ...ROUTE_MESSAGES,
  ...SILENCE_MESSAGES,
};
