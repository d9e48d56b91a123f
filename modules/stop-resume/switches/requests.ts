import {
  type EntityManager,
  jobName,
  type Topic,
  type Transaction,
} from '../../../server/index.ts';
import { raw } from '../../../server/public/database.ts';
import { currentTraceparent } from '../../../server/public/work.ts';
import { type CardAspect, type CardChanges, publishCardChanges } from '../card-changes.ts';
import { lockCard } from '../cards.ts';
import { type Card, SwitchRequest } from '../entities.ts';
import type { Cause } from '../history/cause.ts';
import type { StopReason } from '../reasons/reason.ts';
import type { Context } from '../settings.ts';
import { type CardState, LIVE_STATES, type RequestState, type SwitchOrigin } from '../states.ts';
import type { FailureAlerts } from './failure-alerts.ts';

export const SWITCH_JOB = jobName<{ id: string }>('stop-resume.switch');

/** A request at the moment that its state changed. */
export interface RequestChange
  extends Pick<SwitchRequest, 'id' | 'iccid' | 'carrierId' | 'bulkId' | 'action' | 'state'> {
  previousState: RequestState | null;
}

export type Order = Pick<SwitchRequest, 'action' | 'source' | 'actor'> & {
  origin: SwitchOrigin;
  /** The bulk sender takes them, as it does a bulk's and Ballast's own. */
  isFed?: boolean;
} & Partial<Pick<SwitchRequest, 'requestId' | 'bulkId' | 'scene'>>;

export interface NewRequest {
  id: string;
  card: Pick<Card, 'id' | 'iccid' | 'carrierId' | 'tenantId'>;
  removedReasons?: StopReason[];
  /** It is only written down, and whatever waits goes on waiting. */
  isWithheld?: boolean;
}

type TenantChange = RequestChange & Pick<SwitchRequest, 'tenantId'>;

const CHANGE = `id, iccid, carrier_id as "carrierId", bulk_id as "bulkId", action, state,
  tenant_id as "tenantId"`;

/** For a card that a request or a job names: cards are retired, never deleted. */
export async function lockKnownCard(transaction: Transaction, id: string): Promise<Card> {
  return (await lockCard(transaction, { id })) as Card;
}

export function isRepeat({ resendCount, retriedAt }: SwitchRequest): boolean {
  return resendCount > 0 || retriedAt != null;
}

export function liveRequestsOf(em: EntityManager, cardId: string): Promise<SwitchRequest[]> {
  return em.find(SwitchRequest, { cardId, state: LIVE_STATES }, { refresh: true });
}

/**
 * The request that says which state was last asked of Ballast. Cancelling one does not bring back
 * what it superseded.
 */
export function lastRequestOf(em: EntityManager, cardId: string): Promise<SwitchRequest | null> {
  return em.findOne(
    SwitchRequest,
    { cardId, state: { $nin: ['CANCELLED', 'SUPERSEDED', 'WITHHELD'] } },
    { orderBy: { rank: 'desc' } },
  );
}

/** Every change to a request, and to its card's state, each with its event. */
export class Requests {
  readonly changes: Topic<RequestChange>;
  readonly feedings: Topic<null>;
  readonly #cardChanges: CardChanges;
  readonly #failureAlerts: FailureAlerts;
  readonly #jobs: Context['jobs'];

  constructor({ events, jobs }: Context, cardChanges: CardChanges, failureAlerts: FailureAlerts) {
    this.changes = events.topic('stop-resume.request');
    this.#cardChanges = cardChanges;
    this.feedings = events.topic('stop-resume.bulk');
    this.#failureAlerts = failureAlerts;
    this.#jobs = jobs;
  }

  /** Locks a request's card, and then reads the request as it is. */
  async lock(
    transaction: Transaction,
    { id, cardId }: Pick<SwitchRequest, 'id' | 'cardId'>,
  ): Promise<{ card: Card; request: SwitchRequest }> {
    const card = await lockKnownCard(transaction, cardId);
    return {
      card,
      request: await transaction.em.findOneOrFail(SwitchRequest, id, { refresh: true }),
    };
  }

  /** Queues requests for locked cards, each in place of any that waits. */
  async queue(transaction: Transaction, requests: NewRequest[], order: Order): Promise<void> {
    if (requests.length === 0) return;
    const replaced = requests.flatMap(({ card, isWithheld }) => (isWithheld ? [] : card.id));
    await this.endWaiting(transaction, replaced, 'SUPERSEDED');
    const rows = requests.map(({ id, card, removedReasons, isWithheld }) => ({
      id,
      cardId: card.id,
      iccid: card.iccid,
      carrierId: card.carrierId,
      tenantId: card.tenantId,
      removedReasons: removedReasons?.length ? removedReasons : null,
      state: isWithheld ? 'WITHHELD' : 'QUEUED',
    }));
    const { requestId = null, bulkId = null, action, source, origin, scene = null, actor } = order;
    // These come by the thousand, so the bulk sender takes them.
    const isFed = order.isFed ?? (bulkId !== null || origin === 'BALLAST');
    const queued = await transaction.query<TenantChange>(
      `insert into stop_resume_request
         (id, card_id, iccid, carrier_id, tenant_id, removed_reasons, state,
          request_id, bulk_id, action, source, origin, scene, actor, traceparent, feed_at)
       select given.*, $2, $3::uuid, $4, $5, $6, $7, $8, $9,
         case when $10::boolean and state = 'QUEUED' then now() end
       from json_to_recordset($1::text::json) as given(id uuid, "cardId" uuid, iccid text,
         "carrierId" uuid, "tenantId" text, "removedReasons" jsonb, state text)
       returning ${CHANGE}, null as "previousState"`,
      [
        JSON.stringify(rows),
        requestId,
        bulkId,
        action,
        source,
        origin,
        scene,
        actor,
        currentTraceparent() ?? null,
        isFed,
      ],
    );
    await this.#publish(transaction, queued);
    if (isFed) await this.announce(transaction);
  }

