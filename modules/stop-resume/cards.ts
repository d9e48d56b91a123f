import { isDeepStrictEqual } from 'node:util';
import {
  audit,
  type Caller,
  ConflictError,
  type EntityManager,
  NotFoundError,
  parse,
  type Transaction,
  timeOrderedId,
  z,
} from '../../server/index.ts';
import {
  databaseNow,
  FOR_UPDATE,
  isUniqueViolation,
  omitNullish,
} from '../../server/public/database.ts';
import type { Gateway } from '../gateway/index.ts';
import { type CardAspect, type CardChanges, publishCardChanges } from './card-changes.ts';
import { givenTerms, keepPool, termsOf } from './card-terms.ts';
import { carrierReference, phoneNumber } from './card-values.ts';
import { Card, SwitchRequest } from './entities.ts';
import { iccid, spellingsOf, toIccid, unpadded } from './iccid.ts';
import { reasonsOf } from './reasons/rules.ts';
import { type CardState, LIVE_STATES } from './states.ts';

const ICCID_IS_TAKEN =
  'There is a card with this ICCID, with or without a padding F, perhaps retired: use cardUpdate.';

const named = z.object({
  iccid,
  carrierReference: carrierReference.nullish(),
  phoneNumber: phoneNumber.nullish(),
});
const described = named.extend(givenTerms.shape);
type Named = z.input<typeof described>;
type Names = Required<Pick<Named, 'carrierReference' | 'phoneNumber'>>;

export interface CardUpdate extends Named {
  carrierId?: string | null;
  state?: CardState | null;
  retired?: boolean | null;
}

/** Applies a card's cycle, allowance and pool at once. Importing it would close a cycle. */
interface Reviewer {
  reviewOne(transaction: Transaction, card: Card): Promise<void>;
}

export function noSuchCard(): NotFoundError {
  return new NotFoundError('There is no card with that ICCID.');
}

/** The exact spelling goes first, as an earlier release may have stored a card in two. */
async function findBySpelling(
  em: EntityManager,
  iccid: string,
  options: typeof FOR_UPDATE | { refresh: true },
): Promise<Card | null> {
  const exact = await em.findOne(Card, { iccid }, options);
  const others = spellingsOf(iccid).slice(1);
  return exact ?? em.findOne(Card, { iccid: others }, { ...options, orderBy: { iccid: 'asc' } });
}

export async function findCard(em: EntityManager, text: string): Promise<Card | null> {
  const iccid = toIccid(text);
  return iccid ? findBySpelling(em, iccid, { refresh: true }) : null;
}

/** The ICCIDs that a card's events may carry: its own, or any spelling until it is registered. */
export async function spellingsToFollow(
  em: EntityManager,
  text: string | null | undefined,
): Promise<string[] | undefined> {
  if (text == null) return undefined;
  const card = await findCard(em, text);
  return card ? [card.iccid] : spellingsOf(toIccid(text) ?? text);
}

/**
 * No unique index sees that two spellings are one card, so whoever registers a padded ICCID does so
 * alone. Call it before looking for the other spellings.
 */
export async function lockSpellings(transaction: Transaction, isPadded: boolean): Promise<void> {
  await transaction.query(
    `select pg_advisory_xact_lock${isPadded ? '' : '_shared'}(hashtext('stop_resume_iccid'), 0)`,
  );
}

async function refuseOtherSpelling(transaction: Transaction, iccid: string): Promise<void> {
  await lockSpellings(transaction, unpadded(iccid) !== iccid);
  if ((await transaction.em.count(Card, { iccid: spellingsOf(iccid).slice(1) })) === 0) return;
  throw new ConflictError(ICCID_IS_TAKEN);
}

/** Whatever changes a card, or one of its requests, holds this lock. */
export function lockCard(
  { em }: Transaction,
  which: { id: string } | { iccid: string },
): Promise<Card | null> {
  return 'iccid' in which
    ? findBySpelling(em, which.iccid, FOR_UPDATE)
    : em.findOne(Card, which, FOR_UPDATE);
}

function namesOf({ carrierReference = null, phoneNumber = null }: Partial<Names>): Names {
  return { carrierReference, phoneNumber };
}

function auditView(card: Card): object {
  const { carrierId, state, retiredAt } = card;
  const { labels, ...terms } = termsOf(card);
  const optional = { ...namesOf(card), ...terms, labels: labels.length > 0 ? labels : null };
  return { carrierId, state, retired: retiredAt != null, ...omitNullish(optional) };
}

