import type { Catalog } from 'ballast/console';
import { MODES } from './labels.ts';
import { QUOTA_MESSAGES } from './quotas/messages.ts';

const SETTINGS: Catalog = {
  'With observe, everything passes, and what enforce would refuse is marked and counted. A group may override it.':
    [
      'While observing, everything passes, and what enforcing would refuse is marked and counted. A group may override it.',
      '观察模式下全部放行，只标记并统计强制模式会拒绝的调用。分组可单独设置。',
    ],
  "The limit that a carrier's operations share when no enabled group has them.":
    '不属于任何已启用分组的操作，在每个运营商下共用的每秒限额。',
  'How much longer than a second a permit counts, as calls travel unevenly.':
    '调用到达有快有慢，每个许可在一秒之外额外占用的时长。',
  "How long a carrier's group grants nothing after a throttle that has no Retry-After.":
    '调用被运营商限流且未给出 Retry-After 时，其分组暂停发放许可的时长。',
  'How often a pace that throttling has lowered rises by a tenth, up to its limit.':
    '因限流而降低的速率每隔多久提高一成，直至恢复到限额。',
  'How long one attempt of a call may take, with its whole reply.':
    '单次调用（含接收完整应答）的最长耗时。',
  'How often a safe operation is sent while it meets timeouts and faults.':
    '可重复发送的操作遇到超时或故障时，最多发送的次数。',
  'After how long, plus up to half as much again, a job that was limited runs again.':
    '被限流的任务多久后重新运行（另加不超过一半的随机时长）。',
  'How long the counts of a minute are kept after it has ended.': '每分钟统计数据的保留时长。',
};

const CONFIGURATION: Catalog = {
  "is required with a new preset, so that its secrets do not go to another vendor's address":
    '更换预置协议时必须填写，以免密钥被发往其他平台的地址',
  'is required, as each account of this vendor has its own':
    '必须填写：该平台每个账号的地址各不相同',
  'is required, unless a preset is named': '必须填写，除非选择了预置协议',
  'must be left out beside a preset': '选择预置协议时不能填写',
  'must be a URL, { env: NAME }, or false for none':
    '必须是 URL、{ env: NAME }，或用 false 表示没有',
  'must be the code of a carrier that exists': '必须是已有运营商的代码',
  'must also have {}': '还必须包含 {0}',
  "The application's appid.": '应用的 appid。',
  "The application's password.": '应用的接入密码。',
  'The name of a user who may call the API.': '有 API 权限的用户名。',
  "That user's API key.": '该用户的 API 密钥。',
  'The Account SID, or the SID of an API key.': 'Account SID，或 API 密钥的 SID。',
  'The Auth Token, or the secret of that API key.': 'Auth Token，或该 API 密钥的 Secret。',
  'The AuthKey ID.': '认证密钥 ID（AuthKey ID）。',
  'The AuthKey Secret.': '认证密钥（AuthKey Secret）。',
  'There is a carrier with this code: choose another.': '已有运营商使用此编码，请换一个。',
  'There is no carrier with that id: `carriers` lists them.': [
    'That carrier does not exist, or was deleted.',
    '该运营商不存在或已删除。',
  ],
  'There is no limit group with that id.': [
    'That limit group does not exist, or was deleted.',
    '该限流分组不存在或已删除。',
  ],
  'That is the code of {}: choose another.': '此编码已被{0!} 使用，请换一个。',
  '{} is in {}: take it out there first.': '{0} 已在{1!} 中，请先从那里移除。',
  "this carrier's group {}": '该运营商的分组 {0}',
  'the global group {}': '全局分组 {0}',
  'must be an HTTPS URL with no user, space, query or fragment':
    '必须是 HTTPS 地址，且不含用户名、空格、查询串或片段',
  'must not name {}: they are always sent once': '不能包含 {0}：这些操作只会发送一次',
  'must name an operation': '至少要有一个操作',
  'must be less than maxQps': [
    'must be less than the most calls a second',
    '必须小于每秒最大调用数',
  ],
  "must be among the group's operations": '必须是本分组的操作',
  'must be at most {}': '最多 {0} 个',
  'must be at most {} characters': '最多 {0} 个字符',
  'must be at least {} for this range': '在此时间范围内至少为 {0}',
  'must not be only dots': '不能只有句点',
  'must be written in capitals and without spaces, as the built-in operation is':
    '必须与内置操作的写法一致：大写且不含空格',
};

