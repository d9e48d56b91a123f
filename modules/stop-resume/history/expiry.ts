import { deleteInChunks } from '../../../server/public/database.ts';
import type { Job } from '../../../server/public/work.ts';
import type { Context } from '../settings.ts';

export function historyExpiryJob({ database, settings }: Context): Job {
  return {
    name: 'stop-resume.history',
    everySeconds: () => settings.upkeepSeconds,
    async run(_data, signal) {
      const expired = {
        table: 'stop_resume_history',
        where: 'created_at < now() - make_interval(days => $1)',
        parameters: [settings.historyKeptDays],
      };
      await deleteInChunks(database.fork(), expired, signal);
    },
  };
}
