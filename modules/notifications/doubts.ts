import { type Transaction, timeOrderedId } from '../../server/index.ts';
import { type Change, type Changes, publishChanges } from './changes.ts';
import { Notification } from './entities.ts';
import { type Outbox, sameReportAs } from './outbox.ts';

// Each is read with its content, which may be long.
const COPIES_AT_A_TIME = 500;

const CLOSE = `
  update notifications_notification as n
  set state = 'CLOSED', note = $3, copy_id = closed.copy_id, updated_at = clock_timestamp()
  from unnest($1::uuid[], $2::uuid[]) as closed(id, copy_id)
  where n.id = any($1::uuid[]) and n.id = closed.id
  returning n.id, n.tenant_id as "tenantId", n.state, 'UNKNOWN' as "previousState", n.channel,
            n.attempt_count as "attemptCount"`;

/** The two ways out of UNKNOWN, for notifications that the caller has locked. */
export class Doubts {
  readonly #outbox: Outbox;
  readonly #changes: Changes;

  constructor(outbox: Outbox, changes: Changes) {
    this.#outbox = outbox;
    this.#changes = changes;
  }

  close(transaction: Transaction, ids: string[], note: string | null): Promise<void> {
    return this.#close(transaction, ids, [], note);
  }

  /** Queues a copy of each and closes the original, so that a second click makes no second copy. */
  async resend(
    transaction: Transaction,
    ids: string[],
    { channel, note }: { channel?: string | null; note: string | null },
  ): Promise<void> {
    for (let start = 0; start < ids.length; start += COPIES_AT_A_TIME) {
      const originals = await transaction.em.find(
        Notification,
        { id: ids.slice(start, start + COPIES_AT_A_TIME) },
        { orderBy: { createdAt: 'asc', id: 'asc' }, disableIdentityMap: true },
      );
      const copies = originals.map((original) => ({
        ...sameReportAs(original),
        id: timeOrderedId(),
        channel: channel ?? original.channel,
        copyOfId: original.id,
      }));
      await this.#outbox.add(transaction, copies);
      await this.#close(transaction, idsOf(originals), idsOf(copies), note);
    }
  }

  async #close(
    transaction: Transaction,
    ids: string[],
    copyIds: string[],
    note: string | null,
  ): Promise<void> {
    const closed = await transaction.query<Change>(CLOSE, [ids, copyIds, note]);
    await publishChanges(this.#changes, transaction, closed);
  }
}

export function idsOf(rows: { id: string }[]): string[] {
  return rows.map(({ id }) => id);
}
