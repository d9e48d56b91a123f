import type { Sighting } from './grouping.ts';

export interface Counted extends Sighting {
  count: number;
  weight: number;
}

/**
 * Counts messages in bounded room, as Misra and Gries do. A sighting adds 1 to a weight. When room
 * runs out the lightest go, and the rest lose as much as the heaviest that went. So rare messages
 * barely wear a frequent one down, and one that has become frequent works its way in.
 */
export class Tally {
  #entries = new Map<string, Counted>();

  /** Holds up to twice `room`, so that many additions share one sort. */
  add(seen: Counted, room: number): void {
    const known = this.#entries.get(seen.id);
    this.#entries.set(seen.id, {
      ...seen,
      count: seen.count + (known?.count ?? 0),
      weight: seen.weight + (known?.weight ?? 0),
    });
    if (this.#entries.size > 2 * room) this.#trim(room);
  }

  /** Empties it. */
  take(): Counted[] {
    const entries = [...this.#entries.values()];
    this.#entries.clear();
    return entries;
  }

  #trim(room: number): void {
    const heaviestFirst = this.take().sort((one, other) => other.weight - one.weight);
    const loss = heaviestFirst[room]?.weight ?? 0;
    for (const entry of heaviestFirst.slice(0, room)) {
      this.#entries.set(entry.id, { ...entry, weight: entry.weight - loss });
    }
  }
}
