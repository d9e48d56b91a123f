import {
  type ErrorCategory,
  type ErrorClassification,
  isDoubtfulRefusal,
  maskCode,
  maskMessage,
} from '../../error-classification/index.ts';
import type { Failure } from '../../gateway/index.ts';
import { OPERATION, type SwitchOutcome } from '../states.ts';
import { endingOf } from '../switches/rules.ts';
import type { Report } from './input.ts';

type FailedResult = Exclude<Report['result'], 'SUCCEEDED' | 'ACCEPTED'>;

const WITHOUT_MESSAGE: Record<FailedResult, string> = {
  REFUSED: 'The carrier gave no reason.',
  NOT_SENT: 'The request did not leave.',
  UPSTREAM_FAULT: 'The carrier failed, or answered outside its protocol.',
  TIMEOUT: 'No answer came in time.',
  NETWORK: 'The connection failed.',
};

/** Reads a reported result as that of a call of Ballast's own would be read. */
export function outcomeOf(
  classification: ErrorClassification,
  carrierId: string,
  { result, action, code, message, httpStatus, durationMs }: Report,
): { outcome: SwitchOutcome; failure?: Failure } {
  if (result === 'SUCCEEDED' || result === 'ACCEPTED') return { outcome: result };
  const refusal = {
    operation: OPERATION[action],
    message: message ?? '',
    code,
    httpStatus,
    carrierId,
  };
  const isSent = result !== 'NOT_SENT';
  let category: ErrorCategory = 'NETWORK';
  if (result === 'REFUSED') category = classification.classifyFailure(refusal).category;
  else if (isSent) category = result;
  const failure: Failure = {
    category,
    message: maskMessage(refusal.message) || WITHOUT_MESSAGE[result],
    carrierCode: code ? maskCode(code) : null,
    isInDoubt: isDoubtfulRefusal(category, httpStatus),
    durationMs: durationMs ?? 0,
    mayHaveArrived: isSent,
  };
  return { outcome: endingOf(failure).outcome, failure };
}
