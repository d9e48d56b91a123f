// Turns readings of a carrier's counter into bytes used. Where a reading can be taken in two ways,
// it counts the smaller amount: too much would cut a device off. Times are milliseconds since 1970.

/** A value of the counter, and when it had it. */
interface Point {
  bytes: number;
  at: number;
}

/** What must be remembered of a card's counter between two readings. */
export interface Counter {
  carrierId: string;
  /** When it was first read, or last reset. */
  since: number;
  /** The highest value since then. */
  peak: number;
  before?: Reset;
  opening?: Opening;
}

/** The counter as it was before its last reset. */
interface Reset {
  since: number;
  peak: number;
  readAt: number;
  /** The value that showed the reset. */
  droppedTo: number;
}

/** A cycle's first reading, if it showed no reset. Part of it may prove to be the old cycle's. */
interface Opening extends Point {
  /** The last that is known from before the cycle. */
  base: Point;
}

export interface Meter {
  counter: Counter | null;
  /** The time of the latest reading. */
  readAt: number;
}

export interface Reading extends Point {
  carrierId: string;
  /** A poll's time is that of its question, and the answer may be older. */
  isPolled: boolean;
}

export interface Step extends Meter {
  /** What the reading adds to the day and the cycle in which it was measured. */
  countedBytes: number;
  /** What an earlier reading has added, and should not have. */
  takenBack?: Point;
  /** Whether it is now the latest reading. */
  isLatest: boolean;
}

// Sources lag, and carriers correct their figures. So a reset must drop below this share of the peak.
const RESET_AT_NEW_CYCLE = 0.99;
const RESET_WITHIN_CYCLE = 0.5;
// For how long after a reset, and within what share of it, the old value is recognised.
const ECHO_MS = 86_400_000;
const ECHO_MARGIN = 0.05;

type Change = Pick<Step, 'counter' | 'countedBytes' | 'takenBack'>;
type StartOfCycle = (at: number) => number;

function grow(counter: Counter, bytes: number): Change {
  const peak = Math.max(counter.peak, bytes);
  return { counter: { ...counter, peak }, countedBytes: peak - counter.peak };
}

/** What to make of a poll that gives the value from before the last reset, if this is one. */
function recognise(counter: Counter, reading: Reading, startOf: StartOfCycle): Change | undefined {
  const { before, ...present } = counter;
  const { peak, since } = present;
  const { bytes, at, isPolled } = reading;
  if (!isPolled || !before || bytes < before.peak * (1 - ECHO_MARGIN)) return undefined;
  const wasDue = before.since < startOf(since);
  const isNear = bytes <= before.peak * (1 + ECHO_MARGIN) && at - since <= ECHO_MS;
  // The reset is real, and one of the carrier's servers has not heard of it yet.
  if (wasDue && peak > 0 && peak < before.peak * RESET_WITHIN_CYCLE)
    return isNear ? { counter, countedBytes: 0 } : undefined;
  const wasBlank = peak === 0 && !wasDue && startOf(at) <= since;
  const hasReturned = isNear && bytes > peak && (!wasDue || bytes >= before.peak);
  if (peak !== before.droppedTo || !(hasReturned || wasBlank)) return undefined;
  const restored = { ...present, since: before.since, peak: before.peak };
  return { ...grow(restored, bytes), takenBack: { at: since, bytes: peak } };
}

function follow({ counter, readAt }: Meter, reading: Reading, startOf: StartOfCycle): Change {
  const { carrierId, bytes, at } = reading;
  const fresh = { carrierId, since: at, peak: bytes };
  if (counter?.carrierId !== carrierId) {
    const opening = counter ? undefined : { at, bytes, base: { at: 0, bytes: 0 } };
    return { counter: { ...fresh, opening }, countedBytes: bytes };
  }
  const { since, peak } = counter;
  const isFirstOfCycle = readAt < startOf(at);
  if (bytes < peak * (isFirstOfCycle ? RESET_AT_NEW_CYCLE : RESET_WITHIN_CYCLE)) {
    const before = { since, peak, readAt, droppedTo: bytes };
    const opening = isFirstOfCycle ? undefined : counter.opening;
    return { counter: { ...fresh, before, opening }, countedBytes: bytes };
  }
  const opening = isFirstOfCycle
    ? { at, bytes, base: { at: readAt, bytes: peak } }
    : counter.opening;
  return recognise(counter, reading, startOf) ?? grow({ ...counter, opening }, bytes);
}

/** Later readings include a late one, unless a reset or the end of its cycle lies between. */
function complete(counter: Counter | null, reading: Reading, startOf: StartOfCycle): Change {
  const { carrierId, bytes, at } = reading;
  if (counter?.carrierId !== carrierId) return { counter, countedBytes: 0 };
  const { before, opening, since } = counter;
  if (before && at > before.readAt && at < since && bytes > before.peak) {
    return {
      counter: { ...counter, before: { ...before, peak: bytes, readAt: at } },
      countedBytes: bytes - before.peak,
    };
  }
  if (!opening || at >= startOf(opening.at)) return { counter, countedBytes: 0 };
  const { base } = opening;
  if (at <= base.at || bytes <= base.bytes) return { counter, countedBytes: 0 };
  const hadDropped = opening.bytes < bytes * RESET_AT_NEW_CYCLE;
  const moved = hadDropped ? 0 : Math.max(0, Math.min(bytes, opening.bytes) - base.bytes);
  return {
    counter: { ...counter, opening: { ...opening, base: { at, bytes } } },
    countedBytes: bytes - base.bytes,
    takenBack: { at: opening.at, bytes: moved },
  };
}

/** `startOf` gives the start of the cycle that a moment lies in. */
export function read(meter: Meter, reading: Reading, startOf: StartOfCycle): Step {
  const { counter, readAt } = meter;
  const { carrierId, bytes, at } = reading;
  // A source with a coarse clock gives several values under one time.
  const isHigher = at === readAt && counter?.carrierId === carrierId && bytes > counter.peak;
  return at > readAt || isHigher
    ? { ...follow(meter, reading, startOf), readAt: at, isLatest: true }
    : { ...complete(counter, reading, startOf), readAt, isLatest: false };
}
