import { z } from 'zod';
import { ValidationError } from './errors/user-errors.ts';

export const UNSTORABLE_TEXT = 'must not contain NUL or a lone surrogate';
export const IMPOSSIBLE_DATE = 'must be a date that exists, written as YYYY-MM-DD';

const MAX_NORMALIZED_LENGTH = 8192;
const MAX_URL_LENGTH = 16 * 1024;
const VISIBLE = /[^\p{White_Space}\p{Cc}\p{Default_Ignorable_Code_Point}]/u;

/** PostgreSQL refuses NUL, and a lone surrogate would come back as another character. */
export function isStorable(text: string): boolean {
  return !text.includes('\0') && text.isWellFormed();
}

/** PostgreSQL has no year 0. */
export function isCalendarDate(text: string): boolean {
  return z.regexes.date.test(text) && !text.startsWith('0000');
}

/**
 * Whether it is an HTTP or HTTPS URL with no user or password, which outside calls would not send.
 */
export function isPlainHttpUrl(text: string): boolean {
  // The parser normalises the host, in quadratic time.
  const url = text.length <= MAX_URL_LENGTH ? URL.parse(text) : null;
  return /^https?:$/.test(url?.protocol ?? '') && !url?.username && !url?.password;
}

/** Whether a path or query can be added to this URL as text: it has no query, fragment or blank. */
export function isBaseUrl(text: string): boolean {
  return isPlainHttpUrl(text) && !/[?#\s\p{Cc}]/u.test(text);
}

/** A zod rule for text that PostgreSQL keeps as it is: no NUL, and no lone surrogate. */
export const storableText: z.ZodString = z
  .string('must be a string')
  .refine(isStorable, UNSTORABLE_TEXT);

/** A zod rule for a day that exists, written as YYYY-MM-DD. */
export const calendarDate: z.ZodString = z
  .string(IMPOSSIBLE_DATE)
  .refine(isCalendarDate, IMPOSSIBLE_DATE)
  .meta({ format: 'date' });

function limitToLine(rule: z.ZodString, maxLength: number): z.ZodString {
  const pattern = new RegExp(`^[^\\n\\v\\f\\r\\x85\\u2028\\u2029]{1,${maxLength}}$`, 'u');
  return rule.regex(pattern, `must be one line of 1 to ${maxLength} characters`);
}

function refuseBlank(kept: readonly (string | undefined)[] = []): z.ZodString {
  // The empty text is left to the rule about length.
  return storableText.refine((text) => text === '' || VISIBLE.test(text) || kept.includes(text), {
    error: 'must have more than white space',
    abort: true,
  });
}

/** A zod rule for one line of 1 to `maxLength` characters, counted as code points. Use it for ids and keys. */
export function oneLine(maxLength = 256): z.ZodString {
  return limitToLine(storableText, maxLength);
}

/** Like `oneLine`, but refuses a text of only white space or invisible characters. It changes nothing. */
export function nonBlankLine(maxLength = 256): z.ZodString {
  return limitToLine(refuseBlank(), maxLength);
}

/**
 * A zod rule for a name or a note: like `nonBlankLine`, but it drops the white space around the text.
 * A text in `kept` passes as it is, so give it what is stored when an update may repeat that.
 */
export function trimmedLine(
  maxLength = 256,
  kept: readonly (string | undefined)[] = [],
): z.ZodString {
  const trimmed = refuseBlank(kept).overwrite((text) => (kept.includes(text) ? text : text.trim()));
  return limitToLine(trimmed, maxLength);
}

/**
 * What a name that is looked up may be stored as: itself, and then itself trimmed. So a caller finds
 * a row by the text with which it was created, whether `trimmedLine` was applied to that or not.
 */
export function spellingsOf(name: string): string[] {
  const trimmed = name.trim();
  return trimmed === name ? [name] : [name, trimmed];
}

/** Makes any text a storable line, cut at `maxLength` code points, where refusing it would lose it. */
export function asOneLine(text: string, maxLength: number): string {
  const line = text.replaceAll(/[\p{Cc}\u2028\u2029]+/gu, ' ').trim();
  return Array.from(line.slice(0, 2 * maxLength).toWellFormed())
    .slice(0, maxLength)
    .join('');
}

/**
 * Use it for `text.normalize`, which sorts each run of combining marks in quadratic time: minutes
 * for 1 MiB. No language has more than 30 in a row, so a text with more is left as it is. So is
 * one that is far longer than any name, as it may grow eighteenfold and hold the event loop.
 */
export function normalize(text: string, form: 'NFC' | 'NFKC' | 'NFKD' = 'NFKC'): string {
  const isCostly = text.length > MAX_NORMALIZED_LENGTH || /[\p{M}\uff9e\uff9f]{31}/u.test(text);
  return isCostly ? text : text.normalize(form);
}

/** A zod rule for an integer from `min` to `max`. */
export function wholeNumber(min: number, max: number = 2 ** 31 - 1): z.ZodNumber {
  const message = `must be a whole number from ${min} to ${max}`;
  return z
    .number(message)
    .refine((n) => Number.isInteger(n) && n >= min && n <= max, message)
    .meta({ type: 'integer', minimum: min, maximum: max });
}

/**
 * Applies a zod rule: gives the valid value, or a `ValidationError`. `path` says where the value
 * was found.
 */
export function check<Value>(
  rule: z.ZodType<Value>,
  input: unknown,
  path: string[] = [],
): Value | ValidationError {
  const { data, error } = rule.safeParse(input);
  if (!error) return data;
  return new ValidationError(
    error.issues.map((issue) => ({
      path: [...path, ...issue.path.map(String)],
      message: issue.message,
    })),
  );
}

/** Like `check`, but throws the error. */
export function parse<Value>(rule: z.ZodType<Value>, input: unknown, path?: string[]): Value {
  const result = check(rule, input, path);
  if (result instanceof ValidationError) throw result;
  return result;
}

/** Whether `Intl` knows the time zone. */
export function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

/** The name of a time zone, such as `Asia/Shanghai`. */
export const timeZone: z.ZodString = z
  .string()
  .trim()
  .refine(isTimeZone, 'must be an IANA time zone, such as Europe/Lisbon');
