import { runInChunks } from '../../database/chunks.ts';
import type { Database } from '../../database/database.ts';
import type { Transaction } from '../../database/transaction.ts';
import type { Alerts } from '../alerts/alerts.ts';
import { countAbsence, keptSecondsOf } from '../consumers/absence.ts';
import type { Job } from '../jobs/job.ts';
import { type SettingValues, setting } from '../settings/declaration.ts';
import { prune } from './feed-sql.ts';
import { mayPrune } from './history-sql.ts';

const DAY_SECONDS = 86_400;
const LONGEST_PAUSE_SECONDS = 60;

export const eventSettings = {
  retentionSeconds: setting.seconds({
    key: 'platform.events.retention_seconds',
    default: DAY_SECONDS,
    max: 365 * DAY_SECONDS,
    description: 'How long events are kept, and so how old a cursor may be.',
  }),
  absentConsumerSeconds: setting.seconds({
    key: 'platform.events.absent_consumer_seconds',
    default: 7 * DAY_SECONDS,
    max: 365 * DAY_SECONDS,
    description:
      'How long events are kept for a consumer whose module is off or removed; at least 2 minutes.',
  }),
};

export function retentionJob(
  parts: { database: Database; alerts: Alerts },
  settings: SettingValues<typeof eventSettings>,
): Job {
  const everySeconds = (): number => Math.min(settings.retentionSeconds, LONGEST_PAUSE_SECONDS);
  return {
    name: 'platform.event-retention',
    everySeconds,
    async run(_data, signal) {
      const keptSeconds = keptSecondsOf(settings);
      await countAbsence(parts, everySeconds(), keptSeconds);
      const pruneSome = async (transaction: Transaction): Promise<boolean> => {
        if (!(await mayPrune(transaction))) return false;
        // The feed's row is locked until the commit: a worker that stalls must not hold up all events.
        if (parts.database.isShared)
          await transaction.query(`set local idle_in_transaction_session_timeout = '1s'`);
        return prune(transaction.em, settings.retentionSeconds, keptSeconds);
      };
      await runInChunks(() => parts.database.transaction(pruneSome), signal);
    },
  };
}
