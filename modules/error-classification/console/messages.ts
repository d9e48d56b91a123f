import type { Catalog } from 'ballast/console';
import { MATCH_KINDS } from './labels.ts';
import { CATEGORIES } from './shared.ts';

const { ALREADY_IN_TARGET_STATE: DONE } = CATEGORIES;
const NO_RULE = ['That rule does not exist, or was deleted.', '该规则不存在或已删除。'] as const;

export const MESSAGES: Catalog = {
  ...CATEGORIES,
  ...MATCH_KINDS,
  Keyword: '关键词',
  'Match kind': ['Match', '匹配方式'],
  Category: '分类',
  'Carrier id': ['Carrier', '运营商'],
  'How many different messages that no rule matched are kept.':
    '最多保留多少种未匹配任何规则的消息。',
  'How many different messages that a rule matched are kept, for previews.':
    '最多保留多少种已匹配规则的消息，供效果预览使用。',
  'There is no rule with that id.': NO_RULE,
  'There is no rule with the id in replacesId.': NO_RULE,
  'There are {} rules, which is the most: delete one first.': '规则已达上限 {0} 条，请先删除一条。',
  'There are {} REGEX rules, which is the most: delete one, or use another kind.': [
    'There are {0} regular expressions, which is the most: delete one, or match in another way.',
    '正则表达式规则已达上限 {0} 条，请删除一条或改用其他匹配方式。',
  ],
  'must have more than white space': '不能只有空白字符',
  'must have at most {} names': '最多 {0} 个',
  'must be an RE2 regular expression: {}': '必须是 RE2 正则表达式：{0!}',
  'error parsing regexp: {}: `{}`': ['{0} in “{1}”', '“{1}”中{0!}'],
  'missing closing )': '缺少右括号 )',
  'missing closing ]': '缺少右方括号 ]',
  'unexpected )': '有多余的右括号 )',
  'missing argument to repetition operator': '重复符号之前缺少内容',
  'invalid escape sequence': '有无效的转义',
  'invalid character class range': '有无效的字符范围',
  'invalid or unsupported Perl syntax': '有不支持的语法',
  'must be a smaller pattern: lower its counts, or split it':
    '过于复杂：请减小重复次数，或拆成多条规则',
  'must not be ALREADY_IN_TARGET_STATE for 已存在 ("already exists"), which says nothing of the card\'s state: choose another category, or a narrower keyword':
    [
      `“Already exists” (已存在) says nothing of the card's state, so it cannot count as “${DONE[0]}”. Choose another category, or a narrower keyword.`,
      `“已存在”不能说明卡的状态，不能归为“${DONE[1]}”。请改选其他分类，或使用更具体的关键词。`,
    ],
  'must be START_CARD alone: for any other operation, "already active" is a failure':
    '只能是 START_CARD：对其他操作而言，“已激活”表示失败',
  'must be STOP_CARD alone: for any other operation, "already stopped" is a failure':
    '只能是 STOP_CARD：对其他操作而言，“已停机”表示失败',
  'must not match both "already stopped" and "already active": make one rule for each':
    '不能同时匹配“已停机”和“已激活”：请各建一条规则',
  'must name one direction, such as STOP_CARD or START_CARD but not both: what is done for a stop is a failure for a resume':
    '必须指明一个方向，如 STOP_CARD 或 START_CARD，但不能两者都有：对停机算完成的，对复机就是失败',
  'must be written {}, as the built-in operation is': '必须写作 {0}，与内置操作一致',
  'must be one name, with no space or comma: give each operation on its own':
    '只能是一个名称，不能含空格或逗号：请逐个填写操作',
  'must not be only dots': '不能只有句点',
  'must be the id of a carrier that exists': ['must be one that exists', '必须是已存在的运营商'],
};
