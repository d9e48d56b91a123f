import { deleteInChunks } from '../../../server/public/database.ts';
import { type Job } from '../../../server/public/work.ts';
import type { Context } from '../settings.ts';

const LONGEST_PAUSE_SECONDS = 60;
const KEEP_SECONDS_FOR = 600;
// Longer than the slowest rise of a pace, from 1 to the highest limit.
const KEEP_PACES_FOR = 2 * 86_400;

export function expiryJob({ database, settings }: Context): Job {
  return {
    name: 'gateway.expiry',
    everySeconds: () => Math.min(settings.retentionSeconds, LONGEST_PAUSE_SECONDS),
    async run(_data, signal) {
      const tables = [
        ['gateway_minute', 'minute', settings.retentionSeconds + 60],
        ['gateway_pace', 'rises_from', KEEP_PACES_FOR],
        ['gateway_second', 'second', KEEP_SECONDS_FOR],
        ['gateway_permit_report', 'expires_at', 60],
      ] as const;
      for (const [table, time, age] of tables) {
        const where = `${time} < now() - make_interval(secs => $1)`;
        await deleteInChunks(database.fork(), { table, where, parameters: [age] }, signal);
      }
    },
  };
}
