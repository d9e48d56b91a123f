import type { z } from '../../server/index.ts';
import { nonBlankLine, oneLine } from '../../server/index.ts';
import type { Carrier } from './entities.ts';

export const CHANGING_OPERATIONS: readonly string[] = ['STOP_CARD', 'START_CARD', 'SET_SPEED_TIER'];
/** Finds a card's reference and phone number by its ICCID, where a protocol has it. */
export const LOOK_UP_CARD = 'LOOK_UP_CARD';
const QUERIES: readonly string[] = ['QUERY_STATUS', 'QUERY_USAGE', 'QUERY_REAL_NAME', LOOK_UP_CARD];
export const BUILT_IN_OPERATIONS: readonly string[] = [...CHANGING_OPERATIONS, ...QUERIES];
/** The request for a carrier's token, in groups, rules and previews. */
export const FETCH_TOKEN = 'FETCH_TOKEN';

/** A name becomes one segment of a path, where dots alone would name another. */
export const operationName: z.ZodString = oneLine()
  .regex(/[^.]/, 'must not be only dots')
  // Some servers ignore letter case, and the call would pass the limits of the one that it names.
  .refine(
    (name) =>
      BUILT_IN_OPERATIONS.includes(name) ||
      !BUILT_IN_OPERATIONS.includes(name.trim().toUpperCase()),
    'must be written in capitals and without spaces, as the built-in operation is',
  );

/** A request names its operation to the carrier, so its text is never changed. */
export const requestedOperation: z.ZodType<string, string> = nonBlankLine().pipe(operationName);

/** Whether sending it twice does no harm. */
export function isSafe(carrier: Carrier, operation: string): boolean {
  return QUERIES.includes(operation) || carrier.safeOperations.includes(operation);
}
