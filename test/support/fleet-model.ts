// What the docs promise of reasons, allowances and pools, written without the product's code.

const DAY_MS = 86_400_000;
export const TIME_ZONE = 'Asia/Shanghai';
const OFFSET_MS = 8 * 3_600_000;
export const BILLING_DAY = 31;

export type Origin = 'RESELLER' | 'CUSTOMER';
export type Call = 'STOP_CARD' | 'START_CARD';

export interface ModelPool {
  id: string;
  allowanceBytes: number | null;
  cycleStartDay: number | null;
}

function cycleAt(now: number, day: number) {
  const local = new Date(now + OFFSET_MS);
  const starts = [-1, 0, 1].map((months) => {
    const [year, month] = [local.getUTCFullYear(), local.getUTCMonth() + months];
    const lastDay = Date.UTC(year, month + 1, 1) - DAY_MS;
    return Math.min(Date.UTC(year, month, day), lastDay) - OFFSET_MS;
  });
  return { from: starts.findLast((at) => at <= now)!, to: starts.find((at) => at > now)! };
}

export class ModelCard {
  readonly iccid: string;
  /** UNKNOWN stands for a card that was never activated. */
  state: 'ACTIVE' | 'STOPPED' | 'UNKNOWN';
  allowanceBytes: number | null = null;
  cycleStartDay: number | null = null;
  pool: ModelPool | null = null;
  /** Such as `MANUAL CUSTOMER`, or `POOL`. */
  readonly reasons = new Set<string>();
  readonly used: { at: number; bytes: number }[] = [];
  /** All that its carrier should have been sent. */
  readonly calls: Call[] = [];
  #wasActive = false;
  #keptOnUntil = 0;

  constructor(iccid: string, state: ModelCard['state']) {
    this.iccid = iccid;
    this.state = state;
  }

  cycle(now: number) {
    return cycleAt(now, (this.pool ?? this).cycleStartDay ?? BILLING_DAY);
  }

  usedBytes(now: number) {
    const { from } = this.cycle(now);
    return this.used.reduce((sum, { at, bytes }) => sum + (at >= from ? bytes : 0), 0);
  }

  stop(origin: Origin, isManual: boolean) {
    this.reasons.add(`${isManual ? 'MANUAL' : 'REQUEST'} ${origin}`);
    this.#send('STOP_CARD');
  }

  resume(origin: Origin, isManual: boolean, now: number) {
    const lifts = (reason: string) =>
      isManual ? origin === 'RESELLER' || reason.endsWith(origin) : reason === `REQUEST ${origin}`;
    const lifted = [...this.reasons].filter(lifts);
    if ([...this.reasons].some((reason) => reason.startsWith('MANUAL') && !lifts(reason))) return;
    if (lifted.includes('ALLOWANCE') || lifted.includes('POOL'))
      this.#keptOnUntil = this.cycle(now).to;
    for (const reason of lifted) this.reasons.delete(reason);
    const mayResume = origin === 'RESELLER' || this.#wasActive || this.state === 'ACTIVE';
    if (this.reasons.size === 0 && mayResume) this.#send('START_CARD');
  }

  /** Sets and lifts the reasons of its allowance and its pool. */
  follow(poolBytes: number, now: number) {
    const hadReason = this.reasons.size > 0;
    const usedUp = {
      ALLOWANCE: this.usedBytes(now) >= (this.allowanceBytes ?? Infinity),
      POOL: poolBytes >= (this.pool?.allowanceBytes ?? Infinity),
    };
    for (const [reason, isUsedUp] of Object.entries(usedUp)) {
      if (isUsedUp && now >= this.#keptOnUntil) this.reasons.add(reason);
      else this.reasons.delete(reason);
    }
    if (this.reasons.size > 0 && this.state === 'ACTIVE') this.#send('STOP_CARD');
    if (this.reasons.size === 0 && hadReason && this.#wasActive) this.#send('START_CARD');
  }

  #send(call: Call) {
    this.calls.push(call);
    this.#wasActive = call === 'STOP_CARD' && (this.#wasActive || this.state === 'ACTIVE');
    this.state = call === 'STOP_CARD' ? 'STOPPED' : 'ACTIVE';
  }
}

export function poolBytesOf(cards: ModelCard[], pool: ModelPool | null, now: number) {
  return cards.reduce(
    (sum, card) => sum + (pool && card.pool === pool ? card.usedBytes(now) : 0),
    0,
  );
}
