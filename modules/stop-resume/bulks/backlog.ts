import { Deferral, jobName, type Transaction } from '../../../server/index.ts';
import { runInChunks } from '../../../server/public/database.ts';
import { BulkSwitch, type SkippedCard } from '../entities.ts';
import type { StopReasons } from '../reasons/reasons.ts';
import type { Context } from '../settings.ts';
import { calledOffCards } from '../switches/last-wish.ts';
import { applyBulk, lockCards } from './application.ts';
import { CHUNK_SIZE, type Matching } from './selection.ts';

export const BACKLOG_JOB = jobName<{ id: string }>('stop-resume.bulk-backlog');
// Then the job makes way for those of other bulks.
const CHUNKS_IN_A_RUN = 20;
const PAUSE_SECONDS = 0.1;

type Owing = Pick<BulkSwitch, 'id' | 'cancelledBy' | 'isCancelledByCustomer'>;

interface Share {
  bulkId: string;
  cardIds: string[];
}

const TAKE_TARGETS = `
  with taken as (delete from stop_resume_bulk_target where card_id = any($1::uuid[]) returning *)
  select bulk_id as "bulkId", json_agg(card_id) as "cardIds"
  from taken join stop_resume_bulk_backlog using (bulk_id) group by bulk_id, rank order by rank`;

// One that runs or is in doubt too: its end must see the cancellation before it could queue it again.
const NEXT_LIVE = `
  select card_id as id, request.rank::text from stop_resume_request as request
  where bulk_id = $1 and request.rank > $2::bigint and state in ('QUEUED', 'RUNNING', 'UNCONFIRMED')
  order by request.rank limit ${CHUNK_SIZE}`;

/**
 * A bulk with too many cards for one transaction only notes them at its acceptance, and a job reaches
 * them chunk by chunk. Whatever switches a card or changes its reasons calls `catchUp` first, so the
 * card ends as if the bulk had reached it at once. A cancellation works in the same way.
 */
export class Backlog {
  readonly #context: Context;
  readonly #reasons: StopReasons;

  constructor(context: Context, reasons: StopReasons) {
    this.#context = context;
    this.#reasons = reasons;
  }

  /** Notes the cards that match now, locking none, and gives their number. Commit soon after. */
  async open(transaction: Transaction, id: string, { sql, parameters }: Matching): Promise<number> {
    await transaction.query(`set local statement_timeout = '10min'`);
    const [{ count } = { count: 0 }] = await transaction.em.execute<{ count: number }[]>(
      `with noted as (
         insert into stop_resume_bulk_target (bulk_id, card_id, chunk)
         select ?, id, (row_number() over (order by id) - 1) / ${CHUNK_SIZE} + 1 from (${sql}) as matching
         returning 1)
       select count(*)::integer as count from noted`,
      [id, ...parameters],
    );
    // The table was empty a moment ago, and without statistics each chunk would scan it all.
    await transaction.query('analyze (skip_locked) stop_resume_bulk_target');
    // Held until the commit, so that ranks are in the order of acceptance.
    await transaction.query(`select pg_advisory_xact_lock(hashtext('stop_resume_backlog'), 0)`);
    await this.#add(transaction, id, Math.ceil(count / CHUNK_SIZE));
    return count;
  }

