import type { Catalog } from 'ballast/console';

export const MESSAGES: Catalog = {
  'All room types together have over {} nights here: ask for a shorter range, or for fewer hotels.':
    '所有房型合计超过 {0} 个房晚，请缩短日期范围或减少酒店。',
  'The answer would have over {} rows: ask for longer periods, a shorter range or fewer hotels.':
    '结果将超过 {0} 行，请选择更长的统计周期、缩短日期范围或减少酒店。',
};
