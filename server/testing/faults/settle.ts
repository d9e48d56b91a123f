import { setTimeout as sleep } from 'node:timers/promises';
import { IS_FOR_CONSUMER } from '../../services/events/feed-sql.ts';
import type { FaultTest, FaultTestSite } from './options.ts';

const PAUSE_MS = 100;

/**
 * One statement, and so one snapshot: work that leads to other work cannot pass between two looks.
 * Recurring jobs, whose policy is `short`, never end, and a planned delay may be of any length.
 */
function unfinishedSql(jobSchema: string): string {
  return `
    select 'events without a position' as what, count(*)::int, null as problem
    from platform_pending_event having count(*) > 0
    union all
    select 'events for the consumer ' || consumer.name, count(*)::int, max(consumer.problem)
    from platform_event_consumer as consumer join platform_event as event
      on event.position > consumer.position and ${IS_FOR_CONSUMER}
    where consumer.paused_at is null group by consumer.name
    union all
    select 'jobs of ' || name, count(*)::int, max(output ->> 'message') from ${jobSchema}.job
    where policy is distinct from 'short' and (state in ('active', 'retry') or state = 'created'
      and (start_after <= now() or data -> '$deferred' ->> 'planned' = 'false'))
    group by name`;
}

/** Waits until background work has ended. If it does not, this throws what is left. */
export async function settle(
  site: FaultTestSite,
  test: Pick<FaultTest, 'isSettled'>,
  { seconds, signal }: { seconds: number; signal: AbortSignal },
): Promise<void> {
  const [{ name }] = await site.sql('select name from platform_job_schema');
  const deadline = performance.now() + seconds * 1000;
  for (;;) {
    // First, as the work that it waits for may leave events and jobs behind.
    const isSettled = (await test.isSettled?.(site)) ?? true;
    const left = (await site.sql(unfinishedSql(name))).map(
      ({ what, count, problem }) => `${count} ${what}${problem ? ` (${problem})` : ''}`,
    );
    if (!isSettled) left.push('what isSettled waits for');
    if (left.length === 0) return;
    if (performance.now() > deadline) {
      throw new Error(`Background work is unfinished after ${seconds} s: ${left.join('; ')}.`);
    }
    await sleep(PAUSE_MS, undefined, { signal });
  }
}
