import { createHash } from 'node:crypto';
import { asOneLine } from '../../../server/index.ts';
import type { ErrorCategory } from '../choices.ts';
import { fold } from '../folding.ts';
import { categoryWithoutRule, httpStatusRule } from '../http-status.ts';
import { ICCID, maskMessage } from '../masking.ts';
import type { Failure } from '../rule-set.ts';
import type { RuleTerms } from '../rule-terms.ts';

const MAX_NAME_LENGTH = 256;
const MATCHED = 'matched-';
// Shorter numbers are often error codes, which tell messages apart.
const VARYING = new RegExp(String.raw`${ICCID}|\d{7,}|\*{3,}`, 'gi');

/** A failure as it may be stored. Those with one `id` are counted together. */
export interface Sighting extends Required<Failure> {
  id: string;
}

export function sightingOf(
  failure: Failure,
  hadRule: boolean,
  secrets?: readonly string[],
): Sighting {
  const message = maskMessage(failure.message, secrets);
  const code = asOneLine(maskMessage(failure.code ?? '', secrets), MAX_NAME_LENGTH) || null;
  const operation = asOneLine(failure.operation, MAX_NAME_LENGTH);
  const carrierId = asOneLine(failure.carrierId ?? '', MAX_NAME_LENGTH) || null;
  const { fallback = null } = failure;
  const httpStatus = httpStatusRule.safeParse(failure.httpStatus).data ?? null;
  // A rule may depend on each of these, so a preview needs them apart.
  const shared = [carrierId, operation, code, fold(message.replaceAll(VARYING, '#'))];
  const unexplained = categoryWithoutRule(httpStatus, fallback);
  if (unexplained) shared.push(unexplained);
  const group = createHash('sha256').update(JSON.stringify(shared)).digest('hex').slice(0, 32);
  const id = hadRule ? MATCHED + group : group;
  return { id, message, code, operation, carrierId, httpStatus, fallback };
}

/** The same for a message whether or not it had a rule. */
export function groupOf(id: string): string {
  return id.replace(MATCHED, '');
}

/** The longest part of a kept message that its whole group has. */
export function suggestedKeyword(message: string): string | null {
  const parts = message.split(VARYING).map((part) => asOneLine(part, MAX_NAME_LENGTH));
  const longest = parts.reduce((best, part) => (part.length > best.length ? part : best));
  return fold(longest) === '' ? null : longest;
}

export type SuggestedRule = Omit<RuleTerms, 'priority' | 'enabled'>;

/** A rule for a kept message alone, which changes nothing until it is given another category. */
export function suggestedRule(kept: Failure, category: ErrorCategory): SuggestedRule | null {
  const scope = { category, operations: [kept.operation], carrierId: kept.carrierId };
  const keyword = suggestedKeyword(kept.message);
  if (keyword) return { keyword, matchKind: 'CONTAINS', ...scope };
  return kept.code ? { keyword: kept.code, matchKind: 'CODE', ...scope } : null;
}
