import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { StoreClock } from '../../server/index.ts';
import {
  type Cipher,
  NotFoundError,
  parse,
  type Transaction,
  wholeNumber,
} from '../../server/index.ts';
import type { ErrorCategory } from '../error-classification/index.ts';
import { noSuchCarrier } from './config/directory.ts';
import type { Consequences } from './consequences.ts';
import type { PermitRequest, Permits } from './permits.ts';

const REPORTABLE_MS = 3_600_000;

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
});
export type PermitReport = z.input<typeof permitReport>;

export interface PermitReported {
  category: ErrorCategory | null;
  duplicated: boolean;
}

type Facts = [carrierId: string, operation: string, expiresAt: number, nonce: string];

/** Permits for callers that make their own calls. An id is signed, so granting one writes no row. */
export class OwnCalls {
  readonly #cipher: Cipher;
  readonly #clock: StoreClock;
  readonly #permits: Permits;
  readonly #consequences: Consequences;

  constructor(cipher: Cipher, clock: StoreClock, permits: Permits, consequences: Consequences) {
    this.#cipher = cipher;
    this.#clock = clock;
    this.#permits = permits;
    this.#consequences = consequences;
  }

  async acquire(request: PermitRequest): Promise<Permit> {
    const carrier = await this.#permits.admit(request);
    const pass = await this.#permits.take(request);
    this.#permits.use(pass);
    const expiresAt = Math.floor(this.#clock.now()) + REPORTABLE_MS;
    const facts: Facts = [carrier.id, request.operation, expiresAt, randomUUID()];
    return { id: this.#cipher.sign(facts), wouldLimit: pass.wouldLimit };
  }

  async report(transaction: Transaction, input: PermitReport): Promise<PermitReported> {
    const { permitId, result, durationMs, code, message } = parse(permitReport, input);
    const [carrierId, operation, expiresAt, nonce] = this.#read(permitId);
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
        ? this.#consequences.classify(call, { code: code ?? null, message: message ?? '' })
        : result === 'SUCCEEDED'
          ? undefined
          : { category: result, message: '' };
    transaction.afterCommit(() => this.#consequences.follow(call, durationMs, failure));
    return { category: failure?.category ?? null, duplicated: false };
  }

  #read(id: string): Facts {
    const facts = this.#cipher.verify(id) as Facts | undefined;
    if (facts && facts[2] > this.#clock.now()) return facts;
    throw new NotFoundError('That is not the id of a permit that was granted in the last hour.');
  }
}
