import { jobName, type Transaction, timeOrderedId } from '../../../server/index.ts';
import type { Context } from '../settings.ts';

export const LEFT_STOPPED_JOB = jobName<Record<string, never>>('stop-resume.left-stopped-alert');

// A card that somebody has resumed or stopped meanwhile needs nobody.
const TAKE_UNTOLD = `
  with told as (
    update stop_resume_request set alerted = true
    where state = 'WITHHELD' and origin = 'BALLAST' and action = 'RESUME' and not alerted
    returning card_id)
  select count(*)::integer as count, min(iccid) as iccid from stop_resume_card as card
  where id in (select card_id from told) and stopped_from = 'UNKNOWN' and state <> 'ACTIVE'
    and stop_reasons = '[]' and retired_at is null
    and not exists (
      select from stop_resume_request
      where card_id = card.id and action = 'RESUME' and state in ('QUEUED', 'RUNNING', 'UNCONFIRMED'))`;

/**
 * Tells people of cards that a lift did not resume, as nobody knew that they had been active. Each has
 * a WITHHELD resume. A new cycle lifts in many transactions, so the alert waits to gather them.
 */
export class LeftStoppedAlerts {
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
  }

  async note(transaction: Transaction): Promise<void> {
    const { jobs, settings } = this.#context;
    const delaySeconds = settings.failureAlertSeconds;
    await jobs.enqueue(transaction, LEFT_STOPPED_JOB, {}, { delaySeconds });
  }

  async tell(): Promise<void> {
    const { database, alert } = this.#context;
    await database.transaction(async (transaction) => {
      const [left] = await transaction.query<{ count: number; iccid: string }>(TAKE_UNTOLD);
      if (!left?.count) return;
      const cards =
        left.count === 1
          ? `The card ${left.iccid} stays`
          : `${left.count} cards, such as ${left.iccid}, stay`;
      await alert(
        `stop-resume.left-stopped.${timeOrderedId()}`,
        `${cards} stopped with no reason left, as the state before the stop was not known. ` +
          'List the stopped cards that have no reason, and resume those that should be on.',
        transaction,
      );
    });
  }
}
