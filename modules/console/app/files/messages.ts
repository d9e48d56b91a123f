import type { Catalog } from '../ui/catalog.ts';
import { ID_MESSAGES } from './id-messages.ts';
import { WORKBOOK_MESSAGES } from './workbook-messages.ts';

/** What is said of any file. A cause is here without its line, and a cell's without its column. */
export const MESSAGES: Catalog = {
  ...WORKBOOK_MESSAGES,
  'Nothing was imported.': '未导入任何内容。',
  'Nothing was compared.': '未核对任何内容。',
  'There are {} more problems.': '另有 {0} 个问题。',
  'The file has no row below its header.': '文件的表头下方没有数据行。',
  'These columns are not read: {}.': '以下列不会被读取：{0}。',
  'These columns are not read: {}, and more.': '以下列不会被读取：{0} 等。',
  'This import may have {} rows: split the file.': '每次最多导入 {0} 行，请拆分文件。',
  'A file may have at most 1 GiB: split it.': '文件最大为 1 GiB，请拆分文件。',
  'The import was cut off. {}': [
    'The import was cut off, and changed nothing. Try again.',
    '导入被中断，未做任何修改，请重试。',
  ],
  'This caller has {} such imports under way. {}': [
    'You have {0} such imports under way. Try again when one has ended.',
    '您已有 {0} 个同类导入正在进行，请等其中一个结束后再试。',
  ],
  'This importId was used for other rows or another mode: choose a new one.': [
    'An earlier try imported other rows. Check what is stored, and sign in again to import this file.',
    '此前的提交导入了其他内容。请先核对现有数据，再重新登录后导入此文件。',
  ],
  'The file is not {} text: save it as "CSV UTF-8", or give its encoding, such as --encoding gbk or --encoding utf-16.':
    [
      'The file is not {0} text: choose its "Encoding" above, or save it as "CSV UTF-8".',
      '文件不是 {0} 编码：请在上方“编码”中选择正确的编码，或另存为“CSV UTF-8”。',
    ],

  'There is no header: one of the first {} lines must {} If one does, the file was read in the wrong encoding.':
    '找不到表头：前 {0} 行中必须有一行{1!}如果已有表头，则是“编码”选错了。',
  'the header lacks {}. It must {}': '表头缺少 {0}。表头必须{1!}',
  'name the columns {}, separated by commas, semicolons or tabs.':
    '列出 {0!}，以逗号、分号或制表符分隔。',
  '{}; or else {}': '{0}；或者 {1!}',
  '{}, and one for each day': '{0!}，以及每个日期各一列',
  'the header has {}, whose unit or note may change what the values mean: convert them if it does, and keep only the name in that cell.':
    '表头 {0} 中的单位或备注可能改变数值的含义：如有需要请先换算，并在该单元格中只保留列名。',
  'the header has more than {} dates: split the file.': '表头中的日期超过 {0} 个，请拆分文件。',
  'cell {} has {}, and no date above it: name its column, or remove it.':
    '第 {0} 个单元格的值为 {1}，但其上方没有日期：请补上表头，或删除该列。',
  'the cells beside the dates have more than {} characters: shorten them.':
    '日期列以外的单元格超过 {0} 个字符，请缩短。',
  'passed over as a totals row ({}).': '合计行（{0}），已跳过。',
  'This import may have {} filled cells under its dates: split the file.':
    '日期列下最多可有 {0} 个非空单元格，请拆分文件。',
  'the header names {} twice, as {} and {}: remove or rename one.':
    '表头中 {0} 出现了两次（{1} 和 {2}）：请删除或重命名其中一列。',
  'a quote is out of place or never closed: put quotes around the whole value, and double those inside it.':
    '引号位置不对或没有闭合：请用引号括起整个值，值内的引号要写两次。',
  'the row is longer than 1 MiB, or a quote is never closed.': '该行超过 1 MiB，或有引号没有闭合。',
  'the row has {} cells and the header {}: put quotes around a value that contains {}.':
    '该行有 {0} 个单元格，而表头只有 {1} 个：含有 {2} 的值请用引号括起。',
  'the file has more than {} empty lines and repeated headers: remove them.':
    '文件中的空行和重复表头超过 {0} 行，请删除。',

  '{} is empty: fill it in, or remove the row.': '{0} 为空：请填写，或删除该行。',
  'is not valid': '无效',
  "is a spreadsheet's error: mend the cell, and save again":
    '是表格软件的错误值：请修正该单元格后重新保存',
  ...ID_MESSAGES,
  'is ambiguous, as it may mean {} or {}: write it in digits alone':
    '有歧义，可能是 {0}，也可能是 {1}：请只用数字书写',
  'is ambiguous, as it may mean {} or {}, and no other date settles it: give the date order (--date-order or dateOrder) as DMY or MDY, or write dates as YYYY-MM-DD':
    [
      'may mean {0} or {1}: choose the "Date order" above, or write dates as YYYY-MM-DD',
      '可能是 {0}，也可能是 {1}：请在上方选择“日期顺序”，或将日期写成 YYYY-MM-DD',
    ],
  'is not a day that exists, with a four-digit year and no time zone: write dates as YYYY-MM-DD':
    '不是存在的日期（年份须为四位，且不带时区）：请写成 YYYY-MM-DD',
  'is not a day that exists in the order DMY, with a four-digit year and no time zone: write dates as YYYY-MM-DD':
    [
      'is not a day that exists with the day first, a four-digit year and no time zone: check the "Date order", or write dates as YYYY-MM-DD',
      '按“日在前”不是存在的日期（年份须为四位，且不带时区）：请检查“日期顺序”，或写成 YYYY-MM-DD',
    ],
  'is not a day that exists in the order MDY, with a four-digit year and no time zone: write dates as YYYY-MM-DD':
    [
      'is not a day that exists with the month first, a four-digit year and no time zone: check the "Date order", or write dates as YYYY-MM-DD',
      '按“月在前”不是存在的日期（年份须为四位，且不带时区）：请检查“日期顺序”，或写成 YYYY-MM-DD',
    ],
  "is a spreadsheet's number for a day: format it as a date, and save again":
    '是表格软件的日期序列号：请将其设为日期格式后重新保存',
  'has no year: write dates as YYYY-MM-DD': '缺少年份：请写成 YYYY-MM-DD',
  'has the year {}, which is not from 1900 to 2099: correct the year':
    '的年份是 {0}，不在 1900 到 2099 之间：请更正年份',
  'names another day of the week than its date has: correct one of them':
    '中的星期与日期不符：请更正其中之一',
  '{} has day and month in another order than {} on line {}.':
    '{0} 的日、月顺序与第 {2} 行的 {1} 不同。',
  '{} contradicts {} on line {} in the order of day and month, so {} on line {} is ambiguous: write dates as YYYY-MM-DD.':
    '{0} 的日、月顺序与第 {2} 行的 {1} 矛盾，因此无法确定第 {4} 行的 {3}：请将日期写成 YYYY-MM-DD。',
  'must be a time with its zone, such as {}': '必须是带时区的时间，例如 {0}',

  'must name an encoding, such as {}': '必须是编码名称，例如 gbk 或 utf-16',
  'must be a day in UTC, such as {}, or a time such as {}':
    '必须是 UTC 日期（如 {0}）或时间（如 {1}）',
  'must be in the years 1000 to 9999': '年份必须在 1000 到 9999 之间',
};
