import { Fault, UserError } from '../../../server/index.ts';
import { isDatabaseTrouble } from '../../../server/public/database.ts';
import { WorkerPool, WriteBuffer } from '../../../server/public/work.ts';
import { RateLimitedError } from '../../gateway/index.ts';
import type { Context } from '../settings.ts';
import { type AskedCard, ask, type CheckResult, clockFrom } from './ask.ts';
import { type CarrierCheck, CHECKS } from './checks.ts';
import { Pacer } from './pacer.ts';
import type { QuotaSharing } from './quota-sharing.ts';
import { lockFreeCards, type Outlets, saveResults } from './results.ts';
import { type Fleet, oldestCards, readFleet } from './sql.ts';

const TICK_MS = 500;
const GAP_MS = 50;
// The pace keeps the interval. This only holds while the count of cards is out of date.
const LEAST_AGE_SHARE = 0.9;
// Enough waiters to use every free slot, and so few that what was read of their cards is fresh.
const WAITING_SHARE_OF_LIMIT = 0.5;
const LEAST_RECOUNT_MS = 1000;
const RECOUNT_MS_PER_CARD = 0.1;
const STOP_GRACE_MS = 1000;
// A window that is only full has room sooner. A longer wait is one that the carrier asked for.
const LONGEST_LIMIT_WAIT_MS = 2000;

interface DueCard {
  card: AskedCard;
  now: () => Date;
}

/**
 * Polls for one check of one carrier. A card is not marked until its result is written, so it keeps
 * its place if its call is limited or this instance dies.
 */
export class Poller {
  readonly #context: Context;
  readonly #outlets: Outlets;
  readonly #carrierCheck: CarrierCheck;
  readonly #intervalSeconds: () => number | undefined;
  readonly #sharing: QuotaSharing;
  readonly #pacer = new Pacer();
  /** A card is in `#calls`, and then in `#results`. */
  readonly #calls: WorkerPool<DueCard>;
  readonly #results: WriteBuffer<CheckResult>;
  readonly #awaitingPermit = new Set<string>();
  #fleet: Fleet = { cardCount: 0, idleSeconds: 0 };
  #recountAt = 0;
  #pausedUntil = 0;

