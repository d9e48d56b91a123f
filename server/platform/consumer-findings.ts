import type { EntityManager } from '../database/store.ts';
import { absenceNotice, isListed, isOff } from '../services/consumers/absence.ts';
import { readStatuses } from '../services/consumers/positions-sql.ts';
import { troubleOf } from '../services/consumers/runner.ts';
import type { Finding } from './finding.ts';

const LONG_LAG_SECONDS = 300;

/** A line of `ballast doctor` for each stored consumer. */
export async function examineConsumers(
  em: EntityManager,
  { isDeclared, keptSeconds }: { isDeclared: (name: string) => boolean; keptSeconds: number },
): Promise<Finding[]> {
  return (await readStatuses(em)).filter(isListed).map((status): Finding => {
    const subject = `consumer ${status.name}`;
    if (isOff(status)) {
      return { level: 'warning', subject, message: absenceNotice(status, keptSeconds) };
    }
    if (status.failureCount > 0 || status.missedUntil) {
      return { level: 'problem', subject, message: troubleOf(status) };
    }
    if (!isDeclared(status.name)) {
      const message =
        'No module that is on here has it, and events are kept for it. If it is gone for good, ' +
        'remove it with eventConsumerRemove.';
      return { level: 'warning', subject, message };
    }
    if (status.lagSeconds < LONG_LAG_SECONDS) {
      return { level: 'ok', subject, message: `It follows ${status.topic}.` };
    }
    const message = `It is ${Math.round(status.lagSeconds)} s behind: check that a worker runs, and that its handler is quick.`;
    return { level: 'warning', subject, message };
  });
}
