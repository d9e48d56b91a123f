import {
  asOneLine,
  Deferral,
  jobName,
  type Transaction,
  timeOrderedId,
} from '../../../server/index.ts';
import { turnToTell } from '../gathered-alerts.ts';
import type { Context } from '../settings.ts';

export const FAILURE_JOB = jobName<{ failureId: string }>('stop-resume.failure-alert');

const SHOWN_CAUSES = 5;
const MAX_CAUSE_LENGTH = 200;

const BULK_GOES_ON = `
  select from stop_resume_request where state in ('QUEUED', 'RUNNING') and bulk_id in (
    select bulk_id from stop_resume_request where id in (select switch_request_id from stop_resume_failure))
  limit 1`;

// One that was retried meanwhile, or that a newer request has replaced, needs nobody.
const TAKE_CAUSES = `
  with told as (delete from stop_resume_failure returning switch_request_id as id)
  select carrier_id as "carrierId", error->>'category' as category, count(*)::integer as count,
    (array_agg(error->>'message' order by rank))[1] as message,
    (array_agg(iccid order by rank))[1] as iccid
  from stop_resume_request as request
  where id in (select id from told) and state = 'FAILED' and not exists (
    select from stop_resume_request as later
    where later.card_id = request.card_id and later.rank > request.rank
      and later.state not in ('CANCELLED', 'SUPERSEDED', 'WITHHELD'))
  group by carrier_id, error->>'category', error->>'code' order by count desc, min(rank)`;

interface Cause {
  carrierId: string;
  category: string;
  count: number;
  /** Of the first request with this cause. */
  message: string;
  iccid: string;
}

/** Tells people once of requests that failed together. */
export class FailureAlerts {
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
  }

  async note(transaction: Transaction, switchRequestId: string): Promise<void> {
    const { jobs, settings } = this.#context;
    const noted = await transaction.query<{ failureId: string }>(
      'insert into stop_resume_failure (switch_request_id) values ($1) returning id::text as "failureId"',
      [switchRequestId],
    );
    await jobs.enqueueAll(transaction, FAILURE_JOB, noted, {
      delaySeconds: settings.failureAlertSeconds,
    });
  }

  async tell(failureId: string): Promise<void> {
    const { database, settings, alert } = this.#context;
    await database.transaction(async (transaction) => {
      const turn = await turnToTell(transaction, 'stop_resume_failure', failureId);
      if (!turn) return;
      if (turn === 'LAST' && (await transaction.query(BULK_GOES_ON)).length > 0)
        throw new Deferral(settings.failureAlertSeconds, { planned: true });
      const causes = await transaction.query<Cause>(TAKE_CAUSES);
      if (causes.length === 0) return;
      // A key of its own, or the quiet period after one lot would swallow the next.
      await alert(`stop-resume.failed.${timeOrderedId()}`, this.#messageOf(causes), transaction);
    });
  }

  #messageOf(causes: Cause[]): string {
    const carriers = this.#context.deps.gateway.carriers();
    const total = (some: Cause[]): number => some.reduce((sum, { count }) => sum + count, 0);
    const parts = causes.slice(0, SHOWN_CAUSES).map((cause) => {
      const carrier = carriers.get(cause.carrierId)?.code ?? cause.carrierId;
      const card = cause.count === 1 ? `the card ${cause.iccid}` : `such as ${cause.iccid}`;
      const words = asOneLine(cause.message, MAX_CAUSE_LENGTH);
      return `${cause.count} at ${carrier} with ${cause.category} (${card}: ${words})`;
    });
    const others = total(causes.slice(SHOWN_CAUSES));
    if (others > 0) parts.push(`${others} with other causes`);
    const count = total(causes);
    return (
      `${count === 1 ? '1 switch has' : `${count} switches have`} failed for good: ${parts.join('; ')}. ` +
      'Export or retry them in the console, or with switchRequestBulkRetry.'
    );
  }
}
