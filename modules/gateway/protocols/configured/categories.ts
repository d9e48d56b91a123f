// What a carrier's refusals mean, where its definition knows that without rules.
import { z } from '../../../../server/index.ts';
import type { Reply } from '../protocol.ts';
import { expression, type Search } from './expressions.ts';

// ALREADY_IN_TARGET_STATE is left to rules, which check that it names one direction.
const CATEGORIES = [
  'UPSTREAM_THROTTLED',
  'QUOTA_EXHAUSTED',
  'ACCOUNT_CONFIGURATION',
  'UPSTREAM_FAULT',
  'CARD_NOT_FOUND',
  'BAD_REQUEST',
] as const;

export const categories = z.partialRecord(z.enum(CATEGORIES), expression);

/** The first whose test is true. */
export function categoryOf(
  tests: z.output<typeof categories> | undefined,
  search: Search,
): Reply['category'] {
  return CATEGORIES.find((category) => {
    try {
      return search(category, tests?.[category]) === true;
    } catch {
      // A test that does not fit this reply says nothing about it.
      return false;
    }
  });
}
