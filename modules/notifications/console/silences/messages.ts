import type { Catalog } from 'ballast/console';
import { ORIGINS, SEVERITIES } from '../labels.ts';
import { WEEKDAYS } from './labels.ts';

const REFUSALS: Catalog = {
  'This key has no silence with that id.': '该静默不存在，或不属于此密钥。',
  'This silence has already ended.': '此静默已经结束。',
  'You have {} silences that have not ended: end one first.':
    '你已有 {0} 条未结束的静默，请先结束其中一条。',
  'must be a time of day, such as 07:30 or 22:00': '必须是一天中的时刻，如 07:30 或 22:00',
  'must differ from the start, unless some days are left out: it would never end':
    '不能与开始时刻相同（除非只选部分日期），否则永不结束',
  'must be before the year 9000': '必须早于 9000 年',
  'must be left out if an end is given': '在已指定结束时间时必须留空',
  'must be given, unless the silence has a duration or quiet hours':
    '必须填写，除非已指定时长或免打扰时段',
  'must end the silence in the future': '必须使静默在将来结束',
  'must end the silence after its start': '必须使静默在开始之后结束',
  'must end the silence after its first quiet hours have begun':
    '必须使静默在首个免打扰时段开始之后结束',
  'must name only channels that exist and are open to this key':
    '只能包含已存在且向此密钥开放的渠道',
};

/** The fields of audit events. */
const FIELDS: Catalog = {
  Days: '星期',
  'Ends at': ['End', '结束时间'],
  'Quiet hours': '免打扰时段',
  'Silence id': ['Silence', '静默'],
  'Starts at': ['Start', '开始时间'],
  'Time zone': '时区',
};

export const SILENCE_MESSAGES: Catalog = {
  ...ORIGINS,
  ...SEVERITIES,
  ...WEEKDAYS,
  ...FIELDS,
  ...REFUSALS,
};
