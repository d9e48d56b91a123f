import { quoted } from './csv/file-error.ts';

const MAX_NAMED = 20;

/** What a file has beside its data, for the warnings of its result. */
export class UnreadParts {
  readonly #columns = new Set<string>();
  readonly #totalsLines: number[] = [];
  readonly #labels = new Set<string>();
  #totalsCount = 0;

  /** An optional column under a name that is not known would otherwise be lost unnoticed. */
  addColumns(names: string[]): void {
    for (const name of names) if (this.#columns.size <= MAX_NAMED) this.#columns.add(quoted(name));
  }

  addTotalsRow(line: number, label: string): void {
    if (++this.#totalsCount > MAX_NAMED) return;
    this.#totalsLines.push(line);
    this.#labels.add(quoted(label));
  }

  get warnings(): string[] {
    const warnings: string[] = [];
    if (this.#columns.size > 0) {
      const names = [...this.#columns].slice(0, MAX_NAMED).join(', ');
      const more = this.#columns.size > MAX_NAMED ? ', and more' : '';
      warnings.push(`These columns are not read: ${names}${more}.`);
    }
    if (this.#totalsCount > 0) {
      const unnamed = this.#totalsCount - this.#totalsLines.length;
      const lines = `${this.#totalsLines.join(', ')}${unnamed > 0 ? ` and ${unnamed} more` : ''}`;
      const place = `${this.#totalsCount === 1 ? 'Line' : 'Lines'} ${lines}`;
      warnings.push(`${place}: passed over as a totals row (${[...this.#labels].join(', ')}).`);
    }
    return warnings;
  }
}
