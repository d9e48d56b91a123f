import {
  type Ask,
  type Claim,
  type Decision,
  MAX_RETRY_MS,
  PACE_SLACK_MS,
  PRIORITY,
  type Round,
  WAITER_GRACE_MS,
  YIELD_RETRY_MS,
} from '../../modules/gateway/limiter/store.ts';

interface Window {
  slots: { expiresAt: number; high: boolean }[];
  blockedUntil: number;
  nextBeat: number;
  marks: Map<string, { priority: number; until: number }>;
}

function freeSlots({ slots }: Window, claim: Claim, at: number) {
  const live = slots.filter(({ expiresAt }) => at < expiresAt);
  const free = claim.limit - live.length;
  if (claim.priority === PRIORITY.HIGH) return free;
  return Math.min(free, claim.normalLimit - live.filter(({ high }) => !high).length);
}

/** The rules of `WindowStore`, slot by slot, with no thought for speed. */
export class WindowModel {
  readonly #windows = new Map<string, Window>();

  decide({ returns, blocks, asks }: Round, now: number) {
    for (const { key, expiresAt, high } of returns) {
      const { slots } = this.#window(key);
      const index = slots.findIndex((slot) => slot.expiresAt === expiresAt && slot.high === high);
      if (index >= 0) slots.splice(index, 1);
    }
    for (const { key, ms } of blocks) {
      const window = this.#window(key);
      window.blockedUntil = Math.max(window.blockedUntil, now + ms);
    }
    return asks.map((ask) => this.#answer(ask, now));
  }

  #window(key: string) {
    const window: Window = this.#windows.get(key) ?? {
      slots: [],
      blockedUntil: 0,
      nextBeat: 0,
      marks: new Map(),
    };
    this.#windows.set(key, window);
    return window;
  }

  #look(ask: Ask, claim: Claim, now: number) {
    const window = this.#window(claim.key);
    window.marks.delete(ask.lane);
    const givesWay = window.marks
      .values()
      .some(({ priority, until }) => priority > claim.priority && now < until);
    const beat = Math.max(window.nextBeat, now - PACE_SLACK_MS);
    const beats = ask.paced ? Math.floor((now - beat) / claim.paceMs) + 1 : Infinity;
    const closed = givesWay || now < window.blockedUntil;
    const room = closed ? 0 : Math.max(0, Math.min(freeSlots(window, claim, now), beats));
    return { claim, window, givesWay, beat, room: ask.exempt ? ask.count : room };
  }

  #answer(ask: Ask, now: number): Decision {
    const all = ask.claims.map((claim) => this.#look(ask, claim, now));
    const enforced = all.filter(({ claim }) => claim.enforced);
    const granted = Math.min(ask.count, ...enforced.map(({ room }) => room));
    const withinLimits = Math.min(ask.count, ...all.map(({ room }) => room));
    for (const { claim, window, beat } of all) {
      const length = claim.enforced ? granted : withinLimits;
      const slot = { expiresAt: now + claim.holdMs, high: claim.priority === PRIORITY.HIGH };
      window.slots.push(...Array.from({ length }, () => slot));
      if (ask.paced && length > 0) window.nextBeat = beat + length * claim.paceMs;
    }

    const full = enforced.filter(({ room }) => granted < ask.count && room === granted);
    const waitsOf = ({ claim, window, givesWay }: (typeof all)[number]) => {
      const moments = [now, ...window.slots.map(({ expiresAt }) => expiresAt)];
      const freeAt = Math.min(
        ...moments.filter((at) => at >= now && freeSlots(window, claim, at) > 0),
      );
      return [
        1,
        Math.min(freeAt - now, MAX_RETRY_MS),
        window.blockedUntil - now,
        ask.paced ? Math.ceil(window.nextBeat - now) : 0,
        givesWay ? YIELD_RETRY_MS : 0,
      ];
    };
    const retryAfterMs = Math.max(0, ...full.flatMap(waitsOf));

    if (ask.count > 0 && granted < ask.waitingUpTo) {
      const waitsForItself = all[0]!.claim.enforced && all[0]!.room === granted;
      for (const { claim, window } of waitsForItself ? all.slice(0, 1) : enforced) {
        const until = now + retryAfterMs + WAITER_GRACE_MS;
        window.marks.set(ask.lane, { priority: claim.priority, until });
      }
    }
    if (withinLimits === ask.count) return { granted, withinLimits, retryAfterMs };
    const over = all.filter(({ room }) => withinLimits < granted && room === withinLimits);
    const observedWaitMs = Math.max(0, ...over.flatMap(waitsOf));
    const shortage = { rooms: all.map(({ room }) => room), observedWaitMs };
    return { granted, withinLimits, retryAfterMs, shortage };
  }
}
