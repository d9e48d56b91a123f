import type { z } from 'zod';
import { type Path, valueAt } from './values.ts';

/** Something for which a file is refused. */
export interface Problem {
  path: Path;
  /** The rest of a sentence that begins with the path, or else a module's own sentence. */
  message: string;
}

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a mapping of keys to values',
  record: 'a mapping of keys to values',
};

const inPlainWords: z.core.$ZodErrorMap = (issue) => {
  if (issue.code === 'invalid_value') return `must be one of ${issue.values.join(', ')}`;
  if (issue.code !== 'invalid_type') return undefined;
  return `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
};

/** The rule's output. If there is none, `problems` has been told why. */
export function checked(
  rule: z.ZodType,
  given: unknown,
  path: Path,
  problems: Problem[],
): { value: unknown } | undefined {
  const { data, error } = rule.safeParse(given, { error: inPlainWords });
  if (!error) return { value: data };
  for (const issue of error.issues) {
    const isMissing = issue.code !== 'custom' && valueAt(given, issue.path) === undefined;
    problems.push({
      path: [
        ...path,
        ...issue.path.map((step) => (typeof step === 'number' ? step : String(step))),
      ],
      message: isMissing ? 'is required' : issue.message,
    });
  }
  return undefined;
}

/** A key such as `secret:abc` is a value whose space was forgotten, and may not be repeated. */
function isPlainKey(key: string): boolean {
  return /^[A-Za-z][\w.-]{0,99}$/.test(key);
}

/** Such as `tills[2].lock`. */
export function pathText(path: Path): string {
  const steps = path.map((step) =>
    typeof step === 'number' ? `[${step}]` : `.${isPlainKey(step) ? step : '(key)'}`,
  );
  return steps.join('').replace(/^\./, '');
}

function editDistance(one: string, other: string): number {
  let row = Array.from({ length: other.length + 1 }, (_, at) => at);
  for (let line = 0; line < one.length; line++) {
    const next = [line + 1];
    for (let at = 0; at < other.length; at++) {
      const replaced = (row[at] ?? 0) + (one[line] === other[at] ? 0 : 1);
      next.push(Math.min(replaced, (row[at + 1] ?? 0) + 1, (next[at] ?? 0) + 1));
    }
    row = next;
  }
  return row.at(-1) ?? 0;
}

/** The known key of which this is probably a slip. */
export function likelyMeant(key: string, known: readonly string[]): string | undefined {
  const isWithin = (slips: number) => (one: string) =>
    Math.abs(one.length - key.length) <= slips &&
    editDistance(one.toLowerCase(), key.toLowerCase()) <= slips;
  return known.find(isWithin(1)) ?? known.find(isWithin(2));
}
