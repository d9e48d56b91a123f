import { trimmedLine, type z } from '../../server/index.ts';
import { fold } from './folding.ts';

const MAX_NAME_LENGTH = 256;
const BUILT_IN = [
  'STOP_CARD',
  'START_CARD',
  'SET_SPEED_TIER',
  'QUERY_STATUS',
  'QUERY_USAGE',
  'QUERY_REAL_NAME',
  'LOOK_UP_CARD',
  'FETCH_TOKEN',
];
const SEPARATOR = /[\s,;，；、]/u;

function problemOf(name: string): string | undefined {
  const folded = fold(name.replaceAll(/\s+/gu, '_'));
  const meant = BUILT_IN.find((known) => fold(known) === folded);
  if (meant && meant !== name) return `must be written ${meant}, as the built-in operation is`;
  if (SEPARATOR.test(name)) {
    return 'must be one name, with no space or comma: give each operation on its own';
  }
  return /[^.]/.test(name) ? undefined : 'must not be only dots';
}

/**
 * The input rule for an operation in a list, such as a rule's or a limit group's. Names are open, so it
 * refuses only a slip that would match nothing. Those in `stored` pass as they are.
 */
export function listedOperation(stored: readonly string[] = []): z.ZodType<string, string> {
  return trimmedLine(MAX_NAME_LENGTH, stored).superRefine((name, context) => {
    const message = stored.includes(name) || fold(name) === '' ? undefined : problemOf(name);
    if (message) context.addIssue({ code: 'custom', message });
  });
}
