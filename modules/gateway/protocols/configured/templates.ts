// Placeholders such as {{param.iccid}}. A text is filled in one pass, so a value is never a template.
import { ValidationError } from '../../../../server/index.ts';
import { mapTexts } from '../json.ts';

const PLACEHOLDER = /\{\{ *([\w.-]+)(\?)?(:text)? *\}\}/g;
const ALONE = new RegExp(`^${PLACEHOLDER.source}$`);

/** The value of a placeholder's name. Only a parameter can be undefined. */
export type Lookup = (name: string) => unknown;

/** Undefined if some `{{` begins no placeholder. */
export function namesIn(template: string): string[] | undefined {
  if (template.replaceAll(PLACEHOLDER, '').includes('{{')) return undefined;
  return [...template.matchAll(PLACEHOLDER)].map(([, name = '']) => name);
}

export function badValue(name: string, message: string): ValidationError {
  const path = name.startsWith('param.') ? ['parameters', name.slice('param.'.length)] : [name];
  return new ValidationError([{ path, message }]);
}

function valueOf(name: string, isOptional: boolean, lookup: Lookup): unknown {
  const value = lookup(name) ?? undefined;
  if (value === undefined && !isOptional)
    throw badValue(name, "is required by the carrier's protocol");
  return value;
}

function asText(name: string, value: unknown): string {
  if (typeof value === 'string') return value.toWellFormed();
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  throw badValue(name, 'must be a text, a number or a boolean');
}

/** `escape` makes each value safe for the place where the text goes. */
export function fillText(
  template: string,
  lookup: Lookup,
  escape: (text: string, name: string) => string = (text) => text,
): string {
  return template.replaceAll(PLACEHOLDER, (_, name: string, optional?: string) =>
    escape(asText(name, valueOf(name, !!optional, lookup) ?? ''), name),
  );
}

/** A placeholder that stands alone keeps its value's type, or is left out if it has none. */
function fillValue(template: string, lookup: Lookup, isText: boolean): unknown {
  const [, name, optional, text] = ALONE.exec(template) ?? [];
  if (!name) return fillText(template, lookup);
  const value = valueOf(name, !!optional, lookup);
  return value !== undefined && (isText || text) ? asText(name, value) : value;
}

export function fillJson(template: unknown, lookup: Lookup): unknown {
  return mapTexts(template, (text) => fillValue(text, lookup, false));
}

export function fillFields(fields: Record<string, string>, lookup: Lookup): Record<string, string> {
  return mapTexts(fields, (text) => fillValue(text, lookup, true)) as Record<string, string>;
}
