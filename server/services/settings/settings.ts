import { type Caller, requireModule } from '../../core/caller.ts';
import { NotFoundError, ValidationError } from '../../core/errors/user-errors.ts';
import { parse } from '../../core/input-rules.ts';
import type { Logger } from '../../core/logger.ts';
import { type Loop, startLoop } from '../../core/loop.ts';
import type { Database } from '../../database/database.ts';
import { query } from '../../database/query.ts';
import type { EntityManager } from '../../database/store.ts';
import type { Transaction } from '../../database/transaction.ts';
import { audit } from '../audit/audit.ts';
import type { Setting, SettingMap, SettingValues } from './declaration.ts';
import { StoredSetting } from './entities.ts';

const REFRESH_PAUSE_MS = 1000;

export interface SettingState extends Setting {
  module: string;
  value: unknown;
  isDefault: boolean;
}

interface SettingOwner {
  name: string;
  settings?: SettingMap;
  checkSettings?(values: SettingValues<SettingMap>): string | undefined;
}

interface ChangeOptions {
  /** It skips `checkSettings`: the caller asks `problemOf` once it has made all its changes. */
  isOneOfMany?: boolean;
}

/** The settings of all modules. Values are read from memory, and follow the database. */
export class Settings {
  readonly #database: Database;
  readonly #log: Logger;
  readonly #states = new Map<string, SettingState>();
  readonly #owners = new Map<string, SettingOwner>();
  readonly #reportedInvalid = new Set<string>();
  #localChanges = 0;

  constructor(database: Database, log: Logger) {
    this.#database = database;
    this.#log = log;
  }

  declare(owner: SettingOwner): SettingValues<SettingMap> {
    const { name: module, settings: declared = {} } = owner;
    this.#owners.set(module, owner);
    const values = {};
    for (const [name, setting] of Object.entries(declared)) {
      this.#states.set(setting.key, {
        ...setting,
        module,
        value: setting.default,
        isDefault: true,
      });
      Object.defineProperty(values, name, {
        enumerable: true,
        get: () => this.#states.get(setting.key)?.value,
      });
    }
    return values;
  }

  async start(): Promise<Loop> {
    await this.#refresh();
    return startLoop('reading settings', REFRESH_PAUSE_MS, this.#log, () => this.#refresh());
  }

  list(module?: string | null): SettingState[] {
    return [...this.#states.values()]
      .filter((state) => module == null || state.module === module)
      .sort((a, b) => (a.key < b.key ? -1 : 1));
  }

  async read({ em }: Transaction, module: string): Promise<SettingValues<SettingMap>> {
    return this.#valuesOf(module, await readStored(em));
  }

  /** The valid values that are stored, by their keys, as they were given. */
  async readAsSet({ em }: Transaction): Promise<Map<string, unknown>> {
    const stored = [...(await readStored(em))];
    return new Map(
      stored.filter(([key, value]) => this.#states.get(key)?.rule.safeParse(value).success),
    );
  }

  /** What is wrong with a module's stored values together, if anything. */
  async problemOf(transaction: Transaction, module: string): Promise<string | undefined> {
    return this.#owners.get(module)?.checkSettings?.(await this.read(transaction, module));
  }

  async set(
    transaction: Transaction,
    caller: Caller,
    key: string,
    value: unknown,
    options: ChangeOptions = {},
  ): Promise<SettingState> {
    const declared = this.#find(key);
    requireModule(caller, declared.module);
    const next = { ...declared, value: parse(declared.rule, value, ['value']), isDefault: false };
    const problem = await declared.check?.(next.value, transaction);
    if (problem) throw ValidationError.at('value', problem);
    await this.#recordChange(transaction, caller, 'settingSet', next, options);
    await transaction.query(
      `insert into platform_setting (key, value) values ($1, $2::text::jsonb)
       on conflict (key) do update set value = excluded.value`,
      [key, JSON.stringify(value)],
    );
    return next;
  }

  async reset(
    transaction: Transaction,
    caller: Caller,
    key: string,
    options: ChangeOptions = {},
  ): Promise<SettingState> {
    const next = this.#resolve(this.#find(key), new Map());
    requireModule(caller, next.module);
    const problem = await next.check?.(next.value, transaction);
    if (problem)
      throw ValidationError.at('key', `cannot go back to its default: the value ${problem}`);
    await this.#recordChange(transaction, caller, 'settingReset', next, options);
    await transaction.em.nativeDelete(StoredSetting, { key });
    return next;
  }

  async #recordChange(
    transaction: Transaction,
    caller: Caller,
    action: string,
    next: SettingState,
    { isOneOfMany }: ChangeOptions,
  ): Promise<void> {
    // There may be no row to lock, yet each change must be audited against the one before it.
    await transaction.query(`select pg_advisory_xact_lock(hashtext('platform_setting'))`);
    const stored = await readStored(transaction.em);
    if (!isOneOfMany) this.#assertConsistent(next, stored);
    const previous = this.#resolve(next, stored);
    await audit(transaction, caller, {
      action,
      target: next.key,
      before: { value: previous.value },
      after: { value: next.value },
    });
    transaction.afterCommit(() => {
      this.#localChanges++;
      this.#states.set(next.key, next);
    });
  }

  #assertConsistent(next: SettingState, stored: Map<string, unknown>): void {
    const values = this.#valuesOf(next.module, new Map(stored).set(next.key, next.value));
    const problem = this.#owners.get(next.module)?.checkSettings?.(values);
    if (problem) throw ValidationError.at('value', problem);
  }

  #valuesOf(module: string, stored: Map<string, unknown>): SettingValues<SettingMap> {
    const declared = Object.entries(this.#owners.get(module)?.settings ?? {});
    return Object.fromEntries(
      declared.map(([name, { key }]) => [name, this.#resolve(this.#find(key), stored).value]),
    );
  }

  #find(key: string): SettingState {
    const state = this.#states.get(key);
    if (state) return state;
    throw new NotFoundError('There is no setting with that key: the settings query lists them.');
  }

  #resolve(declared: SettingState, stored: Map<string, unknown>): SettingState {
    const { key, rule } = declared;
    const parsed = stored.has(key) ? rule.safeParse(stored.get(key)) : undefined;
    if (parsed?.success) return { ...declared, value: parsed.data, isDefault: false };
    // A newer release may have stored a value that this one does not accept.
    if (parsed && !this.#reportedInvalid.has(key)) {
      this.#reportedInvalid.add(key);
      this.#log.warn({ key }, 'a stored setting is not valid, so its default is in force');
    }
    return { ...declared, value: declared.default, isDefault: true };
  }

  async #refresh(): Promise<void> {
    const changesBefore = this.#localChanges;
    const stored = await readStored(this.#database.upkeep());
    // What was read may be older than a change that this instance has taken since.
    if (this.#localChanges !== changesBefore) return this.#refresh();
    for (const [key, state] of this.#states) this.#states.set(key, this.#resolve(state, stored));
  }
}

// In SQL, here and in `set`, because the ORM cannot tell JSON's null from a missing value.
async function readStored(em: EntityManager): Promise<Map<string, unknown>> {
  const rows = await query<{ key: string; value: unknown }>(
    em,
    'select key, value from platform_setting',
  );
  return new Map(rows.map(({ key, value }) => [key, value]));
}
