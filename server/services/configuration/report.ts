import type { Problem } from './problems.ts';
import type { FieldChange } from './values.ts';

/** One thing that `apply` changes. To remove a setting is to reset it. */
export interface Change {
  section: string;
  key: string;
  action: 'create' | 'update' | 'move' | 'remove';
  fields: FieldChange[];
}

/** The answer to `diff` and `apply`. With any problem, nothing was changed. */
export interface Report {
  changes: Change[];
  /** What the file's sections do not name, and only `prune` would remove. */
  extras: Pick<Change, 'section' | 'key'>[];
  problems: Problem[];
}

/** What `diff` and `apply` are sent. */
export interface Submission {
  configuration: Record<string, unknown>;
  /** The values of the variables that it names. */
  secrets: Record<string, string>;
  prune: boolean;
}

/** The answer to `export`. */
export interface Exported {
  configuration: Record<string, unknown>;
  /** The variables that it names, each with what it is for. */
  variables: { name: string; section: string; key: string; field: string }[];
  /** The sections that the caller may not see. */
  leftOut: string[];
}
