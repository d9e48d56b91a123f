// What a customer is told of the requests and records of its cards.
import type { Caller } from '../../../server/index.ts';
import type { ErrorCategory } from '../../error-classification/index.ts';
import type { SwitchOrigin } from '../states.ts';
import { isCustomer, knowsAuthor } from './scope.ts';

interface Authored {
  origin: SwitchOrigin;
  tenantId?: string | null;
  actor: string;
}

const UNTOLD = { scene: null, requestId: null, bulkId: null, reportId: null };

const REFUSED = 'The carrier refused the call.';
const UNANSWERED = 'The carrier gave no clear answer.';
const UNAVAILABLE = 'The carrier cannot take the call now.';

const MESSAGES: Partial<Record<ErrorCategory, string>> = {
  ALREADY_IN_TARGET_STATE: 'The card was in that state already.',
  CARD_NOT_FOUND: 'The carrier does not know this card.',
  TIMEOUT: UNANSWERED,
  NETWORK: UNANSWERED,
  UPSTREAM_FAULT: UNANSWERED,
  RATE_LIMITED: UNAVAILABLE,
  UPSTREAM_THROTTLED: UNAVAILABLE,
  QUOTA_EXHAUSTED: UNAVAILABLE,
  ACCOUNT_CONFIGURATION: UNAVAILABLE,
};

/** Leaves out who asked, why, and under which id, unless the caller may know. */
export function withAuthorFor<Row extends Authored>(caller: Caller, row: Row): Row {
  if (knowsAuthor(caller, row)) return row;
  return { ...row, ...UNTOLD, actor: row.origin === 'BALLAST' ? 'ballast' : 'reseller' };
}

/** Who changed a card, if the caller may know. `deed` is the change's request, or else the change. */
export function changerFor(
  caller: Caller,
  { actor = null }: { actor?: string | null },
  deed:
    | { actor?: string | null; origin?: SwitchOrigin | null; tenantId?: string | null }
    | undefined,
): string | null {
  if (!isCustomer(caller)) return actor;
  // A former customer's switch may end in the time of the present one.
  if (!deed || !knowsAuthor(caller, deed)) return null;
  // The reseller may have cancelled the customer's request.
  return actor === deed.actor || actor === caller.actor ? actor : null;
}

/** A carrier's own words may name the reseller's account or address, so a customer gets fixed ones. */
export function messageFor(
  caller: Caller,
  category: ErrorCategory | null | undefined,
  message: string | null | undefined,
): string | null {
  if (!isCustomer(caller)) return message ?? null;
  return category ? (MESSAGES[category] ?? REFUSED) : null;
}

export function carrierCodeFor(caller: Caller, code: string | null | undefined): string | null {
  return isCustomer(caller) ? null : (code ?? null);
}
