// What people write around the name of a column: a star, a unit, a hint, or the name in another language.
import { normalize } from '../../core/input-rules.ts';

const MAX_NAME_LENGTH = 200;
const DATE_FORMAT =
  /\b(?:[ymd]{1,4}(?:[-/. ]?[ymd]{1,4}){2})\b(?=[)\]】]|$)|[年月日](?:[-/]?[年月日]){2}/g;
const BREAK = /[()[\]【】〔〕{}<>/,;、\r\n]/;
/** These leave the values as they are. Any other, such as MB, % or "sold", may change what they mean. */
const HARMLESS = new Set(
  [
    'required mandatory optional text number integer int count qty unit units pcs pieces each',
    'room rooms night nights roomnights pernight perday cards yes no y n true false iso iso8601 utc local',
    '必填 必填项 必选 必须 选填 可选 非必填 文本 数字 整数 格式 间 間 间数 间夜 个 個 套 张 晚 夜 每晚 每天 是 否',
  ].flatMap((words) => words.split(' ')),
);

/** A word as files are searched for it: the same for `Order ID`, `order-id` and `order_id`. */
export function keyword(text: string): string {
  return normalize(text)
    .toLowerCase()
    .replaceAll(/[\s_\p{Dash}]/gu, '');
}

/** Whether `name` is the text's keyword. Every row is asked this, and most end in a digit, which stays. */
export function hasKeyword(text: string, name = ''): boolean {
  const last = text.at(-1) ?? '';
  return (last < '0' || last > '9' || name.endsWith(last)) && keyword(text) === name;
}

/** One cell of a header, taken apart. */
export interface Heading {
  /** As a keyword. */
  whole: string;
  /** The keywords between its brackets, slashes and line breaks. */
  parts: string[];
}

export function headingOf(cell: string): Heading {
  const whole = keyword(cell);
  if (cell.length > MAX_NAME_LENGTH) return { whole, parts: [] };
  const parts = normalize(cell)
    .toLowerCase()
    .replaceAll(/[*★※\p{Cf}]/gu, '')
    .replaceAll(DATE_FORMAT, '')
    .split(BREAK)
    .map((part) => keyword(part).replaceAll(/^(?:单位|units?|format|格式):|[:.]$/g, ''));
  return { whole, parts: parts.filter((part) => part !== '') };
}

/** A cell as keywords without its harmless units, whether those are in brackets or only words. */
export function withoutUnits(cell: string): string[] {
  return [cell, cell.replaceAll(/\s+/g, '/')].map((text) =>
    headingOf(text)
      .parts.filter((part) => !HARMLESS.has(part))
      .join(''),
  );
}

/**
 * How surely a heading names a column that has these names: the lower the surer, and `Infinity` if
 * it does not. A name as it stands outranks the same name with additions.
 */
export function rankOf({ whole, parts }: Heading, names: string[]): number {
  if (names.includes(whole)) return names.indexOf(whole);
  const telling = parts.filter((part) => !HARMLESS.has(part));
  const [first = '', ...others] = parts;
  const isAside = (part: string): boolean => HARMLESS.has(part) || names.includes(part);
  const spellings = [parts.join(''), telling.join('')];
  if (others.every(isAside)) spellings.push(first);
  const rank = names.findIndex((name) => spellings.includes(name));
  return rank < 0 ? Infinity : rank + 0.5;
}
