import { setTimeout as sleep } from 'node:timers/promises';
import { ConflictError, NotAppliedFault, parse, wholeNumber, z } from '../../server/index.ts';
import { type Mirror } from '../../server/public/database.ts';
import { traceWait } from '../../server/public/work.ts';
import { type Directory, noSuchCarrier } from './config/directory.ts';
import type { Carrier } from './entities.ts';
import { type Failure, RateLimitedError } from './errors.ts';
import type { Recorder } from './figures/recorder.ts';
import { EXEMPTION_SOURCES } from './figures/results.ts';
import type { HeldCall, Hold, HoldSource } from './holds.ts';
import type { Granted, Refused, Slot, WaiterKind } from './limiter/lane.ts';
import type { Limiter } from './limiter/limiter.ts';
import type { Paces } from './limiter/paces.ts';
import { type Need, Plans, WINDOW_MS } from './limiter/plan.ts';
import { requestedOperation } from './operations.ts';
import type { Charge } from './quotas/charge.ts';
import type { Quotas } from './quotas/quotas.ts';
import type { Settings } from './settings.ts';

export const MAX_WAIT_MS = 30_000;
// The rest of the guard margin is for the way to the carrier.
const FRESH_SHARE_OF_GUARD = 0.6;
// Lets an exempt call fill the window before its caller acts again, unless the store is slow.
const EXEMPT_WAIT_MS = 20;
// Both clocks are read in whole milliseconds.
const ROUNDING_MS = 2;
// A hold may end early, and a job that it deferred should soon find out.
const LONGEST_HELD_DEFERRAL_SECONDS = 10;
const MAX_INT = 2 ** 31 - 1;

const permitRequest = z.object({
  carrierId: z.string(),
  operation: requestedOperation,
  maxWaitMs: wholeNumber(0, MAX_WAIT_MS).default(0),
  exemption: z.enum(EXEMPTION_SOURCES).nullish(),
});

export type PermitRequest = z.input<typeof permitRequest> &
  Pick<Need, 'background' | 'alwaysEnforced'> &
  Pick<HeldCall, 'canWait' | 'isProbe' | 'wasOverQuota'> & {
    /** Ends the wait, and no permit is taken. */
    signal?: AbortSignal;
  };

/** A permit that has not been used yet. */
export interface HeldPermit extends Granted {
  request: PermitRequest & Need;
  deadline: number;
  retakes: number;
  /** Those of an exempt call that left before the store had answered. */
  lateSlots?: Promise<Slot[]>;
  /** Only under a quota. */
  charge?: Charge;
}

type PermitAsk = Pick<HeldPermit, 'request' | 'deadline' | 'retakes'>;

/** Whether only `observe` mode let it pass a limit or a quota. */
export function wouldLimitOf({ excess, charge }: HeldPermit): boolean {
  return excess !== undefined || charge?.isOver === true;
}

/** The refusal of a call that a hold keeps back. */
export function heldError({ reason, retryAfterMs }: Hold): RateLimitedError {
  const ms = Math.min(Math.max(Math.ceil(retryAfterMs), 1), MAX_INT);
  const seconds = Math.min(Math.max(ms / 1000, 1), LONGEST_HELD_DEFERRAL_SECONDS);
  return new RateLimitedError(ms, seconds * (1 + Math.random() / 2), reason);
}

function unusable(carrier: Carrier | undefined): Error {
  return carrier
    ? new ConflictError(`The carrier ${carrier.code} is switched off.`)
    : noSuchCarrier();
}

/** Gives out permits that are fresh, and counts the decisions. */
export class Permits {
  readonly holdSources: HoldSource[] = [];
  readonly quotas: Quotas;
  readonly #settings: Settings;
  readonly #directory: Mirror<Directory>;
  readonly #plans: Plans;
  readonly #paces: Paces;
  readonly #limiter: Limiter;
  readonly #recorder: Recorder;

