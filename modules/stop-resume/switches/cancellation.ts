import {
  audit,
  type Caller,
  ConflictError,
  isUuid,
  NotFoundError,
  type Transaction,
} from '../../../server/index.ts';
import { SwitchRequest } from '../entities.ts';
import type { StopReasons } from '../reasons/reasons.ts';
import { LIVE_STATES } from '../states.ts';
import type { Requests } from './requests.ts';

/**
 * Cancels a request that waits. A sender makes one RUNNING under the same lock before it calls, and
 * queues it again only if that call certainly did nothing.
 */
export async function cancel(
  { requests, reasons }: { requests: Requests; reasons: StopReasons },
  transaction: Transaction,
  caller: Caller,
  id: string,
): Promise<SwitchRequest> {
  const { em } = transaction;
  const found = isUuid(id) && (await em.findOne(SwitchRequest, id));
  if (!found) throw new NotFoundError('There is no switch request with that id.');
  const { request } = await requests.lock(transaction, found);
  if (request.state === 'CANCELLED') return request;
  if (request.state !== 'QUEUED') {
    throw new ConflictError(
      LIVE_STATES.includes(request.state)
        ? 'This switch may have reached the carrier, so it cannot be cancelled: to undo it, ask for the opposite one.'
        : 'This switch has ended, so there is nothing to cancel.',
    );
  }
  await reasons.cancelWaiting(transaction, caller, [request.cardId]);
  await audit(transaction, caller, {
    action: 'switchRequestCancel',
    target: request.iccid,
    before: { state: 'QUEUED' },
    after: { state: 'CANCELLED', switchRequestId: request.id, action: request.action },
  });
  return em.findOneOrFail(SwitchRequest, id, { refresh: true });
}