const DEFINITIONS: Catalog = {
  'Requests are made from templates, and replies are read with JMESPath.':
    '按模板生成请求，用 JMESPath 读取应答。',
  'Unrecognized key: {}': ['has an unknown key: {0}', '含有未知的键 {0}'],
  'Unrecognized keys: {}': ['has unknown keys: {0}', '含有未知的键 {0}'],
  'Invalid input: expected {}, received undefined': ['is missing', '是必填项'],
  'Invalid input: expected string, received {}': ['must be a text', '必须是文本'],
  'Invalid input: expected boolean, received {}': ['must be true or false', '必须为 true 或 false'],
  'Invalid input: expected object, received {}': ['must be an object', '必须是对象'],
  'Invalid input: expected record, received {}': ['must be an object', '必须是对象'],
  'Invalid option: expected one of {}': ['must be one of {0}', '必须是以下之一：{0}'],
  'Invalid discriminator value. Expected {}': ['must be one of {0}', '必须是以下之一：{0}'],
  'Too small: expected string to have >=1 characters': ['must not be empty', '不能为空'],
  'must be a text': '必须是文本',
  'must not be empty': '不能为空',
  'must be an object or a list': '必须是对象或列表',
  'must be at most {} characters of JSON': '最多 {0} 个字符',
  'must be a charset, such as UTF-8 or GBK': '必须是字符集名称，例如 UTF-8 或 GBK',
  'must be the name of a header': '必须是合法的请求头名称',
  'must be the name of a header that can be set': '必须是允许设置的请求头名称',
  'is a header that cannot be set': '是不允许设置的请求头',
  'must be empty or begin with /, and have no space, ? or #: put a query under "query"':
    '必须为空或以 / 开头，且不含空格、? 或 #：查询参数请写在 "query" 中',
  'must be written as +08:00': '必须写成 +08:00 的形式',
  'must have an operation': '至少要有一个操作',
  'must be a JMESPath expression': '必须是 JMESPath 表达式',
  'must be a JMESPath expression: {}': '必须是 JMESPath 表达式：{0!}',
  'must be a JMESPath expression: Syntax error{}': [
    'is not a whole JMESPath expression: check its brackets, dots and quotes',
    '不是完整的 JMESPath 表达式：请检查括号、句点和引号',
  ],
  'there is no ${}': '没有变量 ${0}',
  'there is no function {}': '没有函数 {0}',
  'in place of $, bind the root with let': '不支持 $，请用 let 绑定根节点',
  'the name {} is reserved': '{0} 是保留名称',
  "is the name of the token's own request": '是获取令牌请求的专用名称',
  'is required for {}': '是 {0} 的必填项',
  'is required, here or in the shared reply': '必须在此处或公共的 reply 中给出',
  'needs a state': '需要同时给出 state',
  'needs a code or a message, to know a refusal by': '需要 code 或 message，才能识别拒绝',
  'cannot be given beside {}': '不能与 {0} 同时给出',
  'must have json or form, not both': '只能有 json 和 form 之一',
  'must have no body, as it is a GET': '是 GET 请求，不能有请求体',
  'must have a form or a JSON object, to carry {}': '必须有 form 或 JSON 对象，用于携带 {0}',
  'must be an object, as a list has no names to sort': '必须是对象：列表没有可排序的名称',
  'needs a reference, a phoneNumber or a state': '需要 reference、phoneNumber 或 state',
  'must be HEADER or QUERY, as the body is signed as it is sent':
    '必须是 HEADER 或 QUERY：请求体按发送时的原文签名',
  'gives a format to {}, which is not a time': '为 {0} 指定了格式，但它不是时间',
  'has the format {}, which {}': ['has the format {0}, which {1!}', '含有格式 {0}，该格式{1!}'],
  'must be one of {}, or a pattern such as yyyy-MM-dd HH:mm:ss.SSS':
    '必须是 {0} 之一，或 yyyy-MM-dd HH:mm:ss.SSS 这样的模式',
  'must be a whole number of up to 15 digits, with no zero in front':
    '必须是最多 15 位且不以 0 开头的整数',
  'must have {{token}}': '必须包含 {{token}}',
  'must name a secret, as in {{secret.NAME}}': '必须引用密钥，写法为 {{secret.NAME}}',
  'has a {{ that begins no placeholder': '含有不构成占位符的 {{',
  'has {}, but can have only {}': '含有 {0}，但只能使用 {1}',
  'must be one of {}, or the module of {} must be on': [
    'The protocol {1} is not available: turn its module on, or choose one of {0}.',
    '协议 {1} 不可用：请启用其模块，或改选 {0}。',
  ],
  'must be a letter and up to 63 letters, digits or _': [
    'needs a name of a letter and up to 63 letters, digits or _',
    '的名称必须以字母开头，后跟最多 63 个字母、数字或下划线',
  ],
  'must be a text, or null to remove it': ['must be a text', '必须是文本'],
  'must be at most {}: remove some': '最多 {0} 个，请删除一些',
  'is the mask: leave the secret out to keep it': [
    'is only the mask: leave it empty to keep the stored one',
    '不能是掩码：要保持不变请留空',
  ],
  'must give {} again, or null to remove: a stored secret does not follow a change that may lead to another scheme, host or port':
    [
      'Enter it again: a stored secret is never sent to another address.',
      '请重新填写：已保存的密钥不会发往其他地址。',
    ],
};

