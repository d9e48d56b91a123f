const MAX_QUOTED_LENGTH = 60;

/** A mistake in a file that its owner can mend. The message is shown without a stack. */
export class FileError extends Error {
  readonly line: number | undefined;
  /** The column, if one cell is at fault. */
  readonly column: string | undefined;

  constructor(message: string, line?: number, column?: string) {
    super(line === undefined ? message : `Line ${line}: ${message}`);
    this.line = line;
    this.column = column;
  }
}

export function quoted(value: string): string {
  return JSON.stringify(
    value.length > MAX_QUOTED_LENGTH ? `${value.slice(0, MAX_QUOTED_LENGTH)}…` : value,
  );
}

/**
 * A `FileError` for one cell. `cause` continues the sentence: `Line 7: nights "two" is not a whole
 * number.`
 */
export function cellError(line: number, column: string, value: string, cause: string): FileError {
  if (value === '')
    return new FileError(`${column} is empty: fill it in, or remove the row.`, line, column);
  return new FileError(`${column} ${quoted(value)} ${cause}.`, line, column);
}
