import { query, z } from '../../../server/index.ts';
import { LockMode, raw, runInChunks } from '../../../server/public/database.ts';
import { type Job, type Loop, startLoop } from '../../../server/public/work.ts';
import { Card } from '../entities.ts';
import type { Context } from '../settings.ts';
import type { Usage } from './usage.ts';

const CARDS_AT_A_TIME = 200;
const MARKS_AT_A_TIME = 1000;
// The gap leaves room for requests while a whole fleet begins a new cycle.
const PACE = { pauseMs: 2000, gapMs: 10 };

const ANY_DUE =
  'select 1 from stop_resume_card where review_at <= now() order by review_at limit 1';

// It waits for locks: a reading that holds a card may have gone by the old billing day.
const MARK = `
  with page as (
    select id, iccid from stop_resume_card where carrier_id = $1::uuid and iccid > $2
    order by iccid limit ${MARKS_AT_A_TIME}
  ), marked as (
    update stop_resume_card set review_at = now() where id = any(array(
      select id from stop_resume_card
      where id = any(array(select id from page)) and cycle_starts_at is not null
      order by id for update)))
  select max(iccid) as last from page`;

const change = z.object({ carrierId: z.string() });

/** Looks at each card whose `reviewAt` has come. Instances share the work. */
export class Reviews {
  /** Makes a carrier's cards due, after its billing day or time zone has changed. */
  readonly job: Job;
  readonly #context: Context;
  readonly #usage: Usage;
  #loop: Loop | undefined;

  constructor(context: Context, usage: Usage) {
    this.#context = context;
    this.#usage = usage;
    this.job = {
      name: 'stop-resume.cycles',
      run: (data, signal) => this.#markCards(change.parse(data).carrierId, signal),
    };
    context.deps.gateway.onBillingChange((transaction, { id: carrierId }) =>
      context.jobs.enqueue(transaction, this.job.name, { carrierId }),
    );
  }

  start(): Loop {
    this.#loop = startLoop('reviewing cycles', PACE, this.#context.log, () => this.#reviewDue());
    return this.#loop;
  }

  /** Call it after a commit that made cards due, to spare them the pause. */
  wake(): void {
    this.#loop?.wake();
  }

  async #reviewDue(): Promise<void> {
    const { database } = this.#context;
    if ((await query(database.fork(), ANY_DUE)).length === 0) return;
    const count = await database.transaction(async (transaction) => {
      const cards = await transaction.em.find(
        Card,
        { reviewAt: { $lte: raw('now()') } },
        {
          lockMode: LockMode.PESSIMISTIC_PARTIAL_WRITE,
          orderBy: { reviewAt: 'asc' },
          limit: CARDS_AT_A_TIME,
        },
      );
      await this.#usage.review(transaction, cards);
      return cards.length;
    });
    if (count === CARDS_AT_A_TIME) this.wake();
  }

  async #markCards(carrierId: string, signal: AbortSignal): Promise<void> {
    const em = this.#context.database.fork();
    let after: string | null = '';
    await runInChunks(async () => {
      const [page] = await query<{ last: string | null }>(em, MARK, [carrierId, after]);
      after = page?.last ?? null;
      this.wake();
      return after !== null;
    }, signal);
    // The job runs again for the rest.
    signal.throwIfAborted();
  }
}
