/** An answer of the domain that is not a success. Mutations return it as a member of their union. */
export abstract class UserError extends Error {
  abstract readonly code: string;
  /** Nothing was done, and the same request may succeed later: so nobody stores this answer. */
  readonly isPassing: boolean = false;
  /** A field with `hasOwnId` gives it to every attempt: it is stored, or follows from the input alone. */
  readonly isSettled: boolean = false;
  /** False for one that tells of work which may have been done, such as a call that timed out. */
  readonly changedNothing: boolean = true;

  constructor(message: string) {
    // These are answers, made by the thousand in a rush, and nobody reads their stacks.
    const limit = Error.stackTraceLimit;
    Error.stackTraceLimit = 0;
    super(message);
    Error.stackTraceLimit = limit;
  }
}

export interface ValidationIssue {
  path: string[];
  message: string;
}

const MAX_ISSUES = 20;

/** The input is not valid. Each issue has the path of its value. */
export class ValidationError extends UserError {
  readonly code = 'VALIDATION_FAILED';
  override readonly isSettled: boolean = true;
  readonly issues: ValidationIssue[];

  constructor(issues: ValidationIssue[], maxIssues: number = MAX_ISSUES) {
    const shown = issues.slice(0, maxIssues);
    const sentences = shown.map(({ path, message }) => `${path.join('.') || 'input'}: ${message}`);
    super(sentences.join('; '));
    this.issues = shown;
  }

  static at(path: string, message: string): ValidationError {
    return new ValidationError([{ path: path.split('.'), message }]);
  }
}

/** What the request names does not exist. */
export class NotFoundError extends UserError {
  readonly code = 'NOT_FOUND';
}

/** The request does not fit the present state, such as a name that is taken. */
export class ConflictError extends UserError {
  readonly code = 'CONFLICT';
}
