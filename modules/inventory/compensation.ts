import { Fault, type ModuleContext, query } from '../../server/index.ts';
import {
  findPage,
  isDatabaseTrouble,
  type Page,
  raw,
  sortKey,
} from '../../server/public/database.ts';
import { type Job } from '../../server/public/work.ts';
import { HoldRound } from './entities.ts';
import type { Round } from './rounds.ts';
import type { InventorySettings } from './settings.ts';

const PAGE_SIZE = 100;
// A round whose night is locked is left for the next run, so that it keeps no other waiting.
const LOCK_WAIT_MS = 0;
const SLACK_SECONDS = 60;
// No hold can end in the middle of a cut-over, and trying would keep other hotels' holds waiting.
const IS_NOT_LOADING = `hotel_id not in (select hotel_id from inventory_cutover where state = 'LOADING')`;

/** How long a release may be pending before the job should have finished it. */
export function overdueAfterSeconds(
  settings: ModuleContext<InventorySettings>['settings'],
): number {
  return settings.graceSeconds + settings.intervalSeconds + SLACK_SECONDS;
}

/** Finishes releases that were left pending, and holds that have expired. */
export function compensationJob(
  { database, settings, metrics, log, outbound }: ModuleContext<InventorySettings>,
  finish: (scanned: Round, lockWaitMs: number) => Promise<boolean>,
): Job {
  const finished = metrics.counter(
    'inventory_compensated_total',
    'Holds that the compensation job finished.',
  );

  const scan = (after: string | null): Promise<Page<HoldRound>> =>
    findPage(
      database.fork(),
      HoldRound,
      { first: PAGE_SIZE, after },
      {
        where: [
          {
            pendingFrom: { $lte: raw('now() - make_interval(secs => ?)', [settings.graceSeconds]) },
          },
          { [raw(IS_NOT_LOADING)]: [] },
          // After a restore, a hold that looks expired may have lost its confirmation.
          outbound.isPaused ? { state: 'RELEASE_PENDING' } : {},
        ],
        keys: { pendingFrom: sortKey.time, holdId: sortKey.uuid },
        direction: 'asc',
      },
    );

  /** Says whether it is still pending. */
  const settle = async (round: Round): Promise<boolean> => {
    try {
      if (await finish(round, LOCK_WAIT_MS)) finished.inc();
      return false;
    } catch (error) {
      if (!(error instanceof Fault || isDatabaseTrouble(error)))
        log.error({ err: error, holdId: round.holdId }, 'a release failed');
      return true;
    }
  };

  return {
    name: 'inventory.compensation',
    everySeconds: () => settings.intervalSeconds,
    async hasWork() {
      const sql = `select from inventory_hold_round where pending_from <= now() and ${IS_NOT_LOADING}
                   order by pending_from limit 1`;
      return (await query(database.fork(), sql)).length > 0;
    },
    async run(_data, signal) {
      let after: string | null = null;
      let pending = 0;
      do {
        const { nodes, pageInfo }: Page<HoldRound> = await scan(after);
        pending += (await Promise.all(nodes.map(settle))).filter(Boolean).length;
        after = pageInfo.hasNextPage ? pageInfo.endCursor : null;
      } while (after && !signal.aborted);
      if (pending > 0) log.warn({ count: pending }, 'releases are still pending');
    },
  };
}
