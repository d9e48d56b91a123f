import type { Database } from '../../database/database.ts';
import type { Alerts } from '../alerts/alerts.ts';
import { addAbsence, type ConsumerState } from './positions-sql.ts';

// Absence is counted up to a minute at a time, so a consumer that runs never gets this far.
const OFF_AFTER_SECONDS = 120;
const ALERT_AFTER_SECONDS = 1800;

/** Whether no worker runs it. */
export function isOff({ absentSeconds }: Pick<ConsumerState, 'absentSeconds'>): boolean {
  return absentSeconds >= OFF_AFTER_SECONDS;
}

/** A forwarder's own module shows it, to those who may see it, unless that is off. */
export function isListed(state: Pick<ConsumerState, 'absentSeconds' | 'groupName'>): boolean {
  return state.groupName === null || isOff(state);
}

/** For how long events are kept for one that is absent. One that runs must never lose any. */
export function keptSecondsOf(settings: { absentConsumerSeconds: number }): number {
  return Math.max(settings.absentConsumerSeconds, OFF_AFTER_SECONDS);
}

export function absenceNotice(
  { name, absentSeconds }: Pick<ConsumerState, 'name' | 'absentSeconds'>,
  keptSeconds: number,
): string {
  const hours = Math.ceil((keptSeconds - absentSeconds) / 3600);
  const events =
    absentSeconds < keptSeconds
      ? `Its events are kept for ${hours} h more`
      : 'Its events are no longer kept';
  return `No worker runs the consumer ${name}. ${events}: turn its module on, or remove it with eventConsumerRemove.`;
}

/** Notes that workers have run for `seconds`, and alerts before and when a consumer loses events. */
export function countAbsence(
  { database, alerts }: { database: Database; alerts: Alerts },
  seconds: number,
  keptSeconds: number,
): Promise<void> {
  const limits = { off: ALERT_AFTER_SECONDS, abandoned: keptSeconds };
  return database.transaction(async (transaction) => {
    for (const consumer of await addAbsence(transaction, seconds)) {
      for (const [stage, limit] of Object.entries(limits)) {
        if (consumer.absentSeconds < limit || consumer.absentSeconds - seconds >= limit) continue;
        const key = `platform.consumers.${stage}.${consumer.name}`;
        const message = absenceNotice(consumer, keptSeconds);
        await alerts.raise({ module: 'platform', key, message }, transaction);
      }
    }
  });
}
