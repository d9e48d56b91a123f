import { query } from '../../../server/index.ts';
import { runInChunks } from '../../../server/public/database.ts';
import type { Job } from '../../../server/public/work.ts';
import type { Context } from '../settings.ts';

const CHUNK_SIZE = 10_000;

// Two runs at once take different deltas, and lock the totals in the same order.
const FOLD = `
  with taken as (
    delete from stop_resume_count_delta where id = any(array(
      select id from stop_resume_count_delta order by id limit ${CHUNK_SIZE} for update skip locked))
    returning *
  ), folded as (
    insert into stop_resume_count as total (tenant_id, carrier_id, state, count)
    select tenant, carrier_id, state, sum(count) from taken, unnest(array['', tenant_id]) as tenant
    where tenant is not null group by 1, 2, 3 having sum(count) <> 0 order by 1, 2, 3
    on conflict (tenant_id, carrier_id, state) do update set count = total.count + excluded.count
  )
  select count(*)::int as count from taken`;

/** Keeps the deltas few. The counts are exact whether or not it runs. */
export function foldingJob({ database, settings }: Context): Job {
  const fold = async (): Promise<boolean> => {
    const [taken] = await query<{ count: number }>(database.fork(), FOLD);
    return taken?.count === CHUNK_SIZE;
  };
  return {
    name: 'stop-resume.counts',
    everySeconds: () => settings.countFoldSeconds,
    run: (_data, signal) => runInChunks(fold, signal),
  };
}