  constructor(
    settings: Settings,
    directory: Mirror<Directory>,
    limiter: Limiter,
    recorder: Recorder,
    quotas: Quotas,
    paces: Paces,
  ) {
    this.#settings = settings;
    this.#directory = directory;
    this.#plans = new Plans(directory, settings, paces);
    this.#paces = paces;
    this.holdSources.push(paces);
    this.#limiter = limiter;
    this.#recorder = recorder;
    this.quotas = quotas;
  }

  /** It also finds one that another instance has only just created. */
  async findCarrier(id: string): Promise<Carrier | undefined> {
    if (!this.#directory.value.carriers.has(id)) await this.#directory.catchUp();
    return this.#directory.value.carriers.get(id);
  }

  /** Checks a request, and gives its carrier. */
  async admit(request: PermitRequest): Promise<Carrier> {
    const { carrierId } = parse(permitRequest, request);
    const carrier = this.#carrierOf(carrierId) ?? (await this.findCarrier(carrierId));
    if (!carrier?.enabled) throw unusable(carrier);
    return carrier;
  }

  holdOf(call: HeldCall): Hold | undefined {
    for (const source of this.holdSources) {
      const hold = source.holdOf(call);
      if (hold) return hold;
    }
    return undefined;
  }

  /** Whether any limit over an operation enforces, so that its callers expect refusals. */
  isEnforced({ carrierId, operation }: HeldCall): boolean {
    return this.#plans.claimsOf({ carrierId, operation }).some(({ enforced }) => enforced);
  }

  /** For an admitted request. Throws `RateLimitedError`. Call `use` or `giveBack` with the pass. */
  take(request: PermitRequest & Need): Promise<HeldPermit> {
    const hold = this.holdOf(request);
    if (hold) return Promise.reject(heldError(hold));
    const deadline = performance.now() + (request.maxWaitMs ?? 0);
    const standing = request.exemption ? 'exempt' : 'ordinary';
    const taking = this.#take({ request, deadline, retakes: 0 }, standing);
    return this.quotas.hasQuota(request) ? this.#charged(taking) : taking;
  }

  /** Each retake allows twice as long, so that a slow store or handshake cannot starve a call. */
  isFresh({ request, claims, askedAt, retakes, charge }: HeldPermit): boolean {
    if (charge && performance.now() >= charge.validUntil) return false;
    if (request.exemption || !claims.some(({ enforced }) => enforced)) return true;
    const freshMs = this.#settings.guardMs * FRESH_SHARE_OF_GUARD * 2 ** retakes;
    return performance.now() - askedAt <= freshMs;
  }

  /** Trades a stale pass for a fresh one. Throws `RateLimitedError`. */
  retake(stale: HeldPermit): Promise<HeldPermit> {
    const taking = this.#retake(stale);
    return stale.charge ? this.#charged(taking, stale.charge) : taking;
  }

  giveBack(pass: HeldPermit): void {
    this.#freeSlots(pass);
    void pass.charge?.refund();
  }

  use({ request, claims, excess }: HeldPermit): void {
    const result = request.exemption ?? excess?.result ?? 'GRANTED';
    this.#recorder.noteDecision(request, claims, result, excess?.overLimit);
  }

  /** In a strict group, the slot of a call that has ended counts for one more second. */
  noteAnswer({ request: { strictHoldMs = Infinity }, slots, lateSlots }: HeldPermit): void {
    const shorten = (taken: Slot[]): void => {
      const held = taken.filter(({ claim }) => claim.holdMs >= strictHoldMs);
      this.#limiter.reschedule(held, WINDOW_MS + ROUNDING_MS);
    };
    shorten(slots);
    void lateSlots?.then(shorten);
  }

  /** A throttle or a `Retry-After` closes the carrier's window, and a throttle lowers its pace. */
  async backOff(
    need: Need,
    durationMs: number,
    { category, retryAfterMs }: Pick<Failure, 'category' | 'retryAfterMs'>,
  ): Promise<void> {
    const isThrottle = category === 'UPSTREAM_THROTTLED';
    if (!isThrottle && !retryAfterMs) return;
    const [own] = this.#plans.claimsOf(need);
    const closedMs = retryAfterMs || this.#settings.throttledBackoffSeconds * 1000;
    await Promise.all([
      this.#limiter.block(own?.key ?? '', closedMs),
      this.#paces.noteSetback(need, durationMs, { isThrottle, retryAfterMs }),
    ]);
  }

  #carrierOf(id: string): Carrier | undefined {
    return this.#directory.value.carriers.get(id);
  }

