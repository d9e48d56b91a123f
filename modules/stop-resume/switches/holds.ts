import { Deferral } from '../../../server/index.ts';
import {
  type ExemptionSource,
  type Gateway,
  type Hold,
  RateLimitedError,
} from '../../gateway/index.ts';
import { obstacleOf } from '../carriers.ts';
import type { SwitchRequest } from '../entities.ts';
import { OPERATION, type SwitchSource } from '../states.ts';

// A hold may end early, by a probe or a change.
const LONGEST_HELD_SECONDS = 12;

const EXEMPTION: Record<SwitchSource, ExemptionSource | null> = {
  MANUAL: 'MANUAL_SWITCH',
  AUTOMATIC: null,
  CHANNEL_THRESHOLD: 'USAGE_THRESHOLD',
  AUTO_RENEWAL: 'AUTO_RENEWAL',
};

/** Of a request's next call. A person's is urgent once: its later tries must not pass an open circuit. */
export function exemptionOf({
  source,
  origin,
  attemptCount,
  retriedAt,
}: Pick<
  SwitchRequest,
  'source' | 'origin' | 'attemptCount' | 'retriedAt'
>): ExemptionSource | null {
  if (origin !== 'RESELLER') return null;
  return retriedAt || (source === 'MANUAL' && attemptCount > 0) ? null : EXEMPTION[source];
}

/** Whether it keeps to the limit in `observe` mode too, as it may be one of many that go at once. */
export function isPaced(request: SwitchRequest): boolean {
  const { bulkId, feedAt, retriedAt, resendCount, heldSeconds, origin } = request;
  return Boolean(
    bulkId || feedAt || retriedAt || resendCount || heldSeconds || origin !== 'RESELLER',
  );
}

/** What holds Ballast's own calls of this operation. */
export function holdOn(gateway: Gateway, carrierId: string, operation: string): Hold | undefined {
  return gateway.holdOf({ carrierId, operation, canWait: true });
}

/** What holds a request's next call. */
export function holdOfSwitch(gateway: Gateway, request: SwitchRequest): Hold | undefined {
  const { carrierId, action } = request;
  const exemption = exemptionOf(request);
  const wasOverQuota = request.error?.category === 'QUOTA_EXHAUSTED';
  const operation = OPERATION[action];
  return gateway.holdOf({ carrierId, operation, exemption, wasOverQuota, canWait: true });
}

export type SwitchWaitReason = Hold['reason'] | 'CARRIER_OFF';

export async function waitReasonOf(
  gateway: Gateway,
  request: SwitchRequest,
): Promise<SwitchWaitReason | undefined> {
  const { state, carrierId } = request;
  if (state !== 'QUEUED' && state !== 'UNCONFIRMED') return undefined;
  if (obstacleOf(await gateway.findCarrier(carrierId))) return 'CARRIER_OFF';
  const hold =
    state === 'QUEUED'
      ? holdOfSwitch(gateway, request)
      : holdOn(gateway, carrierId, 'QUERY_STATUS');
  return hold?.reason;
}

/** Defers a job for a circuit or a quota. It is planned, as those raise their own alerts. */
export class Held extends Deferral {
  constructor({ retryAfterMs }: Pick<Hold, 'retryAfterMs'>) {
    const seconds = Math.min(Math.max(retryAfterMs / 1000, 2), LONGEST_HELD_SECONDS);
    // Spread out, so that they do not all come back in one second.
    super(seconds * (1 - Math.random() / 2), { planned: true });
  }
}

/** Throws it on, as `Held` if it is the gateway's word that the call is held. */
export function rethrowHeld(error: unknown): never {
  throw error instanceof RateLimitedError && error.reason !== 'LIMIT' ? new Held(error) : error;
}
