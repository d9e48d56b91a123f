import type { z } from 'zod';
import type { Caller } from '../../core/caller.ts';
import type { Problem } from './problems.ts';
import type { ConfigContext, ConfigSection, StoredItem } from './section.ts';
import type { Shape } from './shape.ts';
import type { FieldChange, Path } from './values.ts';

/** One thing that the file asks for. */
export interface Wanted {
  key: string;
  item: unknown;
  path: Path;
}

/** One thing that exists. */
export interface Present extends StoredItem<unknown> {
  key: string;
}

/** A section as the engine sees it: a module's list, or the mapping of settings. */
export interface Part
  extends Pick<
    ConfigSection,
    | 'name'
    | 'ordered'
    | 'prepare'
    | 'create'
    | 'update'
    | 'remove'
    | 'moveLast'
    | 'rankOf'
    | 'isRemoval'
  > {
  /** The parts that it may refer to. */
  after: string[];
  /** For the JSON Schema. */
  rule(): z.ZodType;
  /** Throws FORBIDDEN unless the caller may do that. */
  authorize(caller: Caller, purpose: 'export' | 'change'): void;
  /** The valid items of the file's section. It tells `problems` of the others. */
  parse(given: unknown, shape: Shape, caller: Caller, problems: Problem[]): Wanted[];
  read(context: ConfigContext, shape: Shape): Promise<Present[]>;
  differences(before: unknown, after: unknown): FieldChange[];
  /** The item without what may be left out. */
  shortened(item: unknown, shape: Shape): unknown;
  /** The file's section for these items. */
  write(items: Pick<Wanted, 'key' | 'item'>[]): unknown;
  /** What is wrong with the changed items together, once all have been changed. */
  verify?(context: ConfigContext, changedKeys: string[]): Promise<Problem[]>;
}
