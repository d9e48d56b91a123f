import {
  categoryOfStatus,
  type ErrorCategory,
  isDoubtfulRefusal,
  maskCode,
  maskMessage,
} from '../error-classification/index.ts';
import type { Circuits, EndedCall, Finding } from './circuit/circuits.ts';
import type { Carrier } from './entities.ts';
import type { Failure } from './errors.ts';
import type { Recorder } from './figures/recorder.ts';
import type { Permits } from './permits.ts';
import type { Context } from './settings.ts';

export interface Call {
  carrier: Carrier;
  operation: string;
}

/** A carrier's refusal as it came. */
export interface Refusal {
  code: string | null;
  message: string;
  /** To be masked wherever the message quotes them. */
  secrets?: string[];
  httpStatus?: number | null;
  /** What its protocol takes it for. A rule comes first, and so do some statuses. */
  fallback?: ErrorCategory;
}

export type Classified = Pick<
  Failure,
  'category' | 'message' | 'carrierCode' | 'isInDoubt' | 'isUnexplained'
>;

/** A refusal as callers see it, given what the rules made of it. */
export function classified(
  { code, message, secrets, httpStatus }: Refusal,
  { category }: { category: ErrorCategory },
): Classified {
  return {
    category,
    message: maskMessage(message, secrets) || 'The carrier gave no reason.',
    carrierCode: code && maskCode(code, secrets),
    ...(isDoubtfulRefusal(category, httpStatus) && { isInDoubt: true }),
  };
}

/** What follows from the result of a call, whether the gateway made it or a caller reports it. */
export class CallResultHandler {
  readonly #context: Context;
  readonly #permits: Permits;
  readonly #recorder: Recorder;
  readonly #circuits: Circuits;

  constructor(context: Context, permits: Permits, recorder: Recorder, circuits: Circuits) {
    this.#context = context;
    this.#permits = permits;
    this.#recorder = recorder;
    this.#circuits = circuits;
  }

  classify({ carrier, operation }: Call, refusal: Refusal): Classified {
    const { code, message, httpStatus, fallback, secrets } = refusal;
    const failure = { operation, message, code, httpStatus, fallback, carrierId: carrier.id };
    const { category, rule } = this.#context.deps.errorClassification.classifyFailure(
      failure,
      secrets,
    );
    const isUnexplained =
      category === 'ACCOUNT_CONFIGURATION' &&
      ![rule?.category, categoryOfStatus(httpStatus), fallback].includes(category);
    return { ...classified(refusal, { category }), ...(isUnexplained && { isUnexplained }) };
  }

  /** A token that has run out is counted, and is no reason for an alert. */
  countRejectedToken({ carrier, operation }: Call, durationMs: number): void {
    this.#recorder.noteCall(
      { carrierId: carrier.id, operation },
      'ACCOUNT_CONFIGURATION',
      durationMs,
    );
  }

  async record(call: EndedCall, durationMs: number, failure: Finding | undefined): Promise<void> {
    const { carrier, operation } = call;
    const need = { carrierId: carrier.id, operation };
    this.#recorder.noteCall(need, failure?.category ?? 'SUCCEEDED', durationMs);
    if (failure) await this.#permits.backOff(need, durationMs, failure);
    if (failure?.category === 'QUOTA_EXHAUSTED')
      await this.#permits.quotas.noteRefusal(carrier, operation, failure.message);
    await this.#circuits.note(call, durationMs, failure);
  }
}
