// Programs write `="007"` so that a spreadsheet keeps the cell as text. That is no CSV, as a quote
// must open its cell, so the `=` is taken off before the parser sees it.

/** For a text that begins at a cell. A piece may end anywhere. */
export class FormulaCells {
  readonly #beforeCell: string;
  #isQuoted = false;
  #last = '\n';
  #held = '';

  constructor(separator: string) {
    this.#beforeCell = `${separator}\r\n `;
  }

  /** A last `=` is held back for the next piece, or for `end`. */
  unwrap(piece: string): string {
    const all = this.#held + piece;
    this.#held = all.endsWith('=') ? '=' : '';
    const text = all.slice(0, all.length - this.#held.length);
    const plain = text.replaceAll(/=?"/g, (found, at: number) => {
      const opensCell = !this.#isQuoted && this.#beforeCell.includes(text[at - 1] ?? this.#last);
      this.#isQuoted = !this.#isQuoted;
      return opensCell ? '"' : found;
    });
    this.#last = text.at(-1) ?? this.#last;
    return plain;
  }

  end(): string {
    return this.#held;
  }
}
