import type { z } from 'zod';
import type { Caller, Role } from '../../core/caller.ts';
import type { Transaction } from '../../database/transaction.ts';

/** What a section works with. The transaction is the whole file's, and `diff` rolls it back. */
export interface ConfigContext {
  transaction: Transaction;
  caller: Caller;
  /** Whether `--prune` was given. */
  prune: boolean;
  /** It is a `diff`: take no lock that only a commit needs. */
  isTrial: boolean;
}

/** One thing that exists, as a section's `read` gives it. */
export interface StoredItem<Item> {
  /** Whatever `update` and `remove` need to find it. It never reaches the file. */
  id: string;
  /** As a file would have it, with every secret as a `ConfigSecret`. */
  item: Item;
  /** It exists without being configured: it is neither exported nor pruned, but a file may name it. */
  builtIn?: boolean;
  /** It is exported, but nothing is left to remove: it records that a built-in thing is gone, say. */
  neverPruned?: boolean;
}

/** What is about to happen to one section. `remove` is empty without `--prune`. */
export interface ConfigPlan<Item> {
  create: Item[];
  update: { item: Item; stored: StoredItem<Item> }[];
  remove: StoredItem<Item>[];
}

/**
 * A list in the configuration file. `create`, `update` and `remove` call the service methods of the
 * mutations, which check and audit. A `UserError` refuses the file at the item's line, or at the
 * field that a `ValidationError` names. What is refused is tried again after the other changes.
 */
export interface ConfigSection<Item = unknown> {
  /** Its key in the file, in camel case. */
  name: string;
  /** For editors. */
  description: string;
  /**
   * One item, with `.default()` or `.optional()` for what may be left out. Null counts as left out,
   * and an unknown key is refused. Stored items pass through it too, so it must accept its own output.
   * Put here whatever the service would trim, sort or fill in: a file is refused if what it says is
   * not what `read` gives afterwards.
   */
  item: z.ZodType<Item>;
  /** Names an item for people, and tells it from the others. It holds no generated id and no secret. */
  keyOf(item: Item): string;
  /**
   * For things that have no unique name, or whose order matters. Keys may then repeat. An export keeps
   * the order of `read`, and items are created in the order of the file.
   */
  ordered?: boolean;
  /** For an ordered section: makes `read` give it last of its rank. With it, another order is a difference. */
  moveLast?(context: ConfigContext, stored: StoredItem<Item>): Promise<unknown>;
  /** For `moveLast`: order matters only among items of one rank, such as a priority. */
  rankOf?(item: Item): string | number;
  /** The item says that a built-in thing is not wanted. Its `update` is shown as a removal. */
  isRemoval?(item: Item): boolean;
  /** Fields of free JSON in which the order of keys matters, such as `protocol.definition`. */
  keyOrderMatters?: string[];
  /** The sections that its items refer to. Those of modules that are off are ignored. */
  after?: string[];
  /** The role that `diff` and `apply` need: that of its mutations. */
  role: Role;
  /** The role that may see all but the secrets, and so may export it. By default `role`. */
  readRole?: Role;
  /** By default callers that are limited to tenants are refused. `filtered`: the section checks them. */
  tenants?: 'none' | 'filtered';
  /** All that exists, from the transaction and not from a mirror. Leave out what is retired. */
  read(context: ConfigContext): Promise<StoredItem<Item>[]>;
  /** Runs before its changes, if it has any: to free what two items swap, for example. If it refuses, they wait. */
  prepare?(context: ConfigContext, plan: ConfigPlan<Item>): Promise<unknown>;
  create(context: ConfigContext, item: Item): Promise<unknown>;
  /** Called only if they differ. What `item` lacks must be cleared. */
  update(context: ConfigContext, item: Item, stored: StoredItem<Item>): Promise<unknown>;
  /** Deletes or retires it. */
  remove(context: ConfigContext, stored: StoredItem<Item>): Promise<unknown>;
}

/** Declares a section for a module's `configuration`, and infers the type of its items. */
export function configSection<Rule extends z.ZodType>(
  section: { item: Rule } & Omit<ConfigSection<z.output<Rule>>, 'item'>,
): ConfigSection {
  return section;
}