  /** Call it while the bulk is locked, or new. One that is in the backlog has its job already. */
  async #add(transaction: Transaction, id: string, chunkCount = 0): Promise<void> {
    const added = await transaction.query(
      `insert into stop_resume_bulk_backlog (bulk_id, chunks_left) values ($1, $2)
       on conflict (bulk_id) do nothing returning 1`,
      [id, chunkCount],
    );
    if (added.length > 0) await this.#context.jobs.enqueue(transaction, BACKLOG_JOB, { id });
  }

  /** Has the job go through all the requests of a locked bulk that has just been cancelled. */
  async cancel(transaction: Transaction, id: string): Promise<void> {
    await this.#add(transaction, id);
    await transaction.query(
      'update stop_resume_bulk_backlog set cancelled_up_to = 0 where bulk_id = $1',
      [id],
    );
  }

  /** Does to locked cards what bulks still owe them. False if no bulk owes any card anything. */
  async catchUp(transaction: Transaction, cardIds: string[]): Promise<boolean> {
    const backlog = await transaction.query<Owing>(
      `select id, cancelled_by as "cancelledBy", is_cancelled_by_customer as "isCancelledByCustomer"
       from stop_resume_bulk where id = any(array(select bulk_id from stop_resume_bulk_backlog))`,
    );
    if (backlog.length === 0) return false;
    for (const bulk of backlog) await this.cancelWaiting(transaction, bulk, cardIds);
    for (const share of await transaction.query<Share>(TAKE_TARGETS, [cardIds]))
      await this.#reach(transaction, share);
    return true;
  }

  /** Cancels what a cancelled bulk has queued for locked cards, and gives the number of requests. */
  async cancelWaiting(transaction: Transaction, bulk: Owing, cardIds: string[]): Promise<number> {
    const { id, cancelledBy: actor, isCancelledByCustomer } = bulk;
    if (actor == null) return 0;
    const reached = isCancelledByCustomer
      ? await calledOffCards(transaction, id, cardIds)
      : cardIds;
    return this.#reasons.cancelWaiting(transaction, { actor }, reached, id);
  }

  /** The job. It defers while there is more to do. */
  async work(id: string, signal: AbortSignal): Promise<void> {
    let [isDone, chunkCount] = [false, 0];
    await runInChunks(async () => {
      isDone = await this.#context.database.transaction((transaction) =>
        this.#step(transaction, id),
      );
      return !isDone && ++chunkCount < CHUNKS_IN_A_RUN;
    }, signal);
    if (!isDone) throw new Deferral(PAUSE_SECONDS, { planned: true });
  }

  /** True once nothing is left. Requests are cancelled last, as until then more may be made. */
  async #step(transaction: Transaction, id: string): Promise<boolean> {
    const [bulk] = await transaction.query<{ isCancelled: boolean }>(
      'select cancelled_at is not null as "isCancelled" from stop_resume_bulk where id = $1 for no key update',
      [id],
    );
    const [left] = await transaction.query<{ chunk: number; rank: string }>(
      'select chunks_left as chunk, cancelled_up_to::text as rank from stop_resume_bulk_backlog where bulk_id = $1',
      [id],
    );
    if (!left) return true;
    let cards: { id: string; rank?: string }[] = [];
    if (left.chunk > 0) {
      cards = await transaction.query(
        'select card_id as id from stop_resume_bulk_target where bulk_id = $1 and chunk = $2',
        [id, left.chunk],
      );
    } else {
      if (bulk?.isCancelled) cards = await transaction.query(NEXT_LIVE, [id, left.rank]);
      if (cards.length === 0) {
        await transaction.query('delete from stop_resume_bulk_backlog where bulk_id = $1', [id]);
        return true;
      }
    }
    const cardIds = cards.map((card) => card.id);
    await lockCards(transaction, cardIds);
    await this.catchUp(transaction, cardIds);
    await transaction.query(
      'update stop_resume_bulk_backlog set chunks_left = $2, cancelled_up_to = $3::bigint where bulk_id = $1',
      [id, Math.max(left.chunk - 1, 0), cards.at(-1)?.rank ?? left.rank],
    );
    return false;
  }

  async #reach(transaction: Transaction, { bulkId, cardIds }: Share): Promise<void> {
    const bulk = await transaction.em.findOneOrFail(BulkSwitch, bulkId, { refresh: true });
    const parts = { gateway: this.#context.deps.gateway, reasons: this.#reasons };
    const skipped = bulk.cancelledAt
      ? await transaction.query<SkippedCard>(
          `select iccid, 'CANCELLED' as reason from stop_resume_card where id = any($1::uuid[])`,
          [cardIds],
        )
      : await applyBulk(parts, transaction, bulk, cardIds);
    await transaction.query(
      `insert into stop_resume_bulk_skip (bulk_id, iccid, reason)
       select $1, iccid, reason from json_to_recordset($2::text::json) as skipped(iccid text, reason text)`,
      [bulkId, JSON.stringify(skipped)],
    );
  }
}
