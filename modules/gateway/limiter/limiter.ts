import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Logger } from '../../../server/index.ts';
import { type Loop, startLoop } from '../../../server/public/work.ts';
import { ExcessJudge, fullClaims, overLimitOf } from './excess.ts';
import {
  type Granted,
  Lane,
  laneKeyOf,
  type Refused,
  type Slot,
  type Ticket,
  type Waiter,
} from './lane.ts';
import {
  type Ask,
  type Decision,
  MAX_RETRY_MS,
  PRIORITY,
  type Round,
  type WindowStore,
} from './store.ts';

const STORE_TIMEOUT_MS = 1000;
const OUTAGE_RETRY_MS = 250;
// Lets the waiters whose time runs out together share a round.
const DEADLINE_SLACK_MS = 5;
// Longer than a waiter goes without asking.
const SATURATED_MS = 2 * MAX_RETRY_MS;

function emptyRound(): Round {
  return { returns: [], blocks: [], asks: [] };
}

function hasGone(ticket: Ticket): boolean {
  return ticket.signal?.aborted === true || ticket.isVoid();
}

/** What holds without the store: enforced windows refuse, and all else goes on. */
function withoutStore(lane: Lane, { count }: Ask): Decision {
  return { granted: lane.isEnforced ? 0 : count, withinLimits: 0, retryAfterMs: OUTAGE_RETRY_MS };
}

/** Queues an instance's requests for permits, and has the store decide them a round at a time. */
export class Limiter {
  readonly #store: WindowStore;
  readonly #log: Logger;
  readonly #lanes = new Map<string, Lane>();
  /** When each carrier's window was last served, so that carriers share a global one by turns. */
  readonly #servedAt = new Map<string, number>();
  /** Until when each carrier's window counts as saturated, as it has had no room for somebody. */
  readonly #saturatedUntil = new Map<string, number>();
  readonly #excess = new ExcessJudge();
  #next: Round = emptyRound();
  #nextEnded = Promise.withResolvers<void>();
  #loop: Loop | undefined;
  #serial = 0;
  #letsWait = true;
  isStoreReachable = true;

  constructor(store: WindowStore, log: Logger) {
    this.#store = store;
    this.#log = log;
  }

  get waiting(): number {
    return this.#lanes.values().reduce((sum, { waiters }) => sum + waiters.length, 0);
  }

  async start(): Promise<void> {
    await this.#store.open();
    this.#loop = startLoop('deciding permits', Infinity, this.#log, () => this.#round());
  }

