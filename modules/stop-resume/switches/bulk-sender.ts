import { Deferral, OutsideCallsPaused, query } from '../../../server/index.ts';
import { isTransientError } from '../../../server/public/database.ts';
import { type Stoppable, WorkerPool } from '../../../server/public/work.ts';
import { RateLimitedError } from '../../gateway/index.ts';
import type { Context } from '../settings.ts';
import { OPERATION } from '../states.ts';
import { holdOn } from './holds.ts';
import type { Requests } from './requests.ts';
import type { Sender } from './sender.ts';

const BUSY_PAUSE_MS = 1000;
// Only a safety net: a new bulk is announced.
const IDLE_PAUSE_MS = 5000;
const GAP_MS = 50;
// Fewer than may wait for one carrier's permits, which leaves room for single requests.
const IN_FLIGHT_FOR_EACH_CARRIER = 12;
// One that is still queued by then, because its bulk sender died or it was limited, is taken up again.
const TAKEN_SECONDS = 5;

const CARRIERS_WITH_WORK = `
  with recursive fed(id) as (
    (select carrier_id from stop_resume_request where feed_at is not null order by carrier_id limit 1)
    union all select (
      select carrier_id from stop_resume_request
      where feed_at is not null and carrier_id > fed.id order by carrier_id limit 1
    ) from fed where id is not null
  )
  select id from fed where id is not null`;

const TAKE = `
  update stop_resume_request set feed_at = now() + interval '${TAKEN_SECONDS} seconds'
  where id = any(array(
    select id from stop_resume_request where carrier_id = $1 and feed_at <= now() and action = any($3::text[])
    order by feed_at limit $2 for no key update skip locked))
  returning id, traceparent`;

interface Taken {
  id: string;
  traceparent: string | null;
}

/**
 * Sends the requests of bulks, and others that were held or go again, as fast as each carrier's limit
 * allows. As jobs, ten thousand of them would all be deferred every few seconds.
 */
export class BulkSender {
  readonly #context: Context;
  readonly #requests: Requests;
  readonly #sender: Sender;
  #pool: WorkerPool<Taken> | undefined;
  #hasWork = true;

  constructor(context: Context, requests: Requests, sender: Sender) {
    this.#context = context;
    this.#requests = requests;
    this.#sender = sender;
    requests.feedings.watch(() => this.#pool?.wake());
  }

  start(): Stoppable {
    this.#pool = new WorkerPool<Taken>(this.#context, {
      name: 'sending bulk switches',
      concurrency: IN_FLIGHT_FOR_EACH_CARRIER,
      pollMs: () => (this.#hasWork ? BUSY_PAUSE_MS : IDLE_PAUSE_MS),
      gapMs: GAP_MS,
      dueKeys: () => this.#carriersWithWork(),
      take: (limit, carrierId) => this.#take(limit, carrierId),
      run: ({ id, traceparent: cause }) => {
        const attributes = { 'ballast.switch.id': id };
        return this.#context.tracer.run('send bulk switch', { cause, attributes }, () =>
          this.#send(id),
        );
      },
      onError: (err, { id }) => {
        const waits = err instanceof RateLimitedError || err instanceof OutsideCallsPaused;
        if (!waits && !isTransientError(err))
          this.#context.log.error({ err, id }, 'a switch failed');
      },
    });
    return this.#pool;
  }

  async #carriersWithWork(): Promise<string[]> {
    const carriers = await query<{ id: string }>(this.#context.database.fork(), CARRIERS_WITH_WORK);
    this.#hasWork = carriers.length > 0;
    return carriers.map(({ id }) => id);
  }

  async #take(limit: number, carrierId: string): Promise<Taken[]> {
    const { database, deps } = this.#context;
    if (!(await deps.gateway.findCarrier(carrierId))?.enabled) return [];
    const actions = (['STOP', 'RESUME'] as const).filter(
      (action) => !holdOn(deps.gateway, carrierId, OPERATION[action]),
    );
    if (actions.length === 0) return [];
    return query<Taken>(database.fork(), TAKE, [carrierId, limit, actions]);
  }

  async #send(id: string): Promise<void> {
    try {
      await this.#sender.send(id);
    } catch (error) {
      if (!(error instanceof Deferral)) throw error;
      // It has a long wait of its own, which is what jobs are good at.
      await this.#context.database.transaction(async (transaction) => {
        await transaction.query('update stop_resume_request set feed_at = null where id = $1', [
          id,
        ]);
        await this.#requests.schedule(transaction, { id, source: 'AUTOMATIC' }, error.deferSeconds);
      });
    }
  }
}
