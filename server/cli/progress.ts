/** Shows how far each step of a long job is: one line on a terminal, and tenths in a pipe. */
export class ProgressLine implements Disposable {
  readonly #output = process.stderr;
  #shown = '';

  show(step: string, done: number, total: number): void {
    const size = this.#output.isTTY ? 1 : 10;
    const percent = total > 0 ? Math.floor((done * 100) / total / size) * size : 0;
    const text = `${step} ${percent}%`;
    if (text !== this.#shown)
      this.#output.write(this.#output.isTTY ? `\r\x1b[K${text}` : `${text}\n`);
    this.#shown = text;
  }

  [Symbol.dispose](): void {
    if (this.#output.isTTY) this.#output.write('\r\x1b[K');
  }
}
