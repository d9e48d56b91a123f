import { hash } from 'node:crypto';
import {
  asOneLine,
  audit,
  type Caller,
  type EntityManager,
  isUuid,
  NotFoundError,
  nonBlankLine,
  oneLine,
  parse,
  query,
  type Transaction,
  timeOrderedId,
  z,
} from '../../../server/index.ts';
import { databaseNow, FOR_UPDATE } from '../../../server/public/database.ts';
import type { Gateway } from '../../gateway/index.ts';
import { BulkSwitch, type Card, type SkippedCard } from '../entities.ts';
import { toIccid } from '../iccid.ts';
import type { StopReasons } from '../reasons/reasons.ts';
import { type SwitchAction, WANTED_STATE } from '../states.ts';
import { originOf, requestIdConflict } from './intake.ts';

export const MAX_BULK_CARDS = 10_000;
const MAX_SHOWN_LENGTH = 64;

const selection = z.object({
  action: z.enum(['STOP', 'RESUME']),
  iccids: z
    .array(z.string())
    .min(1, 'must name a card')
    .max(MAX_BULK_CARDS, `must be at most ${MAX_BULK_CARDS}`)
    .transform((texts) => [...new Set(texts.map((text) => toIccid(text) ?? text))].sort()),
});
const bulkInput = selection.extend({
  requestId: oneLine(),
  scene: nonBlankLine().nullable().default(null),
});

export interface BulkPreview {
  cardCount: number;
  alreadyInState: number;
  wouldSupersede: number;
  skipped: SkippedCard[];
}

type Found = Pick<Card, 'id' | 'iccid' | 'carrierId' | 'state'> & {
  retired: boolean;
  waits: boolean;
};

/** A bulk makes all its requests as it is accepted, so each ranks from that moment. */
export class Bulks {
  readonly #gateway: Gateway;
  readonly #reasons: StopReasons;

  constructor(gateway: Gateway, reasons: StopReasons) {
    this.#reasons = reasons;
    this.#gateway = gateway;
  }

  async preview(
    em: EntityManager,
    input: { action: SwitchAction; iccids: string[] },
  ): Promise<BulkPreview> {
    const { action, iccids } = parse(selection, input);
    const { cards, skipped } = await this.#sort(em, iccids, '');
    return {
      cardCount: cards.length,
      alreadyInState: cards.filter(({ state }) => state === WANTED_STATE[action]).length,
      wouldSupersede: cards.filter(({ waits }) => waits).length,
      skipped,
    };
  }

  async accept(
    transaction: Transaction,
    caller: Caller,
    input: z.input<typeof bulkInput>,
  ): Promise<BulkSwitch> {
    const { em } = transaction;
    const { action, iccids, requestId, scene } = parse(bulkInput, input);
    const fingerprint = hash('sha256', JSON.stringify([action, scene, iccids]));
    await transaction.query(
      `select pg_advisory_xact_lock(hashtext('stop_resume_bulk'), hashtext($1))`,
      [requestId],
    );
    const first = await em.findOne(BulkSwitch, { requestId });
    if (first && first.fingerprint !== fingerprint) throw requestIdConflict();
    if (first) return first;

    const { cards, skipped } = await this.#sort(em, iccids, 'for no key update');
    const order = { action, scene, actor: caller.actor };
    const id = timeOrderedId();
    const answers = await this.#reasons.take(
      transaction,
      cards.map((card) => card.id),
      { ...order, source: 'AUTOMATIC', origin: originOf(caller), bulkId: id },
    );
    const refused = cards.flatMap(({ id: cardId, iccid }) => {
      const taken = answers.get(cardId);
      return taken && 'refusal' in taken ? { iccid, reason: taken.refusal } : [];
    });
    skipped.push(...refused);
    const facts = { requestId, cardCount: cards.length - refused.length };
    await em.insert(BulkSwitch, { id, ...order, ...facts, fingerprint, skipped });
    const after = { action, scene, ...facts, skippedCount: skipped.length };
    await audit(transaction, caller, { action: 'cardBulkSwitch', target: id, before: null, after });
    return em.findOneOrFail(BulkSwitch, id);
  }

  /** What is under way, or in doubt, runs its course. */
  async cancel(transaction: Transaction, caller: Caller, id: string): Promise<BulkSwitch> {
    const { em } = transaction;
    const bulk = isUuid(id) && (await em.findOne(BulkSwitch, id, FOR_UPDATE));
    if (!bulk) throw new NotFoundError('There is no bulk switch with that id.');
    if (bulk.cancelledAt) return bulk;
    // One that runs or is in doubt too: its end must see the cancellation before it could queue it again.
    const cards = await transaction.query<{ id: string }>(
      `select id from stop_resume_card where id in (
         select card_id from stop_resume_request where bulk_id = $1 and state in ('QUEUED', 'RUNNING', 'UNCONFIRMED'))
       order by id for no key update`,
      [id],
    );
    const cardIds = cards.map((card) => card.id);
    const cancelledCount = await this.#reasons.cancelWaiting(transaction, caller, cardIds, id);
    bulk.cancelledAt = await databaseNow(em);
    const change = { before: { cancelled: false }, after: { cancelled: true, cancelledCount } };
    await audit(transaction, caller, { action: 'cardBulkSwitchCancel', target: id, ...change });
    return bulk;
  }

  async #sort(
    em: EntityManager,
    iccids: string[],
    locking: '' | 'for no key update',
  ): Promise<{ cards: Found[]; skipped: SkippedCard[] }> {
    const found = await query<Found>(
      em,
      `select id, iccid, carrier_id as "carrierId", state, retired_at is not null as retired,
              exists (select from stop_resume_request where card_id = card.id and state = 'QUEUED') as waits
       from stop_resume_card as card where iccid = any($1::text[]) order by id ${locking}`,
      [iccids.filter(toIccid)],
    );
    const byIccid = new Map(found.map((card) => [card.iccid, card]));
    const sorted = { cards: [] as Found[], skipped: [] as SkippedCard[] };
    for (const iccid of iccids) {
      const card = byIccid.get(iccid);
      const reason = await this.#reasonToSkip(iccid, card);
      if (reason) sorted.skipped.push({ iccid: asOneLine(iccid, MAX_SHOWN_LENGTH), reason });
      else sorted.cards.push(card as Found);
    }
    return sorted;
  }

  async #reasonToSkip(
    iccid: string,
    card: Found | undefined,
  ): Promise<SkippedCard['reason'] | undefined> {
    if (!card) return toIccid(iccid) ? 'NOT_FOUND' : 'INVALID';
    if (card.retired) return 'RETIRED';
    return (await this.#gateway.findCarrier(card.carrierId))?.baseUrl ? undefined : 'NO_BASE_URL';
  }
}
