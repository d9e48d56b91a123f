import { Tally } from '../../../../server/testing/faults/tally.ts';
import type { History } from './history.ts';

function roomsByNight(changes: { night: string; rooms: number }[]) {
  const sums = new Tally();
  for (const { night, rooms } of changes) sums.add(night, rooms);
  return sums;
}

export function* checkStock({ stored: { nights, entries, heldNights } }: History) {
  const posted = roomsByNight(entries);
  const postedByHolds = roomsByNight(entries.filter(({ isOfHold }) => isOfHold));
  const inLiveHolds = roomsByNight(heldNights);
  for (const { night, total, used, held } of nights) {
    if (held < 0 || used < held || total < used) {
      yield `${night} has ${total} rooms, ${used} used and ${held} held.`;
    }
    if (used !== posted.get(night)) {
      yield `${night} has ${used} used, and entries for ${posted.get(night)}.`;
    }
    if (held !== postedByHolds.get(night) || held !== inLiveHolds.get(night)) {
      yield `${night} has ${held} held, entries for ${postedByHolds.get(night)} and live holds for ${inLiveHolds.get(night)}.`;
    }
  }
  const known = new Set(nights.map(({ night }) => night));
  for (const [night, rooms] of posted.entries()) {
    if (rooms !== 0 && !known.has(night)) yield `${night} has entries for ${rooms}, and no row.`;
  }
}
