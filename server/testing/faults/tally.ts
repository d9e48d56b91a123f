/** Counts by name. */
export class Tally<Name extends string = string> {
  readonly #counts = new Map<Name, number>();

  static of(names: Iterable<string>): Tally {
    const tally = new Tally();
    for (const name of names) tally.add(name);
    return tally;
  }

  add(name: Name, count: number = 1): void {
    this.#counts.set(name, this.get(name) + count);
  }

  get(name: Name): number {
    return this.#counts.get(name) ?? 0;
  }

  get total(): number {
    return this.#counts.values().reduce((sum, count) => sum + count, 0);
  }

  /** The most frequent first. */
  entries(): [Name, number][] {
    return [...this.#counts].sort(([, a], [, b]) => b - a);
  }
}