const CALLS: Catalog = {
  'The carrier {} is switched off.': ['The carrier {0} is off.', '运营商 {0} 已停用。'],
  'The carrier {} has no baseUrl.': [
    'The carrier {0} has no base URL.',
    '运营商 {0} 未填写接口地址。',
  ],
  'The carrier {} cannot be called: protocol.strategy: {}': [
    'The carrier {0} cannot be called. {1!}',
    '无法调用运营商 {0}。{1!}',
  ],
  'The carrier {} cannot be called: {}': '无法调用运营商 {0}：{1}',
  'The limit leaves no room for this call: ask again in {} ms.': [
    'The limit leaves no room for this call, and nothing was sent. Try again shortly.',
    '已达到限额，未发送请求。请稍后再试。',
  ],
  "The carrier's circuit is open: ask again in {} ms.": [
    "The carrier's circuit is open, and nothing was sent. Probe it, or try again shortly.",
    '该运营商已熔断，未发送请求。请探测，或稍后再试。',
  ],
  'A caller reported {}.': '调用方报告了 {0}。',
  "How many faults in a row, on three cards or more, open a carrier's circuit.":
    '连续多少次故障（涉及至少三张卡）后熔断该运营商。',
  'The longest pause between two probes of a carrier that fails.':
    '运营商故障时，两次探测之间的最长间隔。',
  'The longest pause between two probes of a carrier that refuses the account.':
    '运营商拒绝账号时，两次探测之间的最长间隔。',
  'The limiter gave no further permit.': '限流器未再发放许可。',
  'That is not the id of a permit that was granted in the last hour.':
    '这不是最近一小时内发放的许可。',
  'parameters.{}: {}': ['The parameter “{0}” {1!}.', '参数“{0}”{1!}。'],
  'parameters: {}': ['The parameters {0!}.', '参数{0!}。'],
  'headers.{}: {}': ['The header “{0}” {1!}.', '请求头“{0}”{1!}。'],
  'operation: {}': ['The operation {0!}.', '操作{0!}。'],
  'url: {}': ['The address {0!}.', '请求地址{0!}。'],
  "is required by the carrier's protocol": '是该运营商协议的必填项',
  "must be one that the carrier's protocol has: {}": '必须是该运营商协议中的操作：{0}',
  'needs a protocol that fetches a token': '只适用于需要获取令牌的协议',
  'failed to make the request: {}': [
    'The protocol failed to make the request: {0}',
    '协议无法生成请求：{0}。',
  ],
  'must be a JSON object': '必须是 JSON 对象',
  'must be a JSON object of texts': '必须是值均为文本的 JSON 对象',
  'must be a text, a number or a boolean': '必须是文本、数字或布尔值',
  'must be at most 1 MiB': '不能超过 1 MiB',
  'must be printable ASCII': '必须是可打印的 ASCII 字符',
  'must be printable ASCII, with no space at either end':
    '必须是可打印的 ASCII 字符，且首尾没有空格',
  'must be an HTTPS URL with no user': '必须是不含用户名的 HTTPS 地址',
  'must not make a URL and headers of over 16 KiB': '不能使地址和请求头超过 16 KiB',
  'must not be empty, as it is a part of the path': '是路径的一部分，不能为空',
  'must not make . or .. a segment of the path': '不能使路径中出现 . 或 ..',
  "The carrier's protocol failed to make the request: preview it to see why.":
    '协议无法生成请求，可通过预览查看原因。',
  'No token: {}': ['No token: {0!}', '未取得令牌：{0!}'],
  'another instance is still fetching it.': '另一个实例仍在获取。',
};

