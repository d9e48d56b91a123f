import {
  audit,
  type Caller,
  ConflictError,
  isUuid,
  NotFoundError,
  parse,
  type Transaction,
  trimmedLine,
  z,
} from '../../server/index.ts';
import { FOR_UPDATE } from '../../server/public/database.ts';
import type { Doubts } from './doubts.ts';
import { Notification } from './entities.ts';
import { IS_NO_SUMMARY, type NotificationName } from './lookups.ts';
import { namedChannel } from './naming.ts';
import type { Outbox } from './outbox.ts';
import type { Settings } from './settings.ts';
import { DISCARDABLE, type NotificationState, RESTORABLE } from './states.ts';

const noted = z.object({ note: trimmedLine(1000) });

export function optionalNoteOf(input: { note?: string | null }): string | null {
  return input.note == null ? null : parse(noted, input).note;
}

interface Rerouting {
  channel?: string | null;
}

/** What an operator can do about a notification that did not get through. Each is audited. */
export class Interventions {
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
    input: NotificationName & Rerouting,
  ): Promise<Notification> {
    const notification = await lock(transaction, input, RESTORABLE, 'retried');
    const channel = await this.#named(transaction, caller, input);
    return audited(transaction, caller, 'notificationRetry', notification, () =>
      this.#outbox.restore(transaction, [notification.id], channel),
    );
  }

  async discard(
    transaction: Transaction,
    caller: Caller,
    input: NotificationName & { note?: string | null },
  ): Promise<Notification> {
    const note = optionalNoteOf(input);
    const notification = await lock(transaction, input, DISCARDABLE, 'discarded');
    return audited(transaction, caller, 'notificationDiscard', notification, () =>
      this.#outbox.discard(transaction, [notification.id], note),
    );
  }

  async close(
    transaction: Transaction,
    caller: Caller,
    input: NotificationName & { note: string },
  ): Promise<Notification> {
    const { note } = parse(noted, input);
    const notification = await lock(transaction, input, ['UNKNOWN'], 'closed');
    return audited(transaction, caller, 'notificationClose', notification, () =>
      this.#doubts.close(transaction, [notification.id], note),
    );
  }

  /** Returns the copy. */
  async resend(
    transaction: Transaction,
    caller: Caller,
    input: NotificationName & Rerouting & { note?: string | null },
  ): Promise<Notification> {
    const note = optionalNoteOf(input);
    const original = await lock(transaction, input, ['UNKNOWN'], 'sent again');
    const channel = await this.#named(transaction, caller, input);
    await audited(transaction, caller, 'notificationResend', original, () =>
      this.#doubts.resend(transaction, [original.id], { channel, note }),
    );
    return transaction.em.findOneOrFail(Notification, original.copyId as string);
  }

  #named(
    { em }: Transaction,
    caller: Caller,
    { channel, tenantId }: NotificationName & Rerouting,
  ): Promise<string | null | undefined> {
    return namedChannel(em, this.#settings, caller, { channel, tenantIds: [tenantId] });
  }
}

async function lock(
  { em }: Transaction,
  { tenantId, id }: NotificationName,
  states: NotificationState[],
  treatment: string,
): Promise<Notification> {
  const notification =
    isUuid(id) && (await em.findOne(Notification, { tenantId, id, ...IS_NO_SUMMARY }, FOR_UPDATE));
  if (!notification) throw new NotFoundError('This tenant has no notification with that id.');
  if (states.includes(notification.state)) return notification;
  throw new ConflictError(
    `This notification is ${notification.state}: only one that is ${states.join(' or ')} can be ${treatment}.`,
  );
}

async function audited(
  transaction: Transaction,
  caller: Caller,
  action: string,
  notification: Notification,
  change: () => Promise<void>,
): Promise<Notification> {
  const view = ({ state, channel, note, copyId }: Notification): object => ({
    state,
    channel,
    note,
    copyId,
  });
  const { id: target, tenantId } = notification;
  const before = view(notification);
  await change();
  await transaction.em.refresh(notification);
  await audit(transaction, caller, { action, target, tenantId, before, after: view(notification) });
  return notification;
}
