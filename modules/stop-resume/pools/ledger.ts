import { isDeepStrictEqual } from 'node:util';
import { jobName, type Transaction } from '../../../server/index.ts';
import type { Job } from '../../../server/public/work.ts';
import type { AllowanceAlerts } from '../allowances/alerts.ts';
import type { Context } from '../settings.ts';
import type { Pool } from './entity.ts';
import { judge, type PoolShare, withShare } from './tally.ts';

interface Review {
  poolId: string;
  /** The ICCID that the job before has got to. */
  after: string;
}

const REVIEW_JOB = jobName<Review>('stop-resume.pool-review');
const REVIEW_CHUNK = 1000;
const RETRY_LIMIT = 1000;

const MARK_CHUNK = `
  with chunk as (
    select id, iccid from stop_resume_card where pool_id = $1 and iccid > $2 order by iccid limit $3),
  marked as (
    update stop_resume_card set review_at = least(review_at, now()) where id in (
      select id from stop_resume_card where id in (select id from chunk) order by id for no key update))
  select count(*)::integer as count, max(iccid) as last from chunk`;

export type LockedPool = Pick<Pool, 'id' | 'name' | 'allowanceBytes' | 'totals'>;

export interface ShareChange {
  before: PoolShare | null;
  after: PoolShare | null;
}

/**
 * Keeps the pools' totals. When a pool's verdict changes, its cards are only marked for review, and
 * each then follows the pool as it stands. So a stop and a lift that cross need no order.
 */
export class PoolLedger {
  readonly job: Job<Review>;
  readonly #context: Context;
  readonly #alerts: AllowanceAlerts;

  constructor(context: Context, alerts: AllowanceAlerts, onDue: () => void) {
    this.#context = context;
    this.#alerts = alerts;
    this.job = {
      name: REVIEW_JOB,
      retryLimit: RETRY_LIMIT,
      run: (data) => this.#mark(data).then(onDue),
    };
  }

  /** Takes the shares of locked cards, and gives their pools as they then stand, locked. */
  async post(
    transaction: Transaction,
    changes: ShareChange[],
    now: Date,
  ): Promise<Map<string, LockedPool>> {
    const ids = changes.flatMap(({ before, after }) => [before?.poolId ?? [], after?.poolId ?? []]);
    return this.#settle(transaction, ids.flat(), changes, now);
  }

  /** For a pool whose allowance has changed. */
  async rejudge(transaction: Transaction, poolId: string, now: Date): Promise<void> {
    await this.#settle(transaction, [poolId], [], now);
  }

  /** Has all its cards reviewed, a chunk at a time, once the transaction commits. */
  review(transaction: Transaction, poolId: string, after = ''): Promise<void> {
    return this.#context.jobs.enqueue(transaction, REVIEW_JOB, { poolId, after });
  }

  async #settle(
    transaction: Transaction,
    ids: string[],
    changes: ShareChange[],
    now: Date,
  ): Promise<Map<string, LockedPool>> {
    if (ids.length === 0) return new Map();
    const stored = await transaction.query<LockedPool>(
      `select id, name, allowance_bytes as "allowanceBytes", totals from stop_resume_pool
       where id = any($1::uuid[]) order by id for no key update`,
      [[...new Set(ids)]],
    );
    const pools = new Map(stored.map((pool) => [pool.id, { ...pool }]));
    const add = (share: PoolShare | null, sign: 1 | -1): void => {
      // A pool may be deleted as soon as its last card has left.
      const pool = share && pools.get(share.poolId);
      if (pool) pool.totals = withShare(pool.totals, share, sign);
    };
    for (const { before, after } of changes) {
      if (isDeepStrictEqual(before, after)) continue;
      add(before, -1);
      add(after, 1);
    }

    const crossed = { WARNING: [] as string[], USED_UP: [] as string[] };
    for (const { id, totals: earlier } of stored) {
      const pool = pools.get(id) as LockedPool;
      const { totals, needsReview, news } = judge(pool, this.#context.settings.warningPercent, now);
      pool.totals = totals;
      if (isDeepStrictEqual(totals, earlier)) continue;
      await transaction.query(
        'update stop_resume_pool set totals = $2::text::jsonb where id = $1',
        [id, JSON.stringify(totals)],
      );
      if (needsReview) await this.review(transaction, id);
      if (news) crossed[news].push(pool.name);
    }
    await this.#alerts.note(transaction, 'POOL_WARNING', crossed.WARNING);
    await this.#alerts.note(transaction, 'POOL_USED_UP', crossed.USED_UP);
    return pools;
  }

  async #mark({ poolId, after }: Review): Promise<void> {
    await this.#context.database.transaction(async (transaction) => {
      const [chunk] = await transaction.query<{ count: number; last: string }>(MARK_CHUNK, [
        poolId,
        after,
        REVIEW_CHUNK,
      ]);
      if (chunk?.count === REVIEW_CHUNK) await this.review(transaction, poolId, chunk.last);
    });
  }
}
