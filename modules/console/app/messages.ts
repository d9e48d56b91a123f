import type { Catalog } from './ui/catalog.ts';
import { ROLE_LABELS } from './ui/roles.ts';

/** What any request may be told, whichever module it is for. */
export const MESSAGES: Catalog = {
  'Ballast did not answer.': 'Ballast 没有响应。',
  'must be a string': ['must be text', '必须是文本'],
  'must be true or false': '必须为 true 或 false',
  'must be one of {}': '必须是以下之一：{0}',
  'must be an object of sections': '必须是由各部分组成的对象',
  'must be from 1 to {}': '必须在 1 到 {0} 之间',
  'must name 1 to {} tenants': '必须指定 1 到 {0} 个租户',
  'must be a whole number from {} to {}': '必须是 {0} 到 {1} 之间的整数',
  'must be one line of 1 to {} characters': '必须是一行文字，长度为 1 到 {0} 个字符',
  'must have at most {} characters': '最多 {0} 个字符',
  'must be an IANA time zone, such as Europe/Lisbon': '必须是 IANA 时区，例如 Asia/Shanghai',
  'must be a date that exists, written as YYYY-MM-DD': [
    'must be a date that exists',
    '必须是存在的日期',
  ],
  'must not contain NUL or a lone surrogate': [
    'has a character that cannot be stored',
    '含有无法保存的字符',
  ],
  'must not be before from': ['must not be before the start', '不能早于开始时间'],
  'must have more than white space': ['must not be blank', '不能只有空白字符'],
  'must be in the future': '必须晚于当前时间',
  'must not be {}, which is reserved': '不能是保留名称 {0}',
  'must name at most {} tenants': '最多 {0} 个租户',
  'must be a cursor of this list': [
    'This page of the list does not exist: open the list again.',
    '列表中没有这一页，请重新打开列表。',
  ],

  'This token is unknown or has been revoked.': '此令牌无效或已吊销。',
  'This token has been revoked.': '此令牌已吊销。',
  'This token expired at {}: get a new one.': '此令牌已于 {0} 过期，请获取新令牌。',
  "This token was replaced by a rotation: use the key's new one.":
    '此令牌已被轮换，请使用该密钥的新令牌。',
  'This token\'s claim "{}" gives no role in Ballast: ask an administrator for one.':
    '此令牌的声明“{0}”没有对应的 Ballast 角色，请联系管理员。',
  'This needs the role {}, and this key has {}.': [
    'This needs the role {0!}, and yours is {1!}.',
    '此操作需要“{0!}”角色，而你的角色是“{1!}”。',
  ],
  ...ROLE_LABELS,
  'This needs the module {}, and this key is limited to others.':
    '此操作需要 {0} 模块，而此密钥仅限于其他模块。',
  'This key is limited to other tenants.': '此密钥仅限于其他租户。',
  'This needs a key that is not limited to tenants.': '此操作需要不限租户的密钥。',
  'This needs a key that is not limited to modules.': '此操作需要不限模块的密钥。',

  '{} Try again in {} s.': ['{0!} Try again in {1} s.', '{0!}请在 {1} 秒后重试。'],
  '{} Too many sign-ins have failed.': [
    '{0!} Too many sign-ins have failed.',
    '{0!}登录失败次数过多。',
  ],
  'Too many sign-ins are waiting to be checked.': '等待验证的登录过多。',
  'This caller is over its rate of {} a second.': '请求超过了每秒 {0} 次的速率上限。',
  'This caller has its share of {} requests under way.': '进行中的请求已达 {0} 个的上限。',
  'This caller has too many requests waiting for their turn.': '排队等待的请求过多。',
  '{} Repeat the same request, with the same ids and keys.': ['{0!} Try again.', '{0!}请重试。'],
  'This instance is stopping.': '此实例正在停止。',
  'Too many requests are under way.': '进行中的请求过多。',
  'Too much work is queued; none of this ran.': '排队的工作过多，本次请求未执行。',
  'This caller has its share of work queued; none of this ran.':
    '你排队的工作已达上限，本次请求未执行。',
  'The database did not answer.': '数据库没有响应。',
  'The database is read-only.': '数据库处于只读状态。',
  "The database's disk is full.": '数据库的磁盘已满。',
  'The database allows too few connections.': '数据库允许的连接数不足。',
  'The request was cut off.': '请求被中断。',
  "Internal error. The server's log has it under this request's id.":
    '服务器内部错误，详情见服务器日志。',

  'The address is private, or plain HTTP, and is not in BALLAST_OUTBOUND_ALLOW.':
    '该地址是内网地址或未加密的 HTTP，且不在 BALLAST_OUTBOUND_ALLOW 之中。',
  'The host name did not resolve.': '无法解析主机名。',
  'The connection was refused, or the host is unreachable.': '连接被拒绝，或主机不可达。',
  'The TLS handshake failed, or the certificate is not trusted.': 'TLS 握手失败，或证书不受信任。',
  'Connecting took too long.': '连接超时。',
  'The request was withheld, as its turn had passed.': '请求已错过发送时机，未发出。',
  'The reply did not come in time.': '未能及时收到响应。',
  'The connection broke after the request was written.': '请求发出后连接中断。',
  'The reply was too large.': '响应过大。',
};
