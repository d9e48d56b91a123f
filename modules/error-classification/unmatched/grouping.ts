import { createHash } from 'node:crypto';
import { asOneLine } from '../../../server/index.ts';
import { fold } from '../folding.ts';
import { ICCID, maskMessage } from '../masking.ts';
import type { Failure } from '../rule-set.ts';

const MAX_NAME_LENGTH = 256;
// Shorter numbers are often error codes, which tell messages apart.
const VARYING = new RegExp(String.raw`${ICCID}|\d{7,}|\*{3,}`, 'gi');

/** A failure as it may be stored. Those with one `id` are counted together. */
export interface Sighting extends Required<Failure> {
  id: string;
}

export function sightingOf(failure: Failure, secrets?: readonly string[]): Sighting {
  const message = maskMessage(failure.message, secrets);
  const code = asOneLine(maskMessage(failure.code ?? '', secrets), MAX_NAME_LENGTH) || null;
  const operation = asOneLine(failure.operation, MAX_NAME_LENGTH);
  const carrierId = asOneLine(failure.carrierId ?? '', MAX_NAME_LENGTH) || null;
  // A rule may depend on each of these, so a preview needs them apart.
  const shared = [carrierId, operation, code, fold(message.replaceAll(VARYING, '#'))];
  const id = createHash('sha256').update(JSON.stringify(shared)).digest('hex').slice(0, 32);
  return { id, message, code, operation, carrierId };
}

/** The longest part of a kept message that its whole group has. */
export function suggestedKeyword(message: string): string | null {
  const parts = message.split(VARYING).map((part) => asOneLine(part, MAX_NAME_LENGTH));
  const longest = parts.reduce((best, part) => (part.length > best.length ? part : best));
  return fold(longest) === '' ? null : longest;
}