const REPLIES: Catalog = {
  'The carrier gave no reason.': '运营商未说明原因。',
  'The carrier answered HTTP {}, outside its protocol.': '运营商返回了 HTTP {0}，不符合其协议。',
  'The reply is not JSON.': '应答不是 JSON。',
  'The reply is not a JSON object with a code.': '应答不是带有 code 的 JSON 对象。',
  'The reply could not be read.': '无法读取应答。',
  'success gave false, but the reply has no code to show a refusal.':
    'success 的结果为 false，但应答中没有表示拒绝的错误码。',
  '{} gave {}, not true or false.': '{0} 的结果是 {1}，而不是 true 或 false。',
  'state gave {}, not one of {}.': 'state 的结果是 {0}，不属于 {1}。',
  'usedBytes gave {}, not a number of 0 or more.': 'usedBytes 的结果是 {0}，不是非负数。',
  '{} gave {}, not a text or a number.': '{0} 的结果是 {1}，而不是文本或数字。',
  '{} gave no text.': '{0} 的结果不是文本。',
  'The reply is not plain XML.': '应答不是普通的 XML。',
  'expiresInSeconds gave no number above 0.': 'expiresInSeconds 的结果不是正数。',
};

/** The fields of its audit rows. */
const FIELDS: Catalog = {
  Code: '编码',
  Origin: ['Address', '地址'],
  Protocol: '协议',
  Strategy: ['Kind', '类型'],
  'Secret names': ['Stored secrets', '已保存的密钥'],
  Fingerprint: '指纹',
  'Safe operations': ['May be sent twice', '可重复发送的操作'],
  Groups: ['Limit groups', '限流分组'],
  'Carrier id': ['Carrier', '运营商'],
  'Max qps': ['Most calls a second', '每秒最大调用数'],
  'Reserved qps': ['Reserved for high priority', '高优先级预留'],
  'High priority operations': ['With high priority', '高优先级操作'],
  Strict: '严格',
  CONFIGURED: ['Described in JSON', '以 JSON 描述'],
};

const SANDBOX: Catalog = {
  'must be a rate from 0 to 1': '必须是 0 到 1 之间的比例',
  'must have rates that add up to at most 1': '各比例之和不能超过 1',
};

export const MESSAGES: Catalog = {
  ...MODES,
  ...FIELDS,
  ...SETTINGS,
  ...CONFIGURATION,
  ...DEFINITIONS,
  ...CALLS,
  ...REPLIES,
  ...QUOTA_MESSAGES,
  ...SANDBOX,
};
