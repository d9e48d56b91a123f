import { type Caller, type Transaction, ValidationError } from '../../server/index.ts';
import { type FilterQuery, LockMode } from '../../server/public/database.ts';
import {
  type BulkRequest,
  type BulkResult,
  findOldest,
  MAX_BULK,
  recordBulk,
} from './bulk-records.ts';
import { type Doubts, idsOf } from './doubts.ts';
import { type BulkKind, Notification } from './entities.ts';
import { optionalNoteOf } from './interventions.ts';
import { matching } from './lookups.ts';
import { namedChannel } from './naming.ts';
import type { Outbox } from './outbox.ts';
import type { Settings } from './settings.ts';
import { DISCARDABLE, type NotificationState, RESTORABLE } from './states.ts';

const IN_DOUBT: NotificationState[] = ['UNKNOWN'];

const KINDS = {
  RETRY: {
    kind: 'RETRY',
    action: 'notificationBulkRetry',
    states: RESTORABLE,
    lock: LockMode.PESSIMISTIC_WRITE,
  },
  // It skips locked rows: waiting for those that a worker is taking could deadlock with the worker.
  DISCARD: {
    kind: 'DISCARD',
    action: 'notificationBulkDiscard',
    states: DISCARDABLE,
    lock: LockMode.PESSIMISTIC_PARTIAL_WRITE,
  },
  CLOSE: {
    kind: 'CLOSE',
    action: 'notificationBulkClose',
    states: IN_DOUBT,
    lock: LockMode.PESSIMISTIC_WRITE,
  },
  RESEND: {
    kind: 'RESEND',
    action: 'notificationBulkResend',
    states: IN_DOUBT,
    lock: LockMode.PESSIMISTIC_WRITE,
  },
} as const satisfies Partial<Record<BulkKind, object>>;

/** Retries, discards, closes or resends what matches a filter. */
export class BulkInterventions {
  readonly #settings: Settings;
  readonly #outbox: Outbox;
  readonly #doubts: Doubts;

  constructor(settings: Settings, outbox: Outbox, doubts: Doubts) {
    this.#settings = settings;
    this.#outbox = outbox;
    this.#doubts = doubts;
  }

  async retry(
    transaction: Transaction,
    caller: Caller,
    input: BulkRequest & { channel?: string | null },
  ): Promise<BulkResult> {
    const found = await choose(transaction, caller, 'RETRY', input);
    const channel = await this.#named(transaction, caller, input, found);
    if (input.dryRun || found.chosen.length === 0) return found;
    await this.#outbox.restore(transaction, idsOf(found.chosen), channel);
    const facts = { ...KINDS.RETRY, filter: input.filter, after: { channel } };
    return { ...found, bulkId: await recordBulk(transaction, caller, found.chosen, facts) };
  }

  async discard(
    transaction: Transaction,
    caller: Caller,
    input: BulkRequest & { note?: string | null },
  ): Promise<BulkResult> {
    const note = optionalNoteOf(input);
    const found = await choose(transaction, caller, 'DISCARD', input);
    if (input.dryRun || found.chosen.length === 0) return found;
    await this.#outbox.discard(transaction, idsOf(found.chosen), note);
    const facts = { ...KINDS.DISCARD, filter: input.filter, after: { note } };
    return { ...found, bulkId: await recordBulk(transaction, caller, found.chosen, facts) };
  }

  async close(
    transaction: Transaction,
    caller: Caller,
    input: BulkRequest & { note?: string | null },
  ): Promise<BulkResult> {
    const note = optionalNoteOf(input);
    if (note === null && !input.dryRun)
      throw ValidationError.at('note', 'must say what was found, unless this is a dry run');
    const found = await choose(transaction, caller, 'CLOSE', input);
    if (input.dryRun || found.chosen.length === 0) return found;
    await this.#doubts.close(transaction, idsOf(found.chosen), note);
    const facts = { ...KINDS.CLOSE, filter: input.filter, after: { note } };
    return { ...found, bulkId: await recordBulk(transaction, caller, found.chosen, facts) };
  }

  async resend(
    transaction: Transaction,
    caller: Caller,
    input: BulkRequest & { channel?: string | null; note?: string | null },
  ): Promise<BulkResult> {
    const note = optionalNoteOf(input);
    const found = await choose(transaction, caller, 'RESEND', input);
    const channel = await this.#named(transaction, caller, input, found);
    if (input.dryRun || found.chosen.length === 0) return found;
    await this.#doubts.resend(transaction, idsOf(found.chosen), { channel, note });
    const facts = { ...KINDS.RESEND, filter: input.filter, after: { channel, note } };
    return { ...found, bulkId: await recordBulk(transaction, caller, found.chosen, facts) };
  }

  #named(
    { em }: Transaction,
    caller: Caller,
    { channel }: { channel?: string | null },
    { chosen }: BulkResult,
  ): Promise<string | null | undefined> {
    const tenantIds = [...new Set(chosen.map(({ tenantId }) => tenantId))];
    return namedChannel(em, this.#settings, caller, { channel, tenantIds });
  }
}

async function choose(
  { em }: Transaction,
  caller: Caller,
  kind: keyof typeof KINDS,
  { filter, dryRun }: BulkRequest,
): Promise<BulkResult> {
  const { states, lock } = KINDS[kind];
  const where: FilterQuery<Notification> = { $and: [matching(caller, filter), { state: states }] };
  const chosen = await findOldest(em, where, dryRun ? undefined : lock);
  const isAll = chosen.length < MAX_BULK && (dryRun || lock === LockMode.PESSIMISTIC_WRITE);
  const remaining = isAll ? 0 : (await em.count(Notification, where)) - chosen.length;
  return { bulkId: null, chosen, remaining: Math.max(remaining, 0) };
}