/** Throws the conflict that a unique index stands for. */
function explainConflict(error: unknown): never {
  if (!isUniqueViolation(error)) throw error;
  throw new ConflictError(
    String(error).includes('stop_resume_card_reference_index')
      ? 'Another card of this carrier has this reference: check both cards.'
      : ICCID_IS_TAKEN,
  );
}

async function refuseWhileSwitching(em: EntityManager, card: Card): Promise<void> {
  const live = await em.count(SwitchRequest, { cardId: card.id, state: LIVE_STATES });
  if (!card.recheckAt && live === 0) return;
  throw new ConflictError(
    'A switch of this card has not ended, or is still to be checked: wait for that, or cancel one that waits.',
  );
}

/** Registers cards, and corrects what is known of them. It never calls a carrier. */
export class Cards {
  readonly #gateway: Gateway;
  readonly #changes: CardChanges;
  readonly #usage: Reviewer;

  constructor(gateway: Gateway, changes: CardChanges, usage: Reviewer) {
    this.#usage = usage;
    this.#gateway = gateway;
    this.#changes = changes;
  }

  async create(
    transaction: Transaction,
    input: Named & { carrierId: string; state: CardState },
  ): Promise<Card> {
    const { em } = transaction;
    const fields = { ...parse(described, input), id: timeOrderedId(), state: input.state };
    await refuseOtherSpelling(transaction, fields.iccid);
    const carrier = await this.#gateway.keepCarrier(transaction, input.carrierId);
    if (fields.poolId != null) await keepPool(transaction, fields.poolId, carrier.id);
    await em
      .insert(Card, { ...fields, ...termsOf(fields), carrierId: carrier.id })
      .catch(explainConflict);
    const card = await em.findOneOrFail(Card, fields.id);
    await publishCardChanges(this.#changes, transaction, [{ ...card, changed: ['REGISTRATION'] }]);
    await this.#usage.reviewOne(transaction, card);
    return card;
  }

  async update(
    transaction: Transaction,
    caller: Caller,
    input: CardUpdate,
    action = 'cardUpdate',
  ): Promise<Card> {
    const { em } = transaction;
    const given = parse(described, input);
    const card = await lockCard(transaction, { iccid: given.iccid });
    if (!card) throw noSuchCard();
    const carrierId =
      input.carrierId == null
        ? card.carrierId
        : (await this.#gateway.keepCarrier(transaction, input.carrierId)).id;
    const retired = input.retired ?? card.retiredAt != null;
    const isMoved = carrierId !== card.carrierId;
    // The old carrier's names could be those of another card at the new one.
    const kept = namesOf(isMoved ? {} : card);
    const { carrierReference = kept.carrierReference, phoneNumber = kept.phoneNumber } = given;
    const isRenamed =
      carrierReference !== kept.carrierReference || phoneNumber !== kept.phoneNumber;
    const terms = termsOf(card, given);
    if (terms.poolId != null) await keepPool(transaction, terms.poolId, carrierId);
    const isReregistered = isMoved || isRenamed || retired !== (card.retiredAt != null);
    const isCorrected = Boolean(input.state && input.state !== card.state);
    const changed: CardAspect[] = [];
    if (isReregistered || !isDeepStrictEqual(terms, termsOf(card))) changed.push('REGISTRATION');
    if (isCorrected) changed.push('STATE');
    // Confirming the state is a word on it too, which an older report must not overrule.
    if (input.state) card.stateAt = await databaseNow(em);
    if (changed.length === 0) return card;
    if (isReregistered || isCorrected) await refuseWhileSwitching(em, card);
    // Its carrier may have been deleted while it was retired.
    if (card.retiredAt && !retired) await this.#gateway.keepCarrier(transaction, carrierId);

    const before = auditView(card);
    const cause = { kind: 'CORRECTION', actor: caller.actor } as const;
    const transition = { cause, before: { state: card.state } };
    const retiredAt = retired ? (card.retiredAt ?? (await databaseNow(em))) : null;
    const state = input.state ?? card.state;
    if (isMoved || state !== card.state) card.carrierState = null;
    if (isMoved || (isCorrected && [state, card.state].includes('ACTIVE'))) card.stoppedFrom = null;
    Object.assign(card, { carrierId, carrierReference, phoneNumber, state, retiredAt }, terms);
    card.stopReasons = reasonsOf(card);
    if (isReregistered || isCorrected) card.version++;
    await em.flush().catch(explainConflict);
    await audit(transaction, caller, {
      action,
      target: card.iccid,
      before,
      after: auditView(card),
    });
    await publishCardChanges(this.#changes, transaction, [{ ...card, changed, ...transition }]);
    await this.#usage.reviewOne(transaction, card);
    return card;
  }
}
