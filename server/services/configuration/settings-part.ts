import { z } from 'zod';
import { authorize, mayUseModule } from '../../core/caller.ts';
import { ValidationError } from '../../core/errors/user-errors.ts';
import type { SettingState, Settings } from '../settings/settings.ts';
import type { Part, Wanted } from './part.ts';
import { checked, likelyMeant, type Problem } from './problems.ts';
import { differences, isMapping, isSame } from './values.ts';

const NAME = 'settings';

function ruleOf({ rule, type, min, max, description, default: usual }: SettingState): z.ZodType {
  const range = type === 'INTEGER' && { type: 'integer', minimum: min, maximum: max };
  return rule.meta({ description, default: usual, ...range }).optional();
}

/** The line says which setting is meant, so the names of the mutations' arguments are dropped. */
function withoutArgument(error: unknown): never {
  if (!(error instanceof ValidationError)) throw error;
  throw new ValidationError(error.issues.map((one) => ({ ...one, path: one.path.slice(1) })));
}

/** Each setting is an item, which a reset removes. They come last, as one may name an item. */
export function settingsPart(settings: Settings, after: string[]): Part {
  const TOGETHER = { isOneOfMany: true };
  return {
    name: NAME,
    after,
    differences,
    shortened: (value) => value,
    write: (items) => Object.fromEntries(items.map(({ key, item }) => [key, item])),

    rule: () =>
      z
        .object(Object.fromEntries(settings.list().map((one) => [one.key, ruleOf(one)])))
        .nullish()
        .describe('Settings by their keys. With --prune, the others go back to their defaults.'),

    authorize: (caller, purpose) =>
      authorize(caller, { role: purpose === 'export' ? 'VIEWER' : 'ADMIN', tenants: 'none' }, null),

    parse(given, _shape, caller, problems) {
      if (given == null) return [];
      if (!isMapping(given)) {
        problems.push({ path: [NAME], message: 'must be a mapping of keys to values' });
        return [];
      }
      const known = new Map(settings.list().map((one) => [one.key, one]));
      return Object.entries(given).flatMap(([key, value]): Wanted[] => {
        const [path, declared] = [[NAME, key], known.get(key)];
        if (declared && mayUseModule(caller, declared.module)) {
          const item = value === null && declared.type !== 'JSON' ? declared.default : value;
          return checked(declared.rule, item, path, problems) ? [{ key, item, path }] : [];
        }
        const meant = problems.length < 100 && likelyMeant(key, [...known.keys()]);
        const advice = meant
          ? `did you mean ${meant}?`
          : 'write its whole key, or turn its module on';
        const message = declared
          ? `needs the module ${declared.module}, and this key is limited to others`
          : `is no setting of a module that is on: ${advice}`;
        problems.push({ path, message });
        return [];
      });
    },

    async read({ transaction, caller }) {
      const stored = await settings.readAsSet(transaction);
      return settings
        .list()
        .filter(({ module }) => mayUseModule(caller, module))
        .map(({ key, default: usual }) => {
          const item = stored.has(key) ? stored.get(key) : usual;
          return { id: key, key, item, builtIn: isSame(item, usual) };
        });
    },

    create: () => Promise.reject(new Error('Every setting exists.')),
    update: ({ transaction, caller }, value, { id }) =>
      settings.set(transaction, caller, id, value, TOGETHER).catch(withoutArgument),
    remove: ({ transaction, caller }, { id }) =>
      settings.reset(transaction, caller, id, TOGETHER).catch(withoutArgument),

    async verify({ transaction }, changedKeys) {
      const changed = settings.list().filter(({ key }) => changedKeys.includes(key));
      const problems: Problem[] = [];
      for (const [module, ofModule] of Map.groupBy(changed, (one) => one.module)) {
        const message = await settings.problemOf(transaction, module);
        if (!message) continue;
        const named = ofModule.find(({ key }) => message.includes(key.replace(/.*\./, '')));
        problems.push({ path: [NAME, (named ?? ofModule[0])?.key ?? ''], message });
      }
      return problems;
    },
  };
}
