import { z } from '../../../server/index.ts';
import type { CardAspect } from '../card-changes.ts';
import { statusReply } from '../card-values.ts';
import type { Card } from '../entities.ts';

export const CHECK_NAMES = ['STATUS', 'USAGE', 'REAL_NAME'] as const;
export type Check = (typeof CHECK_NAMES)[number];

export type Fact = Partial<Pick<Card, 'state' | 'carrierState' | 'usedBytes' | 'realNameVerified'>>;

interface CheckRule {
  operation: string;
  /** Reads the `data` of a successful reply. */
  reply: z.ZodType<Fact>;
  /** What `reply` needs, for the error when it is not there. */
  expected: string;
  aspect: CardAspect;
  /** Begins the names of its three properties of a card. */
  property: 'status' | 'usage' | 'realName';
  polledAtColumn: string;
}

// Carriers often send numbers as text.
const bytes = z
  .union([z.number(), z.string().regex(/^\d+$/).transform(Number)])
  .pipe(z.number().min(0).max(Number.MAX_SAFE_INTEGER));

export const CHECKS: Record<Check, CheckRule> = {
  STATUS: {
    operation: 'QUERY_STATUS',
    reply: statusReply,
    expected: 'a state of ACTIVE or STOPPED',
    aspect: 'STATE',
    property: 'status',
    polledAtColumn: 'status_polled_at',
  },
  USAGE: {
    operation: 'QUERY_USAGE',
    reply: z.object({ usedBytes: bytes }),
    expected: 'a usedBytes of 0 or more',
    aspect: 'USAGE',
    property: 'usage',
    polledAtColumn: 'usage_polled_at',
  },
  REAL_NAME: {
    operation: 'QUERY_REAL_NAME',
    reply: z
      .object({ verified: z.boolean() })
      .transform(({ verified }) => ({ realNameVerified: verified })),
    expected: 'a verified of true or false',
    aspect: 'REAL_NAME',
    property: 'realName',
    polledAtColumn: 'real_name_polled_at',
  },
};

/** One check of one carrier's cards. */
export interface CarrierCheck {
  carrierId: string;
  check: Check;
}

export function keyOf({ carrierId, check }: CarrierCheck): string {
  return `${carrierId} ${check}`;
}
