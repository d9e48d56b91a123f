import type { Catalog } from 'ballast/console';
import { MESSAGES as AVAILABILITY } from './availability/messages.ts';
import { MESSAGES as FILES } from './files/messages.ts';
import { MESSAGES as IDS } from './id-messages.ts';
import { HOLD_STATES } from './labels.ts';
import { MESSAGES as RECONCILIATION } from './reconcile/messages.ts';
import { MESSAGES as RESTRICTIONS } from './restrictions/messages.ts';
import { MESSAGES as TIMELINE } from './timeline-messages.ts';

const HOLDS: Catalog = {
  ...HOLD_STATES,
  'This hold has no round {}.': '此占用没有第 {0} 轮。',
  'The next round of this hold is {}.': '此占用的下一轮是第 {0} 轮。',
  'Round {} of this hold is {}: no other can begin until it is DONE.': [
    'Round {0} of this hold is “{1!}”: no other can begin until it is released.',
    '此占用的第 {0} 轮状态为“{1!}”，释放后才能开始下一轮。',
  ],
  'Round {} of this hold was moved: its current round is {}.': [
    'The stay of this hold has changed, from round {0} to round {1}. Look at it again.',
    '此占用的入住信息已变更（第 {0} 轮变为第 {1} 轮），请重新查看。',
  ],
  'Round {} was released before it was placed: use the next round.':
    '第 {0} 轮在占用前已被释放，请使用下一轮。',
  'Round {} of this hold was placed for another stay.': '此占用的第 {0} 轮对应另一组入住信息。',
  'Round {} of this hold is {}: only a HELD one can be {}.': [
    'Round {0} of this hold is “{1!}”: only one that is held can be {2}.',
    '此占用的第 {0} 轮状态为“{1!}”，只有占用中的才能确认、延长或变更。',
  ],
  'Hold {}: {}': '占用 {0}：{1!}',
  'Hold {}: Round {} was placed by another request. Repeat that one, or use the next round.':
    '占用 {0}：第 {1} 轮由另一个请求占用。请重复那个请求，或使用下一轮。',
  'must have a hold': '至少要有一个占用',
  'must all be of one hotel': '必须属于同一家酒店',
  'must each have a key of their own': '业务键不能重复',
  'must be 1 to {} days after': '必须晚 1 到 {0} 天',
  'must be 1 to {} days after checkIn': [
    'must be 1 to {0} days after the check-in',
    '必须比入住日期晚 1 到 {0} 天',
  ],
  'must give a new roomTypeId, checkIn, checkOut or qty': [
    'must give a new room type, date or number of rooms',
    '必须给出新的房型、日期或房间数',
  ],
};

const STOCK: Catalog = {
  'Room type {} of hotel {} has {} used on {}, so its total cannot be {}. No night was changed.':
    '酒店 {1} 的房型 {0} 在 {3} 已用 {2} 间，总房量不能设为 {4}。所有日期均未修改。',
  'Too little stock, or no calendar row, on {}: {} left.':
    '{0} 库存不足或未设置房量，剩余 {1} 间。',
  'This opId was used for another operation: choose a new one.':
    '此 opId 已用于另一个操作，请换一个。',
  'All room types together have over {} nights here: ask for a shorter range.':
    '所有房型合计超过 {0} 个房晚，请缩短日期范围。',
  'must cover at most {} nights together: send the rest in another request': [
    'is too late: set at most {0} nights at a time',
    '太晚：一次最多设置 {0} 个房晚',
  ],
  'must make a range of at most {} nights': '与起始日期之间最多 {0} 晚',
  'is needed to filter by kind, outcome or an open range of nights: or give date, opId, holdId, or both firstDate and lastDate':
    [
      'is needed for these filters: or choose both a first and a last night',
      '使用这些筛选条件时必填，或同时选择起始日期和截止日期',
    ],
  'must not be before firstDate': ['must not be before the first night', '不能早于起始日期'],
  'must have 1 to 256 characters': '长度必须为 1 到 256 个字符',
  'must be at most {}': '最多为 {0}',
  'must be the JSON object {"date","qty","opId"}': '必须是 JSON 对象 {"date","qty","opId"}',
};

const SETTINGS: Catalog = {
  'When false, operations and new holds succeed without changing stock, for good.': [
    'When off, operations and new holds succeed without changing stock, and are never applied later.',
    '停用后，扣减、释放和新的占用都会成功，但不改变库存，之后也不会补记。',
  ],
  'How long a hold is RELEASE_PENDING before the compensation job finishes it.': [
    'How long a hold is “Release pending” before the compensation job finishes it.',
    '占用处于“待释放”多久后，由补偿任务完成释放。',
  ],
  'How often the compensation job looks for holds to finish.':
    '补偿任务每隔多久查找一次待释放的占用。',
  'A header, such as X-Internal-Token, in which callers of the REST routes may send their token.':
    'REST 接口的调用方可用来发送令牌的请求头，例如 X-Internal-Token。',
  'must be the name of a header, or empty': '必须是请求头名称，或留空',
  'Operations, and nights of holds, that may wait for a commit on one instance. More are refused as OVERLOADED.':
    [
      'Operations, and nights of holds, that may wait for a commit on one instance. More are told that the server is busy.',
      '单个实例上可等待提交的操作数与占用房晚数。超出的请求会因服务器繁忙被拒绝。',
    ],
};

/** The fields of audit rows. */
const FIELDS: Catalog = {
  Holds: '占用数',
  Key: '业务键',
  'Opening rooms': ['Opening room-nights', '期初间夜数'],
  Operations: '操作数',
  Ranges: ['Totals', '房量'],
  'Room type id': ['Room type', '房型'],
  Round: '轮次',
};

export const MESSAGES: Catalog = {
  ...TIMELINE,
  ...HOLDS,
  ...STOCK,
  ...FILES,
  ...IDS,
  ...RECONCILIATION,
  ...AVAILABILITY,
  ...RESTRICTIONS,
  ...SETTINGS,
  ...FIELDS,
};
