import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { ConflictError, type Mirror, NothingDone, parse, wholeNumber } from '../../server/index.ts';
import { type Directory, noSuchCarrier } from './config/directory.ts';
import type { Carrier } from './entities.ts';
import { RateLimitedError } from './errors.ts';
import type { Recorder } from './figures/recorder.ts';
import { EXEMPTION_SOURCES } from './figures/results.ts';
import type { Granted, Refused, Standing } from './limiter/lane.ts';
import type { Limiter } from './limiter/limiter.ts';
import { claimsOf, type Need, WINDOW_MS } from './limiter/plan.ts';
import { operationName } from './operations.ts';
import type { Settings } from './settings.ts';

export const MAX_WAIT_MS = 30_000;
// The rest of the guard margin is for the way to the carrier.
const FRESH_SHARE_OF_GUARD = 0.6;
// Lets an exempt call fill the window before its caller acts again, unless the store is slow.
const EXEMPT_WAIT_MS = 20;
// Both clocks are read in whole milliseconds.
const ROUNDING_MS = 2;

const permitRequest = z.object({
  carrierId: z.string(),
  operation: operationName,
  maxWaitMs: wholeNumber(0, MAX_WAIT_MS).default(0),
  exemption: z.enum(EXEMPTION_SOURCES).nullish(),
});

export type PermitRequest = z.input<typeof permitRequest> &
  Pick<Need, 'background' | 'alwaysEnforced'> & {
    /** Ends the wait, and no permit is taken. */
    signal?: AbortSignal;
  };

/** A permit that has not been used yet. */
export interface Pass extends Granted {
  request: PermitRequest & Need;
  deadline: number;
  retakes: number;
}

/** Gives out permits that are fresh, and counts the decisions. */
export class Permits {
  readonly #settings: Settings;
  readonly #directory: Mirror<Directory>;
  readonly #limiter: Limiter;
  readonly #recorder: Recorder;

  constructor(
    settings: Settings,
    directory: Mirror<Directory>,
    limiter: Limiter,
    recorder: Recorder,
  ) {
    this.#settings = settings;
    this.#directory = directory;
    this.#limiter = limiter;
    this.#recorder = recorder;
  }

  /** It also finds one that another instance has only just created. */
  async findCarrier(id: string): Promise<Carrier | undefined> {
    if (!this.#directory.value.carriers.has(id)) await this.#directory.catchUp();
    return this.#directory.value.carriers.get(id);
  }

  /** Checks a request, and gives its carrier. */
  async admit(request: PermitRequest): Promise<Carrier> {
    const carrier = await this.findCarrier(parse(permitRequest, request).carrierId);
    if (!carrier) throw noSuchCarrier();
    if (!carrier.enabled) throw new ConflictError(`The carrier ${carrier.code} is switched off.`);
    return carrier;
  }

  /** For an admitted request. Throws `RateLimitedError`. Call `use` or `giveBack` with the pass. */
  take(request: PermitRequest & Need): Promise<Pass> {
    const deadline = performance.now() + (request.maxWaitMs ?? 0);
    return this.#take({ request, deadline, retakes: 0 }, request.exemption ? 'exempt' : 'ordinary');
  }

  /** Each retake allows twice as long, so that a slow store or handshake cannot starve a call. */
  isFresh({ request, claims, askedAt, retakes }: Pass): boolean {
    if (request.exemption || !claims.some(({ enforced }) => enforced)) return true;
    const freshMs = this.#settings.guardMs * FRESH_SHARE_OF_GUARD * 2 ** retakes;
    return performance.now() - askedAt <= freshMs;
  }

  /** Trades a stale pass for a fresh one. Throws `RateLimitedError`. */
  retake(stale: Pass): Promise<Pass> {
    this.giveBack(stale);
    return this.#take({ ...stale, retakes: stale.retakes + 1 }, 'retake');
  }

  giveBack({ slots }: Pass): void {
    this.#limiter.giveBack(slots);
  }

  use({ request, claims, wouldLimit }: Pass): void {
    const passed = wouldLimit ? 'WOULD_LIMIT' : 'GRANTED';
    this.#recorder.noteDecision(request, claims, request.exemption ?? passed);
  }

  /** In a strict group, the slot of a call that has ended counts for one more second. */
  noteAnswer({ request, slots }: Pass): void {
    const held = slots.filter(({ claim }) => claim.holdMs === request.strictHoldMs);
    this.#limiter.reschedule(held, WINDOW_MS + ROUNDING_MS);
  }

  backOff(need: Need): Promise<void> {
    const [own] = claimsOf(need, this.#directory.value, this.#settings);
    return this.#limiter.block(own?.key ?? '', this.#settings.throttledBackoffSeconds * 1000);
  }

  async #take(
    order: Pick<Pass, 'request' | 'deadline' | 'retakes'>,
    standing: Standing,
  ): Promise<Pass> {
    const { request, deadline, retakes } = order;
    const { signal } = request;
    // An exempt call may leave before its slot is known, so that slot cannot be rescheduled.
    const need = standing === 'exempt' ? { ...request, strictHoldMs: undefined } : request;
    const claims = (): Granted['claims'] => claimsOf(need, this.#directory.value, this.#settings);
    const asking = this.#limiter.take({ claims, standing, deadline, signal });
    const unasked = (): Granted => ({
      granted: true,
      claims: claims(),
      wouldLimit: false,
      slots: [],
      askedAt: 0,
    });
    const verdict = await (standing === 'exempt'
      ? Promise.race([asking, sleep(EXEMPT_WAIT_MS).then(unasked)])
      : asking);
    if (!verdict.granted) throw this.#refusal(request, verdict);
    const pass = { ...verdict, request, deadline, retakes };
    return this.isFresh(pass) ? pass : this.retake(pass);
  }

  #refusal(request: PermitRequest, { claims, retryAfterMs }: Refused): Error {
    if (request.signal?.aborted) {
      return new NothingDone('The wait for a permit was called off, and none was taken.');
    }
    this.#recorder.noteDecision(request, claims, 'LIMITED');
    const deferSeconds = this.#settings.rateLimitedDelaySeconds * (1 + Math.random() / 2);
    return new RateLimitedError(retryAfterMs, deferSeconds);
  }
}
