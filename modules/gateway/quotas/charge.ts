import type { Logger } from '../../../server/index.ts';
import { isDatabaseTrouble } from '../../../server/public/database.ts';
import { RateLimitedError } from '../errors.ts';
import type { Hold } from '../holds.ts';
import type { Counter, QuotaClaim } from './counter.ts';

const RETRY_SECONDS = 1;
const LONGEST_UNBOUND_WAIT_MS = 2000;

/** One request, counted under its quotas. */
export interface Charge {
  /** A quota had no room, and the request passed as it is not bound. */
  isOver: boolean;
  /** By `performance.now()`. Later, the request would leave in a period that has not counted it. */
  validUntil: number;
  /** For a request that certainly did not leave. Only the first call counts, and none rejects. */
  refund(): Promise<void>;
}

const UNCOUNTED: Charge = { isOver: false, validUntil: Infinity, refund: async () => {} };

function orAfter<Value>(ms: number, otherwise: Value, work: Promise<Value>): Promise<Value> {
  const late = Promise.withResolvers<Value>();
  const timer = setTimeout(late.resolve, ms, otherwise);
  return Promise.race([work, late.promise]).finally(() => clearTimeout(timer));
}

/** While nothing can be counted, it throws `RateLimitedError` for calls that are bound. */
export function charge(
  counter: Counter,
  claims: QuotaClaim[],
  log: Logger,
): Promise<Charge | Hold> {
  if (claims.length === 0) return Promise.resolve(UNCOUNTED);
  const isBound = claims.some((claim) => claim.isBound);
  const askedAt = performance.now();
  const report = (err: unknown): void => {
    if (!isDatabaseTrouble(err)) log.warn({ err }, "a quota's count could not be written");
  };
  const charging = counter.take(claims).then(
    (verdict): Charge | Hold => {
      if ('retryAfterMs' in verdict) return { reason: 'QUOTA', ...verdict };
      let refund: Promise<void> | undefined;
      return {
        isOver: verdict.isOver,
        validUntil: askedAt + verdict.validForMs,
        refund: () => (refund ??= counter.takeBack(claims, verdict).catch(report)),
      };
    },
    (error: unknown) => {
      report(error);
      if (isBound) throw new RateLimitedError(RETRY_SECONDS * 1000, RETRY_SECONDS);
      return UNCOUNTED;
    },
  );
  return isBound ? charging : orAfter<Charge | Hold>(LONGEST_UNBOUND_WAIT_MS, UNCOUNTED, charging);
}