  async #take(
    { request, deadline, retakes }: PermitAsk,
    standing: WaiterKind,
  ): Promise<HeldPermit> {
    const asking = this.#limiter.take({
      claims: () => this.#plans.claimsOf(request),
      // Else the waiters of a deleted carrier would all be let go, as its limits went with it.
      isVoid: () => !this.#carrierOf(request.carrierId)?.enabled,
      standing,
      deadline,
      signal: request.signal,
    });
    const verdict = await traceWait(
      'permit',
      standing === 'exempt' ? Promise.race([asking, sleep(EXEMPT_WAIT_MS)]) : asking,
    );
    if (!verdict) return this.#unanswered({ request, deadline, retakes }, asking);
    if (!verdict.granted) throw this.#refusal(request, verdict);
    // Spelled out, as a spread is many times slower.
    const { granted, claims, excess, slots, askedAt } = verdict;
    const pass = { granted, claims, excess, slots, askedAt, request, deadline, retakes };
    return this.isFresh(pass) ? pass : this.#retake(pass);
  }

  #retake(stale: HeldPermit): Promise<HeldPermit> {
    const { request, deadline, retakes } = stale;
    this.#freeSlots(stale);
    const standing = request.exemption ? 'exempt' : 'retake';
    return this.#take({ request, deadline, retakes: retakes + 1 }, standing);
  }

  #freeSlots({ slots, lateSlots }: HeldPermit): void {
    this.#limiter.giveBack(slots);
    void lateSlots?.then((late) => this.#limiter.giveBack(late));
  }

  /** The permit comes first, so that neither a waiter nor a refusal holds any of a quota. */
  async #charged(taking: Promise<HeldPermit>, earlier?: Charge): Promise<HeldPermit> {
    let charge = earlier;
    try {
      for (let pass = await taking; ; pass = await this.#retake(pass)) {
        if (!charge || performance.now() >= charge.validUntil) {
          await charge?.refund();
          charge = await this.#charge(pass);
        }
        const charged = { ...pass, charge };
        if (this.isFresh(charged)) return charged;
      }
    } catch (error) {
      await charge?.refund();
      throw error;
    }
  }

  async #charge(pass: HeldPermit): Promise<Charge> {
    try {
      const verdict = await this.quotas.charge(pass.request);
      if ('reason' in verdict) throw heldError(verdict);
      return verdict;
    } catch (error) {
      this.#freeSlots(pass);
      throw error;
    }
  }

  #unanswered(order: PermitAsk, asking: Promise<Granted | Refused>): HeldPermit {
    const claims = this.#plans.claimsOf(order.request);
    const lateSlots = asking.then((verdict) => (verdict.granted ? verdict.slots : []));
    return { ...order, granted: true, claims, excess: undefined, slots: [], lateSlots, askedAt: 0 };
  }

  #refusal(request: PermitRequest, { claims, retryAfterMs, overLimit }: Refused): Error {
    const carrier = this.#carrierOf(request.carrierId);
    if (!carrier?.enabled) return unusable(carrier);
    if (request.signal?.aborted) {
      return new NotAppliedFault('The wait for a permit was called off, and none was taken.');
    }
    this.#recorder.noteDecision(request, claims, 'LIMITED', overLimit);
    const isLongClosed = retryAfterMs > LONGEST_HELD_DEFERRAL_SECONDS * 1000;
    const leastSeconds = isLongClosed ? LONGEST_HELD_DEFERRAL_SECONDS : 0;
    const seconds = Math.max(this.#settings.rateLimitedDelaySeconds, leastSeconds);
    return new RateLimitedError(retryAfterMs, seconds * (1 + Math.random() / 2));
  }
}
