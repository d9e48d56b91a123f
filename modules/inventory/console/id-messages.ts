import type { Catalog } from 'ballast/console';

/** What `stockSet` says of similar ids, and `stockRemove` of nights that must stay. */
export const MESSAGES: Catalog = {
  'must not differ from {} only in case, spacing or invisible characters: use that id or, if they are two, give allowSimilarIds':
    [
      'differs from {0} only in case, spacing or invisible characters: use that one or, if they are two, tick "Treat similar ids as different"',
      '与 {0} 仅在大小写、空格或不可见字符上不同：请使用已有的 ID；如果确实不同，请勾选“将相似 ID 视为不同”',
    ],
  'At most {} nights can be removed at a time: name a room type, or a shorter range.':
    '每次最多删除 {0} 个房晚：请指定房型，或缩短日期范围。',
  'Room type {} of hotel {} has ledger entries on {}, so it cannot be removed: close it, or choose other nights. No night was removed.':
    '酒店 {1} 的房型 {0} 在 {2} 已有流水，不能删除：请关房，或选择其他日期。未删除任何日期。',
  'The cut-over of hotel {} has loaded a hold of room type {} on {}: restart or cancel it first. No night was removed.':
    '酒店 {0} 的迁入已载入房型 {1} 在 {2} 的占用：请先重新载入或取消迁入。未删除任何日期。',
};
