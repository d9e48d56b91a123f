// Placeholders such as {{param.iccid}}. A text is filled in one pass, so a value is never a template.
import { ValidationError } from '../../../../server/index.ts';
import { mapTexts } from '../json.ts';
import { MASK } from '../protocol.ts';

const PLACEHOLDER = /\{\{ *([\w.-]+)(\?)?(?:\|([^{}|]{1,40}?))?(?::(text|number))? *\}\}/g;
const ALONE = new RegExp(`^${PLACEHOLDER.source}$`);

/** The value of a placeholder's name. Only a parameter can be undefined, and only a time has a format. */
export type Lookup = (name: string, format?: string) => unknown;

export interface Placeholder {
  name: string;
  isOptional: boolean;
  format: string | undefined;
  type: string | undefined;
}

function placeholderOf([, name = '', optional, format, type]: (string | undefined)[]): Placeholder {
  return { name, isOptional: !!optional, format, type };
}

/** Undefined if some `{{` begins no placeholder. */
export function placeholdersIn(template: string): Placeholder[] | undefined {
  if (template.replaceAll(PLACEHOLDER, '').includes('{{')) return undefined;
  return [...template.matchAll(PLACEHOLDER)].map(placeholderOf);
}

export function hasPlaceholder(template: string, wanted: string): boolean {
  return placeholdersIn(template)?.some(({ name }) => name === wanted) ?? false;
}

export function badValue(name: string, message: string): ValidationError {
  const path = name.startsWith('param.') ? ['parameters', name.slice('param.'.length)] : [name];
  return new ValidationError([{ path, message }]);
}

function valueOf({ name, isOptional, format }: Placeholder, lookup: Lookup): unknown {
  const value = lookup(name, format) ?? undefined;
  if (value === undefined && !isOptional)
    throw badValue(name, "is required by the carrier's protocol");
  return value;
}

function asText(name: string, value: unknown): string {
  if (typeof value === 'string') return value.toWellFormed();
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  throw badValue(name, 'must be a text, a number or a boolean');
}

/** A number that lost a digit or a zero would name another card. */
function asNumber(name: string, value: unknown): unknown {
  const text = asText(name, value);
  // A preview has this in place of each secret.
  if (text === MASK) return text;
  if (/^(0|[1-9]\d{0,14})$/.test(text)) return Number(text);
  throw badValue(name, 'must be a whole number of up to 15 digits, with no zero in front');
}

/** `escape` makes each value safe for the place where the text goes. */
export function fillText(
  template: string,
  lookup: Lookup,
  escape: (text: string, name: string) => string = (text) => text,
): string {
  return template.replaceAll(PLACEHOLDER, (...match: string[]) => {
    const placeholder = placeholderOf(match);
    const { name } = placeholder;
    return escape(asText(name, valueOf(placeholder, lookup) ?? ''), name);
  });
}

/** A placeholder that stands alone keeps its value's type, or is left out if it has none. */
function fillValue(template: string, lookup: Lookup, isText: boolean): unknown {
  const match = ALONE.exec(template);
  if (!match) return fillText(template, lookup);
  const placeholder = placeholderOf(match);
  const { name, type } = placeholder;
  const value = valueOf(placeholder, lookup);
  if (value === undefined) return undefined;
  if (isText || type === 'text') return asText(name, value);
  return type === 'number' ? asNumber(name, value) : value;
}

export function fillJson(template: unknown, lookup: Lookup): unknown {
  return mapTexts(template, (text) => fillValue(text, lookup, false));
}

export function fillFields(fields: Record<string, string>, lookup: Lookup): Record<string, string> {
  return mapTexts(fields, (text) => fillValue(text, lookup, true)) as Record<string, string>;
}
