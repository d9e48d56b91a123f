// When a circuit opens, how often it is probed, and what people are told.
import { createHash } from 'node:crypto';
import type { ErrorCategory } from '../../error-classification/index.ts';
import type { Settings } from '../settings.ts';
import type { Circuit, CircuitCause } from './entity.ts';

const FIRST_PAUSE_SECONDS: Record<CircuitCause, number> = { FAULTS: 2, ACCOUNT: 10 };
const CARDS_THAT_OPEN = 3;
const STREAK_MS = 600_000;
const DAY_MS = 86_400_000;
/** A circuit that has been closed for this long is steady. */
const STEADY_MS = 300_000;
const RELAPSES_THAT_FLAP = 2;
// Shorter than a refused switch's pause, so that its second try opens the circuit and no third fails it.
const CONFIRMING_GAP_MS = 5000;

/** What an answer says of the carrier as a whole. */
export type Evidence = 'WORKS' | 'FAULT' | 'ACCOUNT' | 'UNCLEAR' | 'NONE';

export function evidenceOf(category: ErrorCategory | undefined): Evidence {
  switch (category) {
    case undefined:
    case 'ALREADY_IN_TARGET_STATE':
    case 'CARD_NOT_FOUND':
      return 'WORKS';
    case 'TIMEOUT':
    case 'NETWORK':
    case 'UPSTREAM_FAULT':
      return 'FAULT';
    case 'ACCOUNT_CONFIGURATION':
      return 'ACCOUNT';
    // A notice of maintenance looks the same, and closing on it would fail all that waits.
    case 'BUSINESS':
    case 'BAD_REQUEST':
      return 'UNCLEAR';
    case 'RATE_LIMITED':
    case 'UPSTREAM_THROTTLED':
    case 'QUOTA_EXHAUSTED':
      return 'NONE';
  }
}

/** The same for all calls about one card. A digest, as it is stored and parameters may be secret. */
export function cardKeyOf(parameters: Record<string, unknown>): string {
  const card = JSON.stringify(parameters.iccid ?? parameters);
  return createHash('sha256').update(card).digest('base64url');
}

/** A call that met a refusal of the account. */
export interface Witness {
  /** Undefined if it names none. */
  card: string | undefined;
  isProbe: boolean;
  beganAt: Date;
}

/**
 * Whether an earlier refusal, with no success since, is now known to be the account's. The same card
 * confirms it only as a probe, or when no probe could tell in time.
 */
export function confirmsRefusal(
  { refusedAt, refusedCard }: Pick<Circuit, 'refusedAt' | 'refusedCard'>,
  { card, isProbe, beganAt }: Witness,
): boolean {
  if (!refusedAt) return false;
  const isLate = beganAt.getTime() - refusedAt.getTime() >= CONFIRMING_GAP_MS;
  return isProbe || isLate || card === undefined || card !== refusedCard;
}

export function isWithinDay(at: Date | null | undefined, now: Date): boolean {
  return now.getTime() - (at?.getTime() ?? -Infinity) <= DAY_MS;
}

/** One instance's faults at one carrier, with no answer between them. */
export class Streak<Sample> {
  /** One for each of the first cards. */
  readonly samples = new Map<unknown, Sample>();
  #count = 0;
  #lastAtMs = 0;

  /** Says whether it is now long and wide enough. `card` is undefined if no card can be to blame. */
  add(card: string | undefined, sample: Sample, atMs: number, faultsThatOpen: number): boolean {
    if (atMs - this.#lastAtMs > STREAK_MS) {
      this.#count = 0;
      this.samples.clear();
    }
    this.#lastAtMs = atMs;
    this.#count++;
    if (this.samples.size < CARDS_THAT_OPEN) this.samples.set(card ?? this.#count, sample);
    return this.#count >= faultsThatOpen && this.samples.size >= CARDS_THAT_OPEN;
  }
}

/** From the opening, or from the start of the last probe, to the next. */
export function pauseSeconds(
  { cause, isUnexplained, probeCount }: Pick<Circuit, 'cause' | 'isUnexplained' | 'probeCount'>,
  settings: Pick<Settings, 'faultPauseSeconds' | 'accountPauseSeconds'>,
): number {
  const kind = cause === 'ACCOUNT' && !isUnexplained ? 'ACCOUNT' : 'FAULTS';
  const longest = kind === 'FAULTS' ? settings.faultPauseSeconds : settings.accountPauseSeconds;
  return Math.min(FIRST_PAUSE_SECONDS[kind] * 2 ** probeCount, longest);
}

export function isFlapping({ relapseCount }: Pick<Circuit, 'relapseCount'>): boolean {
  return relapseCount >= RELAPSES_THAT_FLAP;
}

export function isSteadyAndUntold(
  { cause, announcedCause, closedAt }: Circuit,
  nowMs: number,
): boolean {
  return !cause && Boolean(announcedCause) && nowMs - (closedAt?.getTime() ?? 0) >= STEADY_MS;
}

export type Counts = Pick<Circuit, 'openingNumber' | 'relapseCount' | 'probeCount'>;

/** For a circuit that opens now. One that flaps goes on with the pauses that it had reached. */
export function countsAtOpening(before: Circuit | null, now: Date): Counts {
  const closedForMs = now.getTime() - (before?.closedAt?.getTime() ?? -Infinity);
  if (!before || closedForMs > DAY_MS) return { openingNumber: 1, relapseCount: 0, probeCount: 0 };
  const relapseCount = closedForMs < STEADY_MS ? before.relapseCount + 1 : 0;
  const probeCount = isFlapping({ relapseCount }) ? before.probeCount : 0;
  return { openingNumber: before.openingNumber + 1, relapseCount, probeCount };
}
