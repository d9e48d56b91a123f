import { Tally } from '../../../../server/testing/faults/tally.ts';
import type { History } from './history.ts';

function sumByNight<Item extends { night: string }>(items: Item[], of: (item: Item) => number) {
  const sums = new Tally();
  for (const item of items) sums.add(item.night, of(item));
  return sums;
}

export function* checkStock({ stored: { nights, entries, heldNights } }: History) {
  const posted = sumByNight(entries, ({ rooms }) => rooms);
  const postedByHolds = sumByNight(entries, ({ heldRooms }) => heldRooms);
  const inLiveHolds = sumByNight(heldNights, ({ rooms }) => rooms);
  for (const { night, used, held } of nights) {
    if (held < 0 || used < held) yield `${night} has ${used} used and ${held} held.`;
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
