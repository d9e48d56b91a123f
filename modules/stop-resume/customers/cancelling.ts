import {
  type Caller,
  ConflictError,
  NotFoundError,
  type Transaction,
} from '../../../server/index.ts';
import { findRequest } from '../switches/lookups.ts';
import type { Requests } from '../switches/requests.ts';
import { isCustomer, visibleTo } from './scope.ts';

/** Throws unless the caller may cancel this request. For a customer it locks the card. */
export async function assertMayCancel(
  requests: Requests,
  transaction: Transaction,
  caller: Caller,
  id: string,
): Promise<void> {
  if (!isCustomer(caller)) return;
  const found = await findRequest(transaction.em, caller, id);
  const locked = found && (await requests.lock(transaction, found));
  if (!locked || !visibleTo(caller, locked.card)) {
    throw new NotFoundError('There is no switch request with that id.');
  }
  const { card, request } = locked;
  if (request.origin !== 'CUSTOMER') {
    throw new ConflictError('This switch is not yours: ask the reseller to cancel it.');
  }
  // It may have superseded another's stop, and is then the only one that will be sent.
  const isNeeded =
    card.state !== 'STOPPED' && card.stopReasons.some(({ origin }) => origin !== 'CUSTOMER');
  if (request.state === 'QUEUED' && request.action === 'STOP' && isNeeded) {
    throw new ConflictError(
      'This card has another reason to be stopped, so only the reseller can cancel its stop.',
    );
  }
}
