import type { ErrorCategory } from '../choices.ts';
import { isDoubtfulRefusal } from '../http-status.ts';
import type { Failure } from '../rule-set.ts';
import { isSwitch } from '../target-state.ts';

export const WARNINGS = {
  COUNTS_AS_FAILED:
    'A switch with this reply may have landed, and is checked today. It would count as failed, with no check.',
  SENT_AGAIN:
    'A switch with this reply may have landed, and is checked today. It would be sent again, with no check.',
  COUNTS_AS_DONE: 'A switch with this reply would count as done, with no check.',
  HIDES_FAULT:
    "This reply would no longer count as the carrier's fault, so safe calls would not be retried.",
};
export type Risk = keyof typeof WARNINGS;

const FAULTS: readonly ErrorCategory[] = ['UPSTREAM_FAULT', 'TIMEOUT', 'NETWORK'];
const FINAL: readonly ErrorCategory[] = ['CARD_NOT_FOUND', 'BAD_REQUEST', 'BUSINESS'];

/** What could go wrong if a failure moved from one category to another. */
export function riskOf(
  { operation, httpStatus }: Failure,
  from: ErrorCategory,
  to: ErrorCategory,
): Risk | null {
  const isInDoubt = (category: ErrorCategory): boolean =>
    FAULTS.includes(category) || isDoubtfulRefusal(category, httpStatus);
  if (isSwitch(operation)) {
    if (to === 'ALREADY_IN_TARGET_STATE') return 'COUNTS_AS_DONE';
    if (isInDoubt(from) && !isInDoubt(to)) {
      return FINAL.includes(to) ? 'COUNTS_AS_FAILED' : 'SENT_AGAIN';
    }
  }
  return FAULTS.includes(from) && !FAULTS.includes(to) ? 'HIDES_FAULT' : null;
}
