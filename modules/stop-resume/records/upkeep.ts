import { type Transaction } from '../../../server/index.ts';
import { databaseNow, isDatabaseTrouble } from '../../../server/public/database.ts';
import { type Job } from '../../../server/public/work.ts';
import { expireReports } from '../reports/expiry.ts';
import type { Context } from '../settings.ts';
import {
  createMonth,
  dropMonth,
  expireInDefault,
  labelOf,
  type Month,
  type Monthly,
  monthOf,
  partitionedMonths,
  takeTurn,
  withRowsInDefault,
} from './partitions.ts';

interface Step {
  /** Ends the key of its alert. */
  key: string;
  what: string;
  run(transaction: Transaction): Promise<unknown>;
}

/** A table whose rows are kept for some months. */
interface Kept extends Monthly {
  /** Begins the keys of its alerts. */
  key: string;
  title: string;
  keptMonths: number;
  /** For what expires with its rows. */
  alsoExpire?: (oldestKept: Month, signal: AbortSignal) => Step;
}

function keptTables({ settings }: Context): Kept[] {
  return [
    {
      name: 'stop_resume_record',
      column: 'created_at',
      key: 'records',
      title: 'Switch records',
      keptMonths: settings.keptMonths,
      alsoExpire: (oldestKept, signal) => ({
        key: 'reports',
        what: 'forget the ids of expired reports',
        run: (transaction) => expireReports(transaction, oldestKept, signal),
      }),
    },
    {
      name: 'stop_resume_usage_day',
      column: 'day',
      key: 'usage',
      title: 'Usage by day',
      keptMonths: settings.usageKeptMonths,
    },
  ];
}

function monthsFrom(first: Month, count: number): Month[] {
  return Array.from({ length: count }, (_, index) => first + index);
}

async function plan(
  { database, settings }: Context,
  table: Kept,
  signal: AbortSignal,
): Promise<Step[]> {
  const em = database.fork();
  const { aheadMonths } = settings;
  const { keptMonths, alsoExpire } = table;
  const current = monthOf(await databaseNow(em));
  const oldestKept = current - keptMonths;
  const existing = await partitionedMonths(em, table);
  const isMissing = (month: Month): boolean => !existing.includes(month);
  const stranded = await withRowsInDefault(em, table, monthsFrom(oldestKept, keptMonths));
  return [
    ...[...monthsFrom(current, aheadMonths + 1), ...stranded].filter(isMissing).map((month) => ({
      key: `create.${labelOf(month)}`,
      what: `create the partition for ${labelOf(month)}`,
      run: (transaction: Transaction) => createMonth(transaction, table, month, signal),
    })),
    ...existing
      .filter((month) => month < oldestKept)
      .map((month) => ({
        key: `drop.${labelOf(month)}`,
        what: `drop the partition for ${labelOf(month)}`,
        run: (transaction: Transaction) => dropMonth(transaction, table, month),
      })),
    {
      key: 'expire',
      what: 'delete expired rows from the DEFAULT partition',
      run: (transaction) => expireInDefault(transaction, table, oldestKept, signal),
    },
    ...(alsoExpire ? [alsoExpire(oldestKept, signal)] : []),
  ];
}

async function keepUp(context: Context, table: Kept, signal: AbortSignal): Promise<void> {
  const { database, alert } = context;
  const report = async (key: string, what: string, error: unknown): Promise<void> => {
    if (isDatabaseTrouble(error)) return;
    const reason = error instanceof Error ? error.message : String(error);
    const message = `${table.title}: could not ${what}. The next run tries again. ${reason}`;
    return alert(`stop-resume.${table.key}.${key}`, message);
  };
  const steps = await plan(context, table, signal).catch(async (error: unknown) => {
    await report('plan', 'list the partitions', error);
    throw error;
  });
  for (const step of steps) {
    if (signal.aborted) return;
    try {
      const hadTurn = await database.transaction(async (transaction) => {
        if (!(await takeTurn(transaction, table))) return false;
        await step.run(transaction);
        return true;
      });
      // Another instance is at it, and goes on to the end.
      if (!hadTurn) return;
    } catch (error) {
      if (!signal.aborted) await report(step.key, step.what, error);
    }
  }
}

/** Creates coming months and drops expired ones, each in a transaction of its own. */
export function upkeepJob(context: Context): Job {
  return {
    name: 'stop-resume.records',
    everySeconds: () => context.settings.upkeepSeconds,
    async run(_data, signal) {
      for (const table of keptTables(context)) await keepUp(context, table, signal);
    },
  };
}