  /** Ends the queued requests of locked cards: all of them, or only those of one bulk. Gives their ids. */
  async endWaiting(
    transaction: Transaction,
    cardIds: string[],
    state: 'SUPERSEDED' | 'CANCELLED',
    bulkId: string | null = null,
  ): Promise<string[]> {
    const ended = await transaction.query<TenantChange>(
      `update stop_resume_request set state = $2, feed_at = null, updated_at = clock_timestamp()
       where card_id = any($1::uuid[]) and state = 'QUEUED' and ($3::uuid is null or bulk_id = $3)
       returning ${CHANGE}, 'QUEUED' as "previousState"`,
      [cardIds, state, bulkId],
    );
    await this.#publish(transaction, ended);
    return ended.map(({ id }) => id);
  }

  async move(
    transaction: Transaction,
    request: SwitchRequest,
    state: RequestState,
    facts: Partial<SwitchRequest> = {},
  ): Promise<void> {
    const { id, iccid, carrierId, tenantId, bulkId, action, state: previousState } = request;
    const changes = { state, feedAt: null, leaseEndsAt: null, ...facts };
    await transaction.em.nativeUpdate(SwitchRequest, id, {
      ...changes,
      updatedAt: raw('clock_timestamp()'),
    });
    await this.#publish(transaction, [
      { id, iccid, carrierId, tenantId, bulkId, action, state, previousState },
    ]);
    if (state === 'FAILED') await this.#failureAlerts.note(transaction, id);
  }

  /** Queues failed requests of locked cards again, for the bulk sender. */
  async retry(transaction: Transaction, ids: string[]): Promise<void> {
    const queued = await transaction.query<TenantChange>(
      `update stop_resume_request
       set state = 'QUEUED', feed_at = now(), retried_at = now(), updated_at = clock_timestamp(),
         resend_count = 0, refusal_count = 0, doubt_since = null, alerted = false
       where id = any($1::uuid[]) returning ${CHANGE}, 'FAILED' as "previousState"`,
      [ids],
    );
    await this.#publish(transaction, queued);
    await this.announce(transaction);
  }

  async noteState(
    transaction: Transaction,
    card: Card,
    state: CardState,
    cause: Cause,
    also: CardAspect[] = [],
  ): Promise<void> {
    const changed: CardAspect[] = card.state === state ? also : ['STATE', ...also];
    const before = { state: card.state };
    card.state = state;
    await publishCardChanges(this.#cardChanges, transaction, [{ ...card, changed, cause, before }]);
  }

  /** A second job for one request does no harm: whichever finds it QUEUED takes it. */
  schedule(
    transaction: Transaction,
    {
      id,
      source,
      origin,
      traceparent,
    }: Pick<SwitchRequest, 'id' | 'source'> & {
      origin?: SwitchOrigin;
      traceparent?: string | null;
    },
    delaySeconds = 0,
  ): Promise<void> {
    const priority = source === 'AUTOMATIC' || origin === 'CUSTOMER' ? 0 : 1;
    // One that has waited is scheduled by the end of another request's switch.
    const causes = traceparent ? [traceparent] : undefined;
    return this.#jobs.enqueue(transaction, SWITCH_JOB, { id }, { delaySeconds, priority, causes });
  }

  /** Leaves a queued request to the bulk sender, which keeps to the limit and waits without cost. */
  async feed(transaction: Transaction, id: string, delaySeconds: number | 'FIRST'): Promise<void> {
    await transaction.query(
      `update stop_resume_request set feed_at = coalesce(now() + make_interval(secs => $2), to_timestamp(0))
       where id = $1 and state = 'QUEUED' and feed_at is null`,
      [id, delaySeconds === 'FIRST' ? null : delaySeconds],
    );
    await this.announce(transaction);
  }

  /** Wakes the bulk senders of all instances after the commit, as this one may run none. */
  announce(transaction: Transaction): Promise<void> {
    return this.feedings.publish(transaction, [{ tenantId: null, data: null }]);
  }

  /** Whatever ends a switch, or a doubt, calls this under the card's lock. So no waiter polls. */
  async wakeSuccessor(transaction: Transaction, cardId: string): Promise<void> {
    const next = await transaction.em.findOne(
      SwitchRequest,
      { cardId, state: 'QUEUED' },
      { refresh: true },
    );
    if (next) await this.schedule(transaction, next);
  }

  #publish(transaction: Transaction, changes: TenantChange[]): Promise<void> {
    return this.changes.publish(
      transaction,
      changes.map(({ tenantId = null, ...data }) => ({ tenantId, data })),
    );
  }
}
