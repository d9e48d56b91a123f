// What the reseller has agreed for a card: whose it is, and how much data it may use.
import {
  ConflictError,
  isUuid,
  NotFoundError,
  type Transaction,
  tenantId,
  timeZone,
  trimmedLine,
  wholeNumber,
  z,
} from '../../server/index.ts';
import type { Card } from './entities.ts';

export const MAX_LABELS = 20;

export const label: z.ZodType<string, string> = trimmedLine(64);
export const allowanceBytes: z.ZodNumber = wholeNumber(1, Number.MAX_SAFE_INTEGER);
export const cycleStartDay: z.ZodNumber = wholeNumber(1, 31);

/** Null removes a term. */
export const givenTerms = z.object({
  tenantId: tenantId.nullish(),
  labels: z
    .array(label)
    .max(MAX_LABELS, `must be at most ${MAX_LABELS}`)
    .nullable()
    .transform((labels) => [...new Set(labels)].sort())
    .optional(),
  allowanceBytes: allowanceBytes.nullish(),
  poolId: z.string().nullish(),
  cycleStartDay: cycleStartDay.nullish(),
  cycleTimeZone: timeZone.nullish(),
});

export type Terms = Required<Pick<Card, keyof z.output<typeof givenTerms>>>;

/** The card's terms, with those that are given in their place. */
export function termsOf(card: Partial<Terms>, given: Partial<Terms> = {}): Terms {
  const term = <Name extends keyof Terms>(name: Name) =>
    (given[name] === undefined ? card[name] : given[name]) ?? null;
  return {
    tenantId: term('tenantId'),
    labels: term('labels') ?? [],
    allowanceBytes: term('allowanceBytes'),
    poolId: term('poolId'),
    cycleStartDay: term('cycleStartDay'),
    cycleTimeZone: term('cycleTimeZone'),
  };
}

export function noSuchPool(): NotFoundError {
  return new NotFoundError('There is no pool with that id.');
}

/** Keeps the pool from being deleted until the commit. */
export async function keepPool(
  transaction: Transaction,
  id: string,
  carrierId: string,
): Promise<void> {
  // Under a stronger lock, two that go on to add to the pool's usage would deadlock.
  const [pool] = await transaction.query<{ carrierId: string }>(
    'select carrier_id as "carrierId" from stop_resume_pool where id = $1 for key share',
    [isUuid(id) ? id : null],
  );
  if (!pool) throw noSuchPool();
  if (pool.carrierId === carrierId) return;
  throw new ConflictError(
    "The pool is for another carrier's cards: choose another pool, or none with a poolId of null.",
  );
}
