import { METERED_QPS } from './carriers.ts';
import type { History, TimedCall } from './history.ts';

export const GUARD_MS = 75;
const SECOND_MS = 1000;
// The limiter counts in whole milliseconds.
const ROUNDING_MS = 2;
// A store that has lost its contents refuses for a second and this long.
const MARGIN_AFTER_LOSS_MS = 100;

/** For each call, it and those that arrived in the second before it. */
export function* secondsOf(calls: TimedCall[]) {
  let first = 0;
  for (const [index, { at }] of calls.entries()) {
    while (at - calls[first]!.at >= SECOND_MS) first++;
    yield { endsAt: at, calls: calls.slice(first, index + 1) };
  }
}

const tooMany = (count: number, endsAt: number) =>
  `${count} calls arrived in the second up to ${new Date(endsAt).toISOString()}.`;

/**
 * The limit holds while delays vary by less than the guard. So a call is left out only if it was asked
 * for so early that its slot may have ended, and its delay has used the guard up.
 */
export function* checkOrdinaryRate({ outside }: History) {
  for (const { endsAt, calls } of secondsOf(outside.ordinaryCalls)) {
    const slotsFrom = endsAt - SECOND_MS - GUARD_MS + ROUNDING_MS;
    const { length } = calls.filter(({ askedAt }) => askedAt > slotsFrom);
    if (length > METERED_QPS) yield tooMany(length, endsAt);
  }
}

/** It holds whatever the delays, but for the two cases in the gateway's documented limits. */
export function* checkStrictRate({ outside, faults }: History) {
  const losses = faults.filter(({ kind }) => kind.includes('Valkey'));
  const pauses = faults.filter(({ kind }) => kind === 'instance paused');
  const lostItsSlot = ({ askedAt, at }: TimedCall) =>
    losses.some(({ beganAt, endedAt }) => askedAt < endedAt && at > beganAt + MARGIN_AFTER_LOSS_MS);
  for (const { endsAt, calls } of secondsOf(outside.strictCalls)) {
    if (calls.length <= METERED_QPS) continue;
    const counted = calls.filter((call) => !lostItsSlot(call));
    const frozenInMidWrite = pauses.filter(({ beganAt, endedAt }) =>
      counted.some(({ askedAt, at }) => askedAt < beganAt + SECOND_MS && at > endedAt - SECOND_MS),
    );
    if (counted.length > METERED_QPS + frozenInMidWrite.length) yield tooMany(calls.length, endsAt);
  }
}
