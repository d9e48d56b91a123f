// Turns readings of a carrier's counter into bytes used. Where a reading can be taken in two ways,
// it counts the smaller amount: too much would cut a device off. Times are milliseconds since 1970.

/** What must be remembered of a card's counter between two readings. */
export interface Counter {
  carrierId: string;
  /** When it was first read, or last reset. */
  since: number;
  /** The highest value since then. */
  peak: number;
  /** Bytes that were counted for a reset that proved false. The next increases pay them off. */
  credit?: number;
  before?: Reset;
}

/** The counter as it was before its last reset. */
interface Reset {
  since: number;
  peak: number;
  readAt: number;
  /** The value that showed the reset. */
  droppedTo: number;
}

export interface Meter {
  counter: Counter | null;
  /** The time of the latest reading. */
  readAt: number;
}

export interface Reading {
  carrierId: string;
  bytes: number;
  at: number;
}

export interface Step extends Meter {
  /** What the reading adds to the day and the cycle in which it was measured. */
  countedBytes: number;
  /** Whether it is now the latest reading. */
  isLatest: boolean;
}

// Sources lag by different amounts, and carriers correct their figures.
const DIP = 0.01;
const DIP_WITHIN_CYCLE = 0.05;
// For how long after a reset, and up to how much more, the old value is recognised.
const ECHO_MS = 86_400_000;
const ECHO_GROWTH = 0.05;

type Change = Pick<Step, 'counter' | 'countedBytes'>;
type StartOfCycle = (at: number) => number;

function grow(counter: Counter, bytes: number): Change {
  const { credit = 0, ...rest } = counter;
  const increase = Math.max(0, bytes - counter.peak);
  const left = credit > increase ? { credit: credit - increase } : {};
  return {
    counter: { ...rest, ...left, peak: counter.peak + increase },
    countedBytes: Math.max(0, increase - credit),
  };
}

/** What to make of a value from before the last reset, if this is one. */
function recognise(counter: Counter, reading: Reading, startOf: StartOfCycle): Change | undefined {
  const { before, peak, since, carrierId } = counter;
  const { bytes, at } = reading;
  if (!before || bytes < before.peak * (1 - DIP)) return undefined;
  const wasDue = before.since < startOf(since);
  const isNear = bytes <= before.peak * (1 + ECHO_GROWTH) && at - since <= ECHO_MS;
  const wasBlank = peak === 0 && !wasDue && startOf(at) <= since;
  // The reset is real, and one source has not heard of it yet.
  if (wasDue && peak > 0)
    return isNear && peak < before.peak / 2 ? { counter, countedBytes: 0 } : undefined;
  if (peak !== before.droppedTo || !(isNear || wasBlank)) return undefined;
  return grow({ carrierId, since: before.since, peak: before.peak, credit: peak }, bytes);
}

function follow({ counter, readAt }: Meter, reading: Reading, startOf: StartOfCycle): Change {
  const { carrierId, bytes, at } = reading;
  const fresh = { carrierId, since: at, peak: bytes };
  if (counter?.carrierId !== carrierId) return { counter: fresh, countedBytes: bytes };
  const { since, peak } = counter;
  const dip = readAt < startOf(at) ? DIP : DIP_WITHIN_CYCLE;
  if (bytes >= peak * (1 - dip))
    return recognise(counter, reading, startOf) ?? grow(counter, bytes);
  const before = { since, peak, readAt, droppedTo: bytes };
  return { counter: { ...fresh, before }, countedBytes: bytes };
}

/** Later readings include a late one, unless the counter was reset in between for a new cycle. */
function complete(counter: Counter | null, reading: Reading, startOf: StartOfCycle): Change {
  const { carrierId, bytes, at } = reading;
  const before = counter?.carrierId === carrierId ? counter.before : undefined;
  const isNews = before && at > before.readAt && bytes > before.peak;
  if (!counter || !isNews || at >= startOf(counter.since)) return { counter, countedBytes: 0 };
  return {
    counter: { ...counter, before: { ...before, peak: bytes, readAt: at } },
    countedBytes: bytes - before.peak,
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
