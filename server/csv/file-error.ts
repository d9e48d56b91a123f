const MAX_QUOTED_LENGTH = 60;

/** A mistake in a file that its owner can mend. The message is shown without a stack. */
export class FileError extends Error {
  constructor(message: string, line?: number) {
    super(line === undefined ? message : `Line ${line}: ${message}`);
  }
}

/** `cause` continues the sentence: `Line 7: nights "two" is not a whole number.` */
export function cellError(line: number, column: string, value: string, cause: string): FileError {
  const shown = value.length > MAX_QUOTED_LENGTH ? `${value.slice(0, MAX_QUOTED_LENGTH)}…` : value;
  return new FileError(`${column} ${JSON.stringify(shown)} ${cause}.`, line);
}
