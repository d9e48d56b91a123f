/** Counts by name. */
export class Tally<Name extends string = string> {
  readonly #counts = new Map<Name, number>();

  static of(names: Iterable<string>) {
    const tally = new Tally();
    for (const name of names) tally.add(name);
    return tally;
  }

  add(name: Name, count = 1) {
    this.#counts.set(name, this.get(name) + count);
  }

  get(name: Name) {
    return this.#counts.get(name) ?? 0;
  }

  get total() {
    return this.#counts.values().reduce((sum, count) => sum + count, 0);
  }

  /** The most frequent first. */
  entries() {
    return [...this.#counts].sort(([, a], [, b]) => b - a);
  }
}
