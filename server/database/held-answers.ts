const LONGEST_HOLD_MS = 100;

/**
 * Answering a large request or a crowd, and reading the next ones, keeps this process busy for long. Done
 * straight after a commit, that would leave the database idle, and then this process while the
 * database writes. So such answers wait until the next batch's rows are on their way.
 */
export class HeldAnswers {
  readonly #answers: (() => void)[] = [];
  #timer: NodeJS.Timeout | undefined;

  hold(answer: () => void): void {
    this.#answers.push(answer);
    this.#timer ??= setTimeout(this.release, LONGEST_HOLD_MS);
  }

  readonly release = (): void => {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    // In the next turn, by when what was sent in this one has left.
    for (const answer of this.#answers.splice(0)) setImmediate(answer);
  };
}
