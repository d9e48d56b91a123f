import { hash } from 'node:crypto';
import {
  audit,
  type Caller,
  type EntityManager,
  NotFoundError,
  nonBlankLine,
  oneLine,
  parse,
  type Transaction,
  timeOrderedId,
  z,
} from '../../../server/index.ts';
import { databaseNow, FOR_UPDATE } from '../../../server/public/database.ts';
import type { Gateway } from '../../gateway/index.ts';
import { isCustomer } from '../customers/scope.ts';
import { BulkSwitch, type SkippedCard } from '../entities.ts';
import type { StopReasons } from '../reasons/reasons.ts';
import { requestIdConflict } from '../switches/intake.ts';
import { applyBulk, type BulkOrder, lockCards } from './application.ts';
import type { Backlog } from './backlog.ts';
import { findBulk } from './lookups.ts';
import {
  byIccid,
  type Found,
  findSelected,
  type Selection,
  type SelectionInput,
  selectionOf,
} from './selection.ts';

const names = z.object({ requestId: oneLine(), scene: nonBlankLine().nullable().default(null) });
type BulkInput = SelectionInput & z.input<typeof names>;

type Work = (transaction: Transaction) => Promise<BulkSwitch>;

/** What an acceptance needs of its API request. */
interface Writer {
  em: EntityManager;
  caller: Caller;
  transaction(work: Work): Promise<BulkSwitch>;
  longTransaction(work: Work): Promise<BulkSwitch>;
}

function fingerprintOf(bulk: BulkOrder, selection: Selection): string {
  const cards =
    'iccids' in selection
      ? selection.iccids
      : { filter: Object.entries(selection.filter).sort(([a], [b]) => (a < b ? -1 : 1)) };
  const options = bulk.skipAlreadyInState ? ['skipAlreadyInState'] : [];
  return hash('sha256', JSON.stringify([bulk.action, bulk.scene, cards, ...options]));
}

/** A customer reads the audit trail of its tenants, and an event has only one. */
function auditedTenantOf({ tenantIds }: Caller): string | undefined {
  return tenantIds?.length === 1 ? tenantIds[0] : undefined;
}

/** Accepts and cancels bulks. A list, or up to a chunk of a filter's cards, takes one transaction. */
export class Bulks {
  readonly #gateway: Gateway;
  readonly #reasons: StopReasons;
  readonly #backlog: Backlog;

  constructor(gateway: Gateway, reasons: StopReasons, backlog: Backlog) {
    this.#gateway = gateway;
    this.#reasons = reasons;
    this.#backlog = backlog;
  }

  async accept(writer: Writer, input: BulkInput): Promise<BulkSwitch> {
    const { caller } = writer;
    const selection = selectionOf(writer.em, caller, input);
    const { requestId, scene } = parse(names, { requestId: input.requestId, scene: input.scene });
    const { action } = input;
    const skipAlreadyInState = input.skipAlreadyInState ?? false;
    const tenantIds = caller.tenantIds && [...new Set(caller.tenantIds)].sort();
    const id = timeOrderedId();
    const order = { id, action, scene, actor: caller.actor, skipAlreadyInState, tenantIds };
    const key = { requestId, idSpace: tenantIds ? hash('sha256', JSON.stringify(tenantIds)) : '' };
    const fingerprint = fingerprintOf(order, selection);
    const findFirst = async (em: EntityManager): Promise<BulkSwitch | null> => {
      const first = await em.findOne(BulkSwitch, key);
      if (first && first.fingerprint !== fingerprint) throw requestIdConflict();
      return first;
    };
    const repeated = await findFirst(writer.em);
    if (repeated) return repeated;

    const found = await findSelected(writer.em, caller, selection);
    const isChunked = 'sql' in found;
    const work: Work = async (transaction) => {
      await transaction.query(
        `select pg_advisory_xact_lock(hashtext('stop_resume_bulk'), hashtext($1))`,
        [key.idSpace + requestId],
      );
      const first = await findFirst(transaction.em);
      if (first) return first;
      const { cardCount, skipped } = isChunked
        ? { cardCount: await this.#backlog.open(transaction, id, found), skipped: [] }
        : await this.#applyAtOnce(transaction, order, found);
      const facts = { fingerprint, isChunked, cardCount, skipped };
      await transaction.em.insert(BulkSwitch, { ...order, ...key, ...facts });
      const after = {
        action,
        scene,
        requestId,
        ...(isChunked ? { matchedCount: cardCount } : { cardCount, skippedCount: skipped.length }),
        ...('filter' in selection && { filter: selection.filter }),
        ...(skipAlreadyInState && { skipAlreadyInState }),
      };
      const change = { target: id, tenantId: auditedTenantOf(caller), before: null, after };
      await audit(transaction, caller, { action: 'cardBulkSwitch', ...change });
      return transaction.em.findOneOrFail(BulkSwitch, id);
    };
    return isChunked ? writer.longTransaction(work) : writer.transaction(work);
  }

  /** What is under way, or in doubt, runs its course. */
  async cancel(transaction: Transaction, caller: Caller, id: string): Promise<BulkSwitch> {
    const { em } = transaction;
    if (!(await findBulk(em, caller, id)))
      throw new NotFoundError('There is no bulk switch with that id.');
    // The job holds this lock for a whole chunk, and a busy database must not make a cancellation fail.
    await transaction.query(`set local lock_timeout = '20s'`);
    const bulk = await em.findOneOrFail(BulkSwitch, id, FOR_UPDATE);
    const wasCancelled = bulk.cancelledAt != null;
    // The reseller's also reaches the cards that a customer's has left out.
    if (wasCancelled && (isCustomer(caller) || !bulk.isCancelledByCustomer)) return bulk;
    bulk.cancelledAt ??= await databaseNow(em);
    bulk.cancelledBy = caller.actor;
    bulk.isCancelledByCustomer = isCustomer(caller);
    await em.flush();
    if (bulk.isChunked) await this.#backlog.cancel(transaction, id);
    const counted = !bulk.isChunked && {
      cancelledCount: await this.#cancelAtOnce(transaction, bulk),
    };
    await audit(transaction, caller, {
      action: 'cardBulkSwitchCancel',
      target: id,
      tenantId: auditedTenantOf(caller),
      before: { cancelled: wasCancelled },
      after: { cancelled: true, ...counted },
    });
    return bulk;
  }

  async #applyAtOnce(
    transaction: Transaction,
    order: BulkOrder,
    { cardIds, missing }: Found,
  ): Promise<{ cardCount: number; skipped: SkippedCard[] }> {
    await lockCards(transaction, cardIds);
    await this.#backlog.catchUp(transaction, cardIds);
    const parts = { gateway: this.#gateway, reasons: this.#reasons };
    const skipped = await applyBulk(parts, transaction, order, cardIds);
    return {
      cardCount: cardIds.length - skipped.length,
      skipped: [...missing, ...skipped].sort(byIccid),
    };
  }

  async #cancelAtOnce(transaction: Transaction, bulk: BulkSwitch): Promise<number> {
    // One that runs or is in doubt too: its end must see the cancellation before it could queue it again.
    const cards = await transaction.query<{ id: string }>(
      `select card_id as id from stop_resume_request
       where bulk_id = $1 and state in ('QUEUED', 'RUNNING', 'UNCONFIRMED')`,
      [bulk.id],
    );
    const cardIds = cards.map(({ id }) => id);
    await lockCards(transaction, cardIds);
    await this.#backlog.catchUp(transaction, cardIds);
    return this.#backlog.cancelWaiting(transaction, bulk, cardIds);
  }
}
