import type { ReactNode } from 'react';
import type { RouteOptions } from '../api/routes.ts';
import type { Role } from '../generated/graphql.ts';
import type { Form } from '../ui/form.tsx';
import type { ImportResult } from './upload.ts';

/** What `ImportForm` needs to know of a kind of file. */
export interface ImportFormProps<Options extends RouteOptions, Preview> {
  /** The route is `POST /imports/<name>`. */
  name: string;
  /** `OPERATOR` by default. */
  needs?: Role;
  /** Names the file's columns. */
  description: string;
  /** The columns' names in the chosen language, for the problems. The reader must know each. */
  columns?: Record<string, string>;
  /** The label of each of the result's counts that is shown. */
  counts: Record<string, string>;
  /** The label of each kind of the result's `newIds` that is shown. */
  newIds?: Record<string, string>;
  /** The counts that are changes. If all of them are 0, the import changed nothing. */
  changes?: string[];
  /** Asks how to read 03/04/2031. */
  hasDates?: boolean;
  /** As the route's kind says. */
  withoutImportId?: boolean;
  /** The route's own options, with the values that they begin with. */
  initial?: Options;
  fields?(form: Form<Options>): ReactNode;
  /** Says what is still to be chosen. There is no preview until it returns nothing. */
  missing?(options: Options): string | undefined;
  /** What the confirmation says before the counts. */
  consequence?(options: Options): string;
  /** Shown below the counts of the dry run. */
  preview?(result: ImportResult<Preview>): ReactNode;
  /** Shown after the import, such as links to what it loaded. It gets the dry run's `preview`. */
  after?(result: ImportResult<Preview>): ReactNode;
}
