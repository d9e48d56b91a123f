import type { Change, Report } from '../../services/configuration/report.ts';
import type { FieldChange } from '../../services/configuration/values.ts';
import type { LineProblem } from './yaml-file.ts';

const SIGNS: Record<Change['action'], string> = {
  create: '+',
  update: '~',
  move: '~',
  remove: '-',
};
const MAX_SHOWN_PROBLEMS = 100;

/** Names are users' text, and must not steer the terminal or pass for a line of their own. */
export function printable(text: string): string {
  return text.replaceAll(
    /[\p{Cc}\u2028\u2029]/gu,
    (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function shown(value: unknown): string {
  if (value === undefined) return '(none)';
  return value === '(secret)' ? value : JSON.stringify(value);
}

function fieldLine(action: Change['action'], { path, before, after }: FieldChange): string {
  const name = `    ${path || 'value'}`;
  if (action !== 'update') return `${name}: ${shown(action === 'create' ? after : before)}`;
  const isSecret = before === '(secret)' && after === '(secret)';
  return `${name}: ${isSecret ? '(secret) -> (another secret)' : `${shown(before)} -> ${shown(after)}`}`;
}

export function reportLines({ changes, extras }: Report): string[] {
  return [
    ...changes.flatMap(({ section, key, action, fields }) => [
      `${SIGNS[action]} ${section}: ${key}`,
      ...(action === 'move' ? ['    moves to its place in the file'] : []),
      ...fields.map((field) => fieldLine(action, field)),
    ]),
    ...(extras.length > 0 ? ['Not in the file, and left as they are without --prune:'] : []),
    ...extras.map(({ section, key }) => `  ${section}: ${key}`),
  ].map(printable);
}

/** By line, each as `FILE:LINE: message`, which editors and CI services can follow. */
export function problemLines(path: string, problems: LineProblem[]): string[] {
  const lines = problems
    .toSorted((one, other) => (one.line ?? 0) - (other.line ?? 0))
    .map(({ line, message }) => printable(`${path}${line ? `:${line}` : ''}: ${message}`));
  const distinct = [...new Set(lines)];
  if (distinct.length < MAX_SHOWN_PROBLEMS) return distinct;
  return [...distinct.slice(0, MAX_SHOWN_PROBLEMS), 'There may be more.'];
}
