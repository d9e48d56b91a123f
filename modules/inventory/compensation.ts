import { raw } from '@mikro-orm/core';
import {
  Fault,
  findPage,
  type Job,
  type ModuleContext,
  type Page,
  sortKey,
} from '../../server/index.ts';
import { HoldRound } from './entities.ts';
import type { Round } from './rounds.ts';
import type { InventorySettings } from './settings.ts';

const PAGE_SIZE = 100;

/** Finishes releases that were left pending, and holds that have expired. */
export function compensationJob(
  { database, settings, metrics, log }: ModuleContext<InventorySettings>,
  finish: (scanned: Round) => Promise<boolean>,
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
        ],
        keys: { pendingFrom: sortKey.time, holdId: sortKey.uuid },
        direction: 'asc',
      },
    );

  // One that cannot be finished is left for the next run, and must not keep the others waiting.
  const settle = async (round: Round): Promise<void> => {
    try {
      if (await finish(round)) finished.inc();
    } catch (error) {
      const level = error instanceof Fault ? 'warn' : 'error';
      log[level](
        { err: error, holdId: round.holdId, round: round.round },
        'a release is still pending',
      );
    }
  };

  return {
    name: 'inventory.compensation',
    everySeconds: () => settings.intervalSeconds,
    async run(_data, signal) {
      let after: string | null = null;
      do {
        const { nodes, pageInfo }: Page<HoldRound> = await scan(after);
        await Promise.all(nodes.map(settle));
        after = pageInfo.hasNextPage ? pageInfo.endCursor : null;
      } while (after && !signal.aborted);
    },
  };
}
