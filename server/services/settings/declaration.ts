import { z } from 'zod';
import { storableText, wholeNumber } from '../../core/input-rules.ts';
import type { Transaction } from '../../database/transaction.ts';

export type SettingType = 'BOOLEAN' | 'INTEGER' | 'TEXT' | 'CHOICE' | 'JSON';

interface SettingOptions<Value> {
  /** `<module>.<topic>.<name>`, with `_` for `-`, and the unit in the name. */
  key: string;
  default: Value;
  description: string;
  /**
   * What is wrong with a new value, if anything, where only the database can tell. It runs in the
   * transaction of `settingSet` or `settingReset`, and never for a value that is already in force.
   */
  check?(value: Value, transaction: Transaction): Promise<string | undefined>;
}

export interface Setting<Value = unknown> extends SettingOptions<Value> {
  type: SettingType;
  rule: z.ZodType<Value>;
  min?: number;
  max?: number;
  choices?: readonly string[];
}

export type SettingMap = Record<string, Setting>;

/** A module's `context.settings`. Each property gives the value in force when it is read. */
export type SettingValues<Declared extends SettingMap> = {
  readonly [Name in keyof Declared]: Declared[Name]['default'];
};

const MAX_TEXT_LENGTH = 2000;

function integer(options: SettingOptions<number> & { min: number; max: number }): Setting<number> {
  return { ...options, type: 'INTEGER', rule: wholeNumber(options.min, options.max) };
}

/** Declares a setting of each type. */
export const setting = {
  integer,

  /** Every duration may be as short as a second. */
  seconds: (options: SettingOptions<number> & { max: number }): Setting<number> =>
    integer({ ...options, min: 1 }),

  boolean: (options: SettingOptions<boolean>): Setting<boolean> => ({
    ...options,
    type: 'BOOLEAN',
    rule: z.boolean('must be true or false'),
  }),

  text: (options: SettingOptions<string>): Setting<string> => ({
    ...options,
    type: 'TEXT',
    rule: storableText.max(MAX_TEXT_LENGTH, `must have at most ${MAX_TEXT_LENGTH} characters`),
  }),

  choice: <const Choice extends string>(
    options: SettingOptions<NoInfer<Choice>> & { choices: readonly Choice[] },
  ): Setting<Choice> => ({
    ...options,
    type: 'CHOICE',
    rule: z.enum(options.choices, `must be one of ${options.choices.join(', ')}`),
  }),

  json: <Value>({
    schema,
    ...basics
  }: SettingOptions<NoInfer<Value>> & { schema: z.ZodType<Value> }): Setting<Value> => ({
    ...basics,
    type: 'JSON',
    rule: schema,
  }),
};

/** What is wrong with a module's declaration, if anything. */
export function declarationProblem(module: string, declared: Setting): string | undefined {
  const { key, rule } = declared;
  const prefix = module.replaceAll('-', '_');
  if (!key.startsWith(`${prefix}.`) || !/^[a-z0-9_]+(\.[a-z0-9_]+){2,}$/.test(key)) {
    return `rename it to the form ${prefix}.<topic>.<name>`;
  }
  if (!rule.safeParse(declared.default).success) return 'give it a default that it accepts';
  if (key.endsWith('_seconds') && !rule.safeParse(1).success) {
    return 'declare it with setting.seconds, as every duration accepts values from 1';
  }
  return undefined;
}
