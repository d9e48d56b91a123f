import type { Catalog } from 'ballast/console';

const NIGHT = 'room type {} of hotel {} on {}';
const NIGHT_IN_CHINESE = '酒店 {1} 的房型 {0} 在 {2}';
const USE_SET = 'import restrictions with the mode SET';
const USE_SET_IN_WORDS = 'import restrictions with "Set the totals"';
const USE_SET_IN_CHINESE = '请用“覆盖总房量”方式导入销售限制';

const CHANGES: Catalog = {
  'must set or lift a restriction': '必须设置或解除至少一项限制',
  'must have a day on which one of these nights falls': '必须包含这些日期中的某一天',
  'is needed to take rooms out of order': '在设置维修房时必填',
  'Hotel {} has no room type {}: check both ids, or set its totals first.':
    '酒店 {0} 没有房型 {1}：请核对 ID，或先设置房量。',
  'Room type {} of hotel {} has {} rooms on {}, so {} cannot be out of order. No night was changed.':
    '酒店 {1} 的房型 {0} 在 {3} 只有 {2} 间，维修房不能设为 {4} 间。所有日期均未修改。',
  'Room type {} of hotel {} lost its reason on {} during the import: add one to the file. No night was changed.':
    '导入期间，酒店 {1} 的房型 {0} 在 {2} 的原因被清除：请在文件中填写原因。所有日期均未修改。',
};

const FILES: Catalog = {
  'must be yes or no, or closed or open': '必须是“是”或“否”，或“关”或“开”',
  'must name days of the week, such as Fri Sat, Mon-Thu or 周五、周六':
    '必须是星期的名称，如“周五、周六”或“周一至周四”',
  [`cannot be added: ${USE_SET}`]: [
    `cannot be added: ${USE_SET_IN_WORDS}`,
    `不能累加：${USE_SET_IN_CHINESE}`,
  ],
  [`${NIGHT} has other restrictions, which ADD does not change: ${USE_SET}.`]: [
    `room type {0} of hotel {1} on {2} has other restrictions, which adding does not change: ${USE_SET_IN_WORDS}.`,
    `${NIGHT_IN_CHINESE} 的销售限制与文件不同，累加不会修改它们：${USE_SET_IN_CHINESE}。`,
  ],
  [`${NIGHT} has restrictions that contradict each other in this file, from line {} on: keep one.`]: `${NIGHT_IN_CHINESE} 有相互矛盾的销售限制（始于第 {3} 行），请只保留一个。`,
  [`${NIGHT} needs a reason for its rooms out of order: add a column reason.`]: `${NIGHT_IN_CHINESE} 的维修房需要原因：请在文件中增加“原因”列。`,
  [`${NIGHT} has {} rooms, so {} cannot be out of order.`]: `${NIGHT_IN_CHINESE} 只有 {3} 间，维修房不能设为 {4} 间。`,
  'hotel {} has no room type {}: check both ids, or give it a total.':
    '酒店 {0} 没有房型 {1}：请核对 ID，或填写总数。',
  'Nights with more rooms out of order than their total: {}.': '有 {0} 个房晚的维修房多于总房量。',
  'Nights that this file leaves oversold: {}.': '导入后将有 {0} 个房晚超卖。',
  'Reasons that are not read, as their rows have no restriction: {}.':
    '有 {0} 行没有销售限制，其原因未读取。',
  'Days of the week that are not read, as their rows have one date: {}.':
    '有 {0} 行只有单个日期，其星期未读取。',
};

/** The fields of audit rows. */
const FIELDS: Catalog = {
  Closed: '关房',
  'Closed to arrival': '禁止入住',
  'Closed to departure': '禁止离店',
  'Min nights': ['Minimum nights', '最少连住晚数'],
  'Out of order': '维修房',
  Overbooking: '允许超售',
  Reason: '原因',
  Restrictions: '销售限制',
  Weekdays: ['Days of the week', '适用星期'],
  MONDAY: ['Mon', '周一'],
  TUESDAY: ['Tue', '周二'],
  WEDNESDAY: ['Wed', '周三'],
  THURSDAY: ['Thu', '周四'],
  FRIDAY: ['Fri', '周五'],
  SATURDAY: ['Sat', '周六'],
  SUNDAY: ['Sun', '周日'],
};

export const MESSAGES: Catalog = { ...CHANGES, ...FILES, ...FIELDS };
