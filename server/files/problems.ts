import { ConflictError, ValidationError } from '../core/errors/user-errors.ts';
import type { FileError } from './csv/file-error.ts';

export const MAX_NAMED_PROBLEMS = 10_000;

/** `invalid`: the file is wrong in itself. `conflict`: it contradicts what is recorded. */
export type ProblemKind = 'invalid' | 'conflict';

/** What is wrong with a file. */
export class Problems {
  readonly #named: Pick<FileError, 'line' | 'message'>[] = [];
  #count = 0;
  #isInvalid = false;
  readonly #ending: string;

  constructor(onlyCompares = false) {
    this.#ending = onlyCompares ? 'Nothing was compared.' : 'Nothing was imported.';
  }

  get count(): number {
    return this.#count;
  }

  /** `count` includes those that there was no room to name. */
  add(kind: ProblemKind, errors: FileError[], count: number = errors.length): void {
    this.#count += count;
    this.#isInvalid ||= kind === 'invalid' && count > 0;
    for (const { line, message } of errors.slice(0, MAX_NAMED_PROBLEMS - this.#named.length)) {
      this.#named.push({ line, message });
    }
  }

  /** The error's message has a line for each problem. */
  throwIfAny(): void {
    if (this.#count === 0) return;
    const named = this.#named.toSorted((a, b) => (a.line ?? Infinity) - (b.line ?? Infinity));
    const unnamed = this.#count - named.length;
    const message = [
      ...named.map((problem) => problem.message),
      ...(unnamed > 0 ? [`There are ${unnamed} more problems.`] : []),
      this.#ending,
    ].join('\n');
    if (!this.#isInvalid) throw new ConflictError(message);
    const issues = named.map(({ line, message }) => {
      return { path: line === undefined ? ['csv'] : ['csv', String(line)], message };
    });
    throw Object.assign(new ValidationError(issues, MAX_NAMED_PROBLEMS), { message });
  }
}