  /** For an instance that is stopping: from now on nobody waits. */
  endWaiting(): void {
    this.#letsWait = false;
    for (const lane of this.#lanes.values()) this.#makeDue(lane);
  }

  async stop(): Promise<void> {
    await this.#loop?.stop();
  }

  /** One whose signal has aborted, or that is void, is refused, and takes nothing. */
  take(ticket: Ticket): Promise<Granted | Refused> {
    return new Promise((settle) => {
      this.#enqueue({ ticket, serial: this.#serial++, hasWaited: false, settle });
    });
  }

  giveBack(slots: Slot[]): void {
    for (const { claim, expiresAt } of slots) {
      this.#next.returns.push({
        key: claim.key,
        expiresAt,
        high: claim.priority === PRIORITY.HIGH,
      });
    }
    if (slots.length > 0) this.#loop?.wake();
  }

  /** Makes slots expire `holdMs` from now, with no moment in between at which they are free. */
  reschedule(slots: Slot[], holdMs: number): void {
    if (slots.length === 0) return;
    this.giveBack(slots);
    const claims = slots.map(({ claim }) => ({ ...claim, holdMs }));
    this.#next.asks.push({
      lane: '',
      claims,
      count: 1,
      waitingUpTo: 0,
      paced: false,
      exempt: true,
    });
  }

  /** Resolves once the store has been told, or could not be. */
  block(key: string, ms: number): Promise<void> {
    this.#next.blocks.push({ key, ms });
    this.#loop?.wake();
    return this.#nextEnded.promise;
  }

  #enqueue(waiter: Waiter): void {
    const { standing } = waiter.ticket;
    const claims = waiter.ticket.claims();
    const key = laneKeyOf(claims, standing);
    const lane = this.#lanes.get(key) ?? new Lane(key, claims, standing);
    this.#lanes.set(key, lane);
    // One that a change of configuration moves here keeps its place among those who came later.
    const place = lane.waiters.findLastIndex(({ serial }) => serial < waiter.serial) + 1;
    if (place === lane.waiters.length) lane.waiters.push(waiter);
    else lane.waiters.splice(place, 0, waiter);
    this.#makeDue(lane);
  }

  #makeDue(lane: Lane): void {
    lane.dueAt = 0;
    this.#loop?.wake();
  }

  /** Sends away those who have gone, and moves the rest if the configuration has changed. */
  #tidy(lane: Lane): void {
    lane.waiters = lane.waiters.filter((waiter) => {
      const { ticket } = waiter;
      if (hasGone(ticket)) {
        waiter.settle({ granted: false, claims: lane.claims, retryAfterMs: MAX_RETRY_MS });
        return false;
      }
      // Operations share a lane, and only some of them may have changed their group.
      if (laneKeyOf(ticket.claims(), lane.standing) === lane.key) return true;
      this.#enqueue(waiter);
      return false;
    });
  }

  /** So that one who leaves stops counting at once. A signal may outlive many waits. */
  #watch(waiter: Waiter): void {
    const { ticket, settle } = waiter;
    const { signal } = ticket;
    if (!signal) return;
    const leave = (): void => {
      for (const lane of this.#lanes.values()) {
        if (lane.waiters.includes(waiter)) this.#makeDue(lane);
      }
    };
    signal.addEventListener('abort', leave);
    waiter.settle = (verdict) => {
      signal.removeEventListener('abort', leave);
      settle(verdict);
    };
  }

  /** The lanes that are due, and those that they compete with, in the order of their service. */
  #lanesToAsk(now: number): Lane[] {
    const keysOf = (lane: Lane): string[] => lane.claims.map(({ key }) => key);
    const all = [...this.#lanes.values()];
    const due = new Set(all.filter(({ dueAt }) => dueAt <= now).flatMap(keysOf));
    const lanes = all.filter((lane) => keysOf(lane).some((key) => due.has(key)));
    for (const lane of lanes) this.#tidy(lane);
    const servedAt = ({ window }: Lane): number => this.#servedAt.get(window) ?? 0;
    const serialOf = ({ waiters }: Lane): number => waiters[0]?.serial ?? -1;
    return lanes.sort(
      (a, b) => b.rank - a.rank || servedAt(a) - servedAt(b) || serialOf(a) - serialOf(b),
    );
  }

  async #round(): Promise<void> {
    // Requests that arrived together share the round.
    await nextTurn();
    const askedAt = performance.now();
    const lanes = this.#lanesToAsk(askedAt);
    const asks = lanes.map((lane) =>
      lane.ask(askedAt, askedAt < (this.#saturatedUntil.get(lane.window) ?? 0)),
    );
    for (const lane of lanes) lane.dueAt = Infinity;
    const [round, ended] = [this.#next, this.#nextEnded];
    [this.#next, this.#nextEnded] = [emptyRound(), Promise.withResolvers()];
    const first = round.asks.length;
    round.asks.push(...asks);
    const isEmpty = round.asks.length + round.returns.length + round.blocks.length === 0;
    const answer = isEmpty ? undefined : await this.#decide(round);
    ended.resolve();
    for (const [index, lane] of lanes.entries()) {
      const ask = asks[index] as Ask;
      const decision = answer?.decisions[first + index] ?? withoutStore(lane, ask);
      this.#serve(lane, ask, decision, { askedAt, storeNow: answer?.now });
    }
    for (const { dueAt } of this.#lanes.values()) this.#loop?.wake(dueAt - performance.now());
  }

  async #decide(round: Round): Promise<Awaited<ReturnType<WindowStore['decide']>> | undefined> {
    const silence = Promise.withResolvers<never>();
    const timer = setTimeout(
      // After a pause of this process the answer may be waiting in the socket.
      () => setImmediate(silence.reject, new Error('no answer')),
      STORE_TIMEOUT_MS,
    );
    try {
      const answer = await Promise.race([this.#store.decide(round), silence.promise]);
      this.isStoreReachable = true;
      return answer;
    } catch (error) {
      if (this.isStoreReachable) this.#log.error({ err: error }, "the limiter's store failed");
      this.isStoreReachable = false;
      return undefined;
    } finally {
      clearTimeout(timer);
    }
  }

  #serve(
    lane: Lane,
    ask: Ask,
    decision: Decision,
    { askedAt, storeNow }: { askedAt: number; storeNow: number | undefined },
  ): void {
    const { granted, withinLimits, retryAfterMs } = decision;
    const { claims } = lane;
    const now = performance.now();
    const allSlots =
      storeNow === undefined
        ? []
        : ask.claims.map((claim) => ({ claim, expiresAt: storeNow + claim.holdMs }));
    const enforcedSlots = allSlots.filter(({ claim }) => claim.enforced);
    const overLimit =
      granted < ask.count ? overLimitOf(claims, fullClaims(claims, decision, true)) : undefined;
    const asked = lane.waiters.splice(0, ask.count);
    const staying = asked.filter((waiter, index) => {
      const isGone = hasGone(waiter.ticket);
      const wouldLimit = !ask.exempt && index >= withinLimits;
      const slots = wouldLimit ? enforcedSlots : allSlots;
      if (index < granted && !isGone) {
        const excess = wouldLimit
          ? this.#excess.judge(claims, decision, waiter.ticket.deadline, now)
          : undefined;
        waiter.settle({ granted: true, claims, excess, slots, askedAt });
        return false;
      }
      if (index < granted) this.giveBack(slots);
      if (isGone || waiter.ticket.deadline <= now || !this.#letsWait) {
        waiter.settle({
          granted: false,
          claims,
          retryAfterMs: Math.max(retryAfterMs, 1),
          overLimit,
        });
        return false;
      }
      if (!waiter.hasWaited) this.#watch(waiter);
      waiter.hasWaited = true;
      return true;
    });
    lane.waiters = [...staying, ...lane.waiters];
    lane.isMarked = storeNow !== undefined && granted < ask.waitingUpTo;
    if (granted > 0) this.#servedAt.set(lane.window, this.#serial++);
    if (granted < ask.count) this.#saturatedUntil.set(lane.window, now + SATURATED_MS);

    if (staying.length > 0) {
      const deadline = staying.reduce(
        (soonest, { ticket }) => Math.min(soonest, ticket.deadline),
        Infinity,
      );
      // The jitter keeps one instance from always asking just ahead of another.
      const retryAt = now + Math.min(retryAfterMs, MAX_RETRY_MS) + Math.random() * 2;
      lane.dueAt = Math.min(lane.dueAt, retryAt, deadline + DEADLINE_SLACK_MS);
    } else if (lane.isMarked) {
      lane.dueAt = 0;
    } else if (lane.waiters.length === 0) {
      this.#lanes.delete(lane.key);
    }
  }
}
