// Every call to a carrier about a card.
import { query } from '../../server/index.ts';
import { isUniqueViolation } from '../../server/public/database.ts';
import {
  type CallRequest,
  CarrierCallError,
  type CarrierReply,
  type Failure,
} from '../gateway/index.ts';
import { lookUpReply } from './card-values.ts';
import type { Card } from './entities.ts';
import type { Context } from './settings.ts';

type Values = Pick<Card, 'carrierReference' | 'phoneNumber' | 'carrierState'>;
export type CalledCard = Values & Pick<Card, 'id' | 'iccid' | 'carrierId'>;
type CardCall = Omit<CallRequest, 'carrierId' | 'parameters'>;

// Calls that start from one reading of a card, as those of a refresh do, share its look-up.
const lookUps = new WeakMap<CalledCard, Promise<Values>>();

export function parametersOf(card: CalledCard): Record<string, string> {
  const { iccid, carrierReference: reference, phoneNumber, carrierState } = card;
  return {
    iccid,
    ...(reference && { reference }),
    ...(phoneNumber && { phoneNumber }),
    ...(carrierState && { carrierState }),
  };
}

function refusal(category: Failure['category'], message: string): CarrierCallError {
  const failure = { category, message, carrierCode: null, durationMs: 0, mayHaveArrived: false };
  return new CarrierCallError(failure, 1);
}

/** What a failed look-up means for the call that needed it, which was never sent. */
function lookUpFailure(error: Failure): CarrierCallError {
  // That category would count the switch as done.
  const category = error.category === 'ALREADY_IN_TARGET_STATE' ? 'BUSINESS' : error.category;
  const message = `The look-up by ICCID failed: ${error.message}`;
  return new CarrierCallError({ ...error, category, message, mayHaveArrived: false }, 1);
}

/** Fills in what the card lacks. What somebody has entered meanwhile stays, and is used. */
async function lookUp(context: Context, card: CalledCard, call: CardCall): Promise<Values> {
  const { id, iccid, carrierId } = card;
  const { observer: _, mayLeave: __, ...limiting } = call;
  const { data } = await context.deps.gateway.call({
    ...limiting,
    carrierId,
    operation: 'LOOK_UP_CARD',
    parameters: { iccid },
  });
  const { reference, phoneNumber, carrierState } = lookUpReply.parse(data);
  const [stored] = await query<Omit<Values, 'carrierState'>>(
    context.database.fork(),
    `update stop_resume_card
     set carrier_reference = coalesce(carrier_reference, $3), phone_number = coalesce(phone_number, $4)
     where id = $1::uuid and carrier_id = $2::uuid
     returning carrier_reference as "carrierReference", phone_number as "phoneNumber"`,
    [id, carrierId, reference, phoneNumber],
  ).catch((error: unknown) => {
    if (!isUniqueViolation(error)) throw error;
    throw refusal('BUSINESS', `It gave ${reference}, which is the reference of another card.`);
  });
  // The state serves this call only: a switch may change it before it could be stored.
  return {
    carrierReference: reference,
    phoneNumber,
    ...stored,
    carrierState: carrierState ?? card.carrierState,
  };
}

async function completed(context: Context, card: CalledCard, call: CardCall): Promise<CalledCard> {
  const lacksValue = (one: CalledCard): boolean =>
    context.deps.gateway.needsLookUp(one.carrierId, call.operation, parametersOf(one));
  // A word from a file, which the protocol does not list, would choose no request by state.
  const listed = Object.keys(context.deps.gateway.statesOf(card.carrierId));
  const isListed = listed.length === 0 || listed.includes(card.carrierState ?? '');
  if (!lacksValue(isListed ? card : { ...card, carrierState: null })) return card;
  const values = lookUps.get(card) ?? lookUp(context, card, call);
  lookUps.set(card, values);
  const found = { ...card, ...(await values) };
  if (!lacksValue(found)) return found;
  throw refusal(
    'CARD_NOT_FOUND',
    'The carrier gave no reference or phone number that this call can use. Check the ICCID and the carrier.',
  );
}

/** As `gateway.call`, with the card's values as parameters, after a look-up if it needs one. */
export async function callForCard(
  context: Context,
  card: CalledCard,
  call: CardCall,
): Promise<CarrierReply> {
  const { gateway } = context.deps;
  const { iccid, carrierId } = card;
  const carrier = await gateway.findCarrier(carrierId);
  // The default protocol sends every parameter, and its carriers expect only this one.
  if (!carrier?.protocol) return gateway.call({ ...call, carrierId, parameters: { iccid } });
  const known = await completed(context, card, call).catch(async (error: unknown) => {
    if (!(error instanceof CarrierCallError)) throw error;
    // As for want of a token, the observer sees the attempt, so that its record says why.
    const { operation, observer } = call;
    await observer?.before?.({
      carrier,
      operation,
      parameters: { iccid },
      number: 1,
      timeoutMs: 0,
    });
    throw lookUpFailure(error);
  });
  return gateway.call({ ...call, carrierId, parameters: parametersOf(known) });
}
