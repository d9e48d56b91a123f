import type { Catalog, Labels } from 'ballast/console';
import type { CutoverState } from '../generated/graphql.ts';
import { KINDS, OUTCOMES } from '../labels.ts';

export const CUTOVER_STATES: Labels<CutoverState> = {
  LOADING: ['Loading', '载入中', 'warn'],
  COMPLETE: ['Complete', '已完成', 'good'],
  CANCELLED: ['Cancelled', '已取消'],
};

const SIMILAR = 'spell them alike or, if they are two, give --allow-similar-ids or allowSimilarIds';
const ALIKE = 'spell them alike or, if they are two, tick "Treat similar ids as different"';
const ALIKE_IN_CHINESE = '请统一写法；如果确实不同，请勾选“将相似 ID 视为不同”';
const NIGHT = 'room type {} of hotel {} on {}';
const NIGHT_IN_CHINESE = '酒店 {1} 的房型 {0} 在 {2}';
const BEGIN = 'run "ballast cutover begin" for it first';

const CALENDAR: Catalog = {
  'is not among the tenants of this key': ['is not one of your hotels', '不是您有权使用的酒店'],
  'the row has both a date and a range: keep one of them.':
    '该行同时有日期和日期范围，请只保留一种。',
  'must not be before from, {}': [
    'must not be before the first night, {0}',
    '不能早于开始日期 {0}',
  ],
  'This import may cover {} nights: split the file. Its longest range is on line {}.':
    '每次最多导入 {0} 个房晚，请拆分文件。最长的日期范围在第 {1} 行。',
  [`room type "{}" is new, and looks like "{}": ${SIMILAR}.`]: [
    `room type "{0}" is new, and looks like "{1}": ${ALIKE}.`,
    `房型“{0}”是新的，但与“{1}”相似：${ALIKE_IN_CHINESE}。`,
  ],
  [`hotel "{}" is new, and looks like "{}": ${SIMILAR}.`]: [
    `hotel "{0}" is new, and looks like "{1}": ${ALIKE}.`,
    `酒店“{0}”是新的，但与“{1}”相似：${ALIKE_IN_CHINESE}。`,
  ],
  [`${NIGHT} has {} used, so its total cannot be {}.`]: `${NIGHT_IN_CHINESE} 已用 {3} 间，总房量不能设为 {4}。`,
  [`${NIGHT} would have a total of {}, and may have {}.`]: `${NIGHT_IN_CHINESE} 的总房量将达到 {3}，超过上限 {4}。`,
  [`${NIGHT} has more than one total in this file, from line {} on: keep one.`]: `${NIGHT_IN_CHINESE} 有多个不同的总数（始于第 {3} 行），请只保留一个。`,
  'Nights on several lines get their sum: {}.': '有 {0} 个房晚出现在多行中，将按合计导入。',
};

const STEPS: Catalog = {
  ...CUTOVER_STATES,
  'must name a hotel': '至少需要一家',
  'Hotel {} has no cut-over.': '酒店 {0} 没有迁入记录。',
  'The cut-over of hotel {} is {}.': [
    'The cut-over of hotel {0} is already “{1!}”.',
    '酒店 {0} 的迁入状态已是“{1!}”。',
  ],
  'The holds of hotel {} have {} of room type {} on {}, and its opening count is {}. Opening counts include the holds: load them again.':
    '酒店 {0} 的房型 {2} 在 {3} 被占用 {1} 间，而期初数量只有 {4}。期初数量须包含占用，请重新载入。',
};

const LOADS: Catalog = {
  ...KINDS,
  ...OUTCOMES,
  [`hotel {} has no cut-over: ${BEGIN}.`]: [
    'hotel {0} has no cut-over: begin one for it first.',
    '酒店 {0} 尚未开始迁入：请先点击“开始迁入”。',
  ],
  [`Hotels with no cut-over yet: {}. For each, ${BEGIN}.`]: [
    'Hotels with no cut-over yet: {0}. Begin one for each, or the file will be refused.',
    '有 {0} 家酒店尚未开始迁入。请先为它们开始迁入，否则文件会被拒绝。',
  ],
  'the cut-over of hotel {} is complete, and did not load this.':
    '酒店 {0} 已完成迁入，且当时未载入此行。',

  [`${NIGHT} has other counts in this file, from line {} on: keep one.`]: `${NIGHT_IN_CHINESE} 有多组不同的数量（始于第 {3} 行），请只保留一组。`,
  [`${NIGHT} has no total: import the calendar first, or add a column total.`]: `${NIGHT_IN_CHINESE} 没有总房量：请先导入房量，或在文件中增加“总数”列。`,
  [`${NIGHT} would have {} used, and its holds have {}.`]: `${NIGHT_IN_CHINESE} 的已用将为 {3} 间，少于占用的 {4} 间。`,
  [`${NIGHT} would have {} used, and has a total of {}.`]: `${NIGHT_IN_CHINESE} 的已用将为 {3} 间，超过总房量 {4}。`,
  'Nights that Ballast has sold already, whose counts come on top: {}.':
    '有 {0} 个房晚已在 Ballast 中售出过，期初数量将叠加在其上。',
  'Nights that keep their count from an earlier file: {}.':
    '有 {0} 个房晚沿用此前文件中的期初数量。',

  'this deduct took no rooms, which can mean two things: give its outcome, as REFUSED or SKIPPED.':
    '这笔扣减没有扣到房间，有两种可能：请在“结果”列填写“拒绝”或“跳过”。',
  'is not possible for a release': '不适用于释放',
  'must be {} for this {} {}': '必须为 {0}（该行是{1!}的{2!}）',
  'op_id is in the ledger already, for another operation or result.':
    '此操作ID已在流水中，且对应另一个操作或结果。',
  'op_id is also on line {}, with another operation or result.':
    '此操作ID也出现在第 {0} 行，且操作或结果不同。',

  'must be 1 to {} days after check_in': '必须比入住日期晚 1 到 {0} 天',
  'this hold is also on line {}: keep only its live round.':
    '此占用也出现在第 {0} 行：请只保留当前有效的一轮。',
  'Ballast has a hold of its own under this key.': 'Ballast 中已有使用此业务键的占用。',
  'If your callers go on using the REST routes, load no holds: a plain release spares what holds have taken, so only holdRelease would free these rooms.':
    [
      'If your callers go on using the REST routes, load no holds: a plain release spares what holds have taken, so only releasing the hold itself would free these rooms.',
      '如果调用方继续使用 REST 接口，请不要载入占用：普通的释放不会释放被占用的房间，只有释放占用本身才可以。',
    ],
  'Holds that stay from an earlier file: {}. If they have ended, run "ballast cutover restart" and load afresh.':
    [
      'Holds that stay from an earlier file: {0}. If they have ended, restart the cut-over and load afresh.',
      '有 {0} 个占用来自此前的文件，仍会保留。如果它们已结束，请点击“重新载入”后再导入。',
    ],
};

export const MESSAGES: Catalog = { ...CALENDAR, ...STEPS, ...LOADS };
