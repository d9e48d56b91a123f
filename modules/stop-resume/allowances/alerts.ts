import { jobName, type Transaction, timeOrderedId } from '../../../server/index.ts';
import type { Job } from '../../../server/public/work.ts';
import { turnToTell } from '../gathered-alerts.ts';
import type { Context } from '../settings.ts';
import type { CrossingKind } from './entity.ts';

const ALERT_JOB = jobName<{ crossingId: string }>('stop-resume.allowance-alert');
const SHOWN_NAMES = 10;
const RETRY_LIMIT = 1000;

const TAKE = `
  with told as (delete from stop_resume_crossing returning *)
  select kind, sum(count)::integer as count,
    array(select name from told as same, jsonb_array_elements_text(names) as name
      where same.kind = told.kind group by name order by min(same.id), name limit ${SHOWN_NAMES}) as names
  from told group by kind order by kind desc`;

interface Crossed {
  kind: CrossingKind;
  count: number;
  names: string[];
}

function sentenceOf({ kind, count, names }: Crossed, percent: number): string {
  const noun = kind.startsWith('CARD') ? 'card' : 'pool';
  const [subject, its] =
    count === 1 ? [`1 ${noun} has`, 'its'] : [`${count} ${noun}s have`, 'their'];
  const others = count - names.length;
  const which =
    names.join(', ') + (names.length === SHOWN_NAMES && others ? ` and ${others} more` : '');
  if (kind.endsWith('WARNING')) return `${subject} used ${percent}% of ${its} allowance: ${which}.`;
  const stopped = noun === 'pool' ? `${its} cards` : count === 1 ? 'it' : 'them';
  return `${subject} used up ${its} allowance, so Ballast stops ${stopped}: ${which}.`;
}

/** Tells people once of cards and pools that reached a level together. */
export class AllowanceAlerts {
  readonly job: Job<{ crossingId: string }>;
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
    this.job = {
      name: ALERT_JOB,
      retryLimit: RETRY_LIMIT,
      run: ({ crossingId }) => this.#tell(crossingId),
    };
  }

  async note(transaction: Transaction, kind: CrossingKind, names: string[]): Promise<void> {
    if (names.length === 0) return;
    const { jobs, settings } = this.#context;
    const noted = await transaction.query<{ crossingId: string }>(
      `insert into stop_resume_crossing (kind, count, names) values ($1, $2, $3::text::jsonb)
       returning id::text as "crossingId"`,
      [kind, names.length, JSON.stringify(names.slice(0, SHOWN_NAMES))],
    );
    await jobs.enqueueAll(transaction, ALERT_JOB, noted, {
      delaySeconds: settings.allowanceAlertSeconds,
    });
  }

  async #tell(crossingId: string): Promise<void> {
    const { database, settings, alert } = this.#context;
    await database.transaction(async (transaction) => {
      if (!(await turnToTell(transaction, 'stop_resume_crossing', crossingId))) return;
      const crossed = await transaction.query<Crossed>(TAKE);
      const message = [
        ...crossed.map((some) => sentenceOf(some, settings.warningPercent)),
        'The Cards page of the console lists them all. Raise an allowance to keep its cards on.',
      ].join(' ');
      // A key of its own, or the quiet period after one lot would swallow the next.
      await alert(`stop-resume.allowance.${timeOrderedId()}`, message, transaction);
    });
  }
}
