import {
  audit,
  type Caller,
  ConflictError,
  nonBlankLine,
  oneLine,
  parse,
  type Transaction,
  z,
} from '../../../server/index.ts';
import { isUniqueViolation } from '../../../server/public/database.ts';
import type { Gateway } from '../../gateway/index.ts';
import { findCard, lockCard, noSuchCard } from '../cards.ts';
import { isCustomer, visibleTo } from '../customers/scope.ts';
import { type Card, SwitchRequest } from '../entities.ts';
import { iccid } from '../iccid.ts';
import type { StopReasons, Taken } from '../reasons/reasons.ts';
import type { Refusal } from '../reasons/rules.ts';
import { SWITCH_SOURCES, type SwitchOrigin } from '../states.ts';
import type { Requests } from './requests.ts';

// A MANUAL one is sent by the instance that took it. Its job is for when that dies first.
const MANUAL_JOB_DELAY_SECONDS = 5;
const CONTENT = ['iccid', 'action', 'source', 'scene'] as const;

const switchInput = z.object({
  iccid,
  action: z.enum(['STOP', 'RESUME']),
  requestId: oneLine(),
  source: z.enum(SWITCH_SOURCES),
  scene: nonBlankLine().nullable().default(null),
});
export type SwitchInput = z.input<typeof switchInput>;

export interface Accepted {
  request: SwitchRequest;
  duplicated: boolean;
}

const REFUSALS: Record<Refusal, string> = {
  STOPPED_BY_HAND:
    'This card was stopped by hand: only a MANUAL resume by whoever stopped it, or by the reseller, switches it on.',
  STOPPED_BY_ANOTHER: 'This card has no stop of yours to lift: ask the reseller to resume it.',
};

export function originOf({ tenantIds }: Caller): SwitchOrigin {
  return tenantIds ? 'CUSTOMER' : 'RESELLER';
}

export function requestIdConflict(): ConflictError {
  return new ConflictError('This requestId was used for another request: choose a new one.');
}

/** Another's card is not locked, and is answered as one that does not exist, whatever the `requestId`. */
async function lockOwnCard(transaction: Transaction, caller: Caller, iccid: string): Promise<Card> {
  const found = visibleTo(caller, await findCard(transaction.em, iccid));
  const card = found && visibleTo(caller, await lockCard(transaction, { id: found.id }));
  if (!card) throw noSuchCard();
  return card;
}

/** Accepts a request to switch one card, once for each `requestId`. */
export async function accept(
  { requests, reasons, gateway }: { requests: Requests; reasons: StopReasons; gateway: Gateway },
  transaction: Transaction,
  caller: Caller,
  input: SwitchInput,
): Promise<Accepted> {
  const { em } = transaction;
  const wanted = parse(switchInput, input);
  const ownCard = isCustomer(caller) ? await lockOwnCard(transaction, caller, wanted.iccid) : null;
  const card = ownCard ?? (await lockCard(transaction, { iccid: wanted.iccid }));
  // Each tenant has ids of its own.
  const among = ownCard
    ? ({ origin: 'CUSTOMER', tenantId: ownCard.tenantId } as const)
    : ({ origin: { $ne: 'CUSTOMER' } } as const);
  const first = await em.findOne(
    SwitchRequest,
    { requestId: wanted.requestId, ...among },
    { refresh: true },
  );
  const content = { ...wanted, iccid: card?.iccid };
  if (first && CONTENT.some((part) => first[part] !== content[part])) throw requestIdConflict();
  if (first) return { request: first, duplicated: true };
  if (!card) throw noSuchCard();
  const isCallable = Boolean((await gateway.findCarrier(card.carrierId))?.baseUrl);
  if (ownCard && (card.retiredAt || !isCallable)) {
    throw new ConflictError('This card cannot be switched: ask the reseller.');
  }
  if (card.retiredAt) throw new ConflictError('This card is retired: put it back with cardUpdate.');
  if (!isCallable) {
    throw new ConflictError("This card's carrier has no baseUrl, so it cannot be called.");
  }

  const { action, source, scene, requestId } = wanted;
  const order = { action, source, scene, requestId, origin: originOf(caller), actor: caller.actor };
  const answers = await reasons.take(transaction, [card.id], order).catch((error: unknown) => {
    throw isUniqueViolation(error) ? requestIdConflict() : error;
  });
  const taken = answers.get(card.id) as Taken;
  if ('refusal' in taken) throw new ConflictError(REFUSALS[taken.refusal]);
  const { id, isSent } = taken;
  const isManual = source === 'MANUAL';
  const delaySeconds = isManual ? MANUAL_JOB_DELAY_SECONDS : 0;
  if (isSent) await requests.schedule(transaction, { id, ...order }, delaySeconds);
  if (isManual) {
    await audit(transaction, caller, {
      action: action === 'STOP' ? 'cardStop' : 'cardResume',
      target: card.iccid,
      before: { state: card.state },
      after: { switchRequestId: id, requestId, scene },
    });
  }
  return { request: await em.findOneOrFail(SwitchRequest, id), duplicated: false };
}
