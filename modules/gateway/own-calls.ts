import { NotFoundError, parse, type Transaction, wholeNumber, z } from '../../server/index.ts';
import { type ErrorCategory, httpStatusRule } from '../error-classification/index.ts';
import type { CallResultHandler } from './call-result-handler.ts';
import type { Circuits } from './circuit/circuits.ts';
import { noSuchCarrier } from './config/directory.ts';
import { MAX_RETRY_AFTER_MS } from './errors.ts';
import { type PermitIds, REPORTABLE_MS } from './permit-ids.ts';
import { type PermitRequest, type Permits, wouldLimitOf } from './permits.ts';

export interface Permit {
  id: string;
  wouldLimit: boolean;
}

const permitReport = z.object({
  permitId: z.string(),
  result: z.enum(['SUCCEEDED', 'REFUSED', 'UPSTREAM_FAULT', 'TIMEOUT', 'NETWORK']),
  durationMs: wholeNumber(0, REPORTABLE_MS),
  code: z.string().nullish(),
  message: z.string().nullish(),
  httpStatus: httpStatusRule.nullish(),
  retryAfterMs: wholeNumber(0, 2 ** 31 - 1).nullish(),
});
export type PermitReport = z.input<typeof permitReport>;

export interface PermitReported {
  category: ErrorCategory | null;
  duplicated: boolean;
}

/** Permits for callers that make their own calls. */
export class OwnCalls {
  readonly #ids: PermitIds;
  readonly #circuits: Circuits;
  readonly #permits: Permits;
  readonly #resultHandler: CallResultHandler;

  constructor(
    ids: PermitIds,
    permits: Permits,
    resultHandler: CallResultHandler,
    circuits: Circuits,
  ) {
    this.#circuits = circuits;
    this.#ids = ids;
    this.#permits = permits;
    this.#resultHandler = resultHandler;
  }

  async acquire(request: PermitRequest): Promise<Permit> {
    const carrier = await this.#permits.admit(request);
    const circuits = this.#circuits;
    const pass = await this.#permits.take(
      circuits.mayPermitBeProbe(carrier, request) ? await circuits.asProbe(request) : request,
    );
    this.#permits.use(pass);
    const id = this.#ids.next(carrier.id, request.operation);
    return { id, wouldLimit: wouldLimitOf(pass) };
  }

  async report(transaction: Transaction, input: PermitReport): Promise<PermitReported> {
    const { permitId, result, durationMs, code, message, httpStatus, retryAfterMs } = parse(
      permitReport,
      input,
    );
    const facts = this.#ids.read(permitId);
    if (!facts) {
      throw new NotFoundError('That is not the id of a permit that was granted in the last hour.');
    }
    const { carrierId, operation, expiresAt, nonce } = facts;
    const carrier = await this.#permits.findCarrier(carrierId);
    if (!carrier) throw noSuchCarrier();
    const [isFirst] = await transaction.query(
      `insert into gateway_permit_report (expires_at, nonce) values ($1::text::timestamptz, $2)
       on conflict do nothing returning 1`,
      [new Date(expiresAt).toISOString(), nonce],
    );
    if (!isFirst) return { category: null, duplicated: true };
    const call = { carrier, operation };
    const failure =
      result === 'REFUSED'
        ? this.#resultHandler.classify(call, {
            code: code ?? null,
            message: message ?? '',
            httpStatus,
          })
        : result === 'SUCCEEDED'
          ? undefined
          : { category: result, message: '' };
    // As with the gateway's own calls, the wait counts only with a throttle or a fault.
    const asksToWait = failure?.category === 'UPSTREAM_THROTTLED' || result === 'UPSTREAM_FAULT';
    const reported =
      failure && asksToWait && retryAfterMs
        ? { ...failure, retryAfterMs: Math.min(retryAfterMs, MAX_RETRY_AFTER_MS) }
        : failure;
    transaction.afterCommit(() => this.#resultHandler.record(call, durationMs, reported));
    return { category: failure?.category ?? null, duplicated: false };
  }
}