  /** It sends nothing while `intervalSeconds` gives none. */
  constructor(
    context: Context,
    outlets: Outlets,
    sharing: QuotaSharing,
    carrierCheck: CarrierCheck,
    intervalSeconds: () => number | undefined,
  ) {
    this.#context = context;
    this.#outlets = outlets;
    this.#sharing = sharing;
    this.#carrierCheck = carrierCheck;
    this.#intervalSeconds = intervalSeconds;
    this.#results = new WriteBuffer<CheckResult>(context, {
      name: 'writing the results of polling',
      gapMs: GAP_MS,
      keyOf: ({ card }) => card.id,
      write: (results, keep) => this.#write(results, keep),
    }).start();
    this.#calls = new WorkerPool<DueCard>(context, {
      name: 'polling cards',
      concurrency: () => context.settings.pollsInFlight - this.#results.keys.length,
      pollMs: TICK_MS,
      gapMs: GAP_MS,
      take: (limit) => this.#takeDue(limit),
      run: (due, signal) => this.#poll(due, signal),
      onError: (error) => {
        // It was limited or called off, or its carrier has just been switched off.
        const isExpected = error instanceof UserError || error instanceof Fault;
        if (!isExpected && !isDatabaseTrouble(error))
          context.log.error({ err: error }, 'polling a card failed');
        this.#pacer.giveBack();
        if (error instanceof RateLimitedError) this.#pauseIfHeld(error);
      },
    });
  }

  /** An answer that takes longer than the grace is dropped, and its card is polled again. */
  async stop(): Promise<void> {
    await this.#calls.stop(STOP_GRACE_MS);
    await this.#results.stop();
  }

  async #write(results: CheckResult[], keep: (result: CheckResult) => void): Promise<void> {
    const written = await this.#context.database.transaction(async (transaction) => {
      const cards = await lockFreeCards(
        transaction,
        results.map(({ card }) => card.id),
      );
      await saveResults(transaction, this.#outlets, cards, results, { kind: 'POLL' });
      return new Set(cards.map(({ id }) => id));
    });
    for (const result of results) if (!written.has(result.card.id)) keep(result);
    this.#calls.wake();
  }

  async #takeDue(limit: number): Promise<DueCard[]> {
    const intervalSeconds = this.#intervalSeconds();
    if (intervalSeconds === undefined || this.#isHeld()) return [];
    const { cardCount, idleSeconds } = await this.#currentFleet();
    const need = { ...this.#carrierCheck, perSecond: cardCount / intervalSeconds };
    const perSecond = await this.#sharing.paceOf(need);
    this.#pacer.advance(performance.now(), perSecond, idleSeconds);
    const count = Math.min(this.#pacer.due, limit, this.#roomToWait());
    const cards =
      count > 0
        ? await oldestCards(this.#context.database.fork(), this.#carrierCheck, {
            count,
            leastAgeSeconds: intervalSeconds * LEAST_AGE_SHARE,
            except: [...this.#calls.running.map(({ card }) => card.id), ...this.#results.keys],
          })
        : [];
    for (const _ of cards) this.#pacer.take();
    this.#calls.wake(this.#pacer.nextInMs);
    return cards.map(({ readAt, ...card }) => ({ card, now: clockFrom(new Date(readAt)) }));
  }

  /** A hold on the sign-in or the look-up shows only in a refusal, and would refuse the next card too. */
  #pauseIfHeld({ reason, retryAfterMs, deferSeconds }: RateLimitedError): void {
    if (reason !== 'LIMIT' || retryAfterMs > LONGEST_LIMIT_WAIT_MS)
      this.#pausedUntil = performance.now() + deferSeconds * 1000;
  }

  #isHeld(): boolean {
    if (performance.now() < this.#pausedUntil) return true;
    const { carrierId, check } = this.#carrierCheck;
    const call = { carrierId, operation: CHECKS[check].operation, background: true, canWait: true };
    return this.#context.deps.gateway.holdOf(call) !== undefined;
  }

  /** The more cards there are, the more a count costs, and the less a few new ones matter. */
  async #currentFleet(): Promise<Fleet> {
    if (performance.now() >= this.#recountAt) {
      this.#fleet = await readFleet(this.#context.database.fork(), this.#carrierCheck);
      const pauseMs = Math.max(LEAST_RECOUNT_MS, this.#fleet.cardCount * RECOUNT_MS_PER_CARD);
      this.#recountAt = performance.now() + pauseMs;
    }
    return this.#fleet;
  }

  #roomToWait(): number {
    const { deps } = this.#context;
    const { carrierId, check } = this.#carrierCheck;
    const windows = deps.gateway.capacityOf(carrierId, CHECKS[check].operation);
    const perSecond = Math.min(...windows.map((window) => window.perSecond));
    return Math.ceil(perSecond * WAITING_SHARE_OF_LIMIT) - this.#awaitingPermit.size;
  }

  async #poll({ card, now }: DueCard, signal: AbortSignal): Promise<void> {
    const { settings } = this.#context;
    this.#awaitingPermit.add(card.id);
    try {
      const result = await ask(this.#context, card, this.#carrierCheck.check, {
        background: true,
        alwaysEnforced: true,
        canWait: true,
        maxWaitMs: settings.pollWaitSeconds * 1000,
        // One of its own, as the limiter leaves a listener on the signal of every waiter.
        signal: AbortSignal.any([signal]),
        now,
        onPermit: () => {
          this.#awaitingPermit.delete(card.id);
          if (this.#intervalSeconds() === undefined)
            throw new Fault('UNAVAILABLE', 'This instance no longer polls for this check.');
          this.#calls.wake();
        },
      });
      // That says nothing of the card, which keeps its place.
      if ('problem' in result && result.problem.category === 'QUOTA_EXHAUSTED') return;
      this.#results.add(result);
      this.#results.flushSoon();
    } finally {
      this.#awaitingPermit.delete(card.id);
    }
  }
}
