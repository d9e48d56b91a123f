import { z } from 'zod';
import { authorize, requireModule } from '../../core/caller.ts';
import type { Part, Wanted } from './part.ts';
import { checked, likelyMeant, type Problem } from './problems.ts';
import type { ConfigSection } from './section.ts';
import type { Shape } from './shape.ts';
import { differences, isMapping, isSame, type Path, valueAt } from './values.ts';

/** Drops the keys that are null or unknown, but leaves secrets and free JSON as they are. */
function tidied(value: unknown, shape: Shape, path: Path, problems: Problem[]): unknown {
  if (shape.isSecret) return value;
  if (Array.isArray(value))
    return value.map((one, at) => tidied(one, shape.at(at), [...path, at], problems));
  if (!isMapping(value)) return value;
  const { keys } = shape;
  const entries = Object.entries(value).flatMap(([key, one]) => {
    if (keys && !keys.includes(key)) {
      const meant = likelyMeant(key, keys);
      const advice = meant ? `did you mean ${meant}?` : `the keys here are ${keys.join(', ')}`;
      problems.push({ path: [...path, key], message: `is not a known key: ${advice}` });
      return [];
    }
    return keys && one == null ? [] : [[key, tidied(one, shape.at(key), [...path, key], problems)]];
  });
  return Object.fromEntries(entries);
}

/** The fields that the rule names, outer ones first. */
function* fieldsOf(value: unknown, shape: Shape, path: Path = []): Generator<Path> {
  if (Array.isArray(value)) {
    for (const [at, one] of value.entries()) yield* fieldsOf(one, shape.at(at), [...path, at]);
  } else if (isMapping(value)) {
    for (const [key, one] of Object.entries(value)) {
      if (shape.keys) yield [...path, key];
      yield* fieldsOf(one, shape.at(key), [...path, key]);
    }
  }
}

function without(value: unknown, [step, ...rest]: Path): unknown {
  if (Array.isArray(value)) return value.map((one, at) => (at === step ? without(one, rest) : one));
  if (!isMapping(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, one]) => {
      if (key !== step) return [[key, one]];
      return rest.length > 0 ? [[key, without(one, rest)]] : [];
    }),
  );
}

/** A module's section, for the engine. */
export function listPart(module: string, section: ConfigSection): Part {
  const { name, item: rule, role, readRole = role, tenants = 'none' } = section;
  const compare: Part['differences'] = (before, after) =>
    differences(before, after, section.keyOrderMatters);
  return {
    name,
    after: section.after ?? [],
    ordered: section.ordered,
    prepare: section.prepare?.bind(section),
    create: section.create.bind(section),
    update: section.update.bind(section),
    remove: section.remove.bind(section),
    moveLast: section.moveLast?.bind(section),
    rankOf: section.rankOf?.bind(section),
    isRemoval: section.isRemoval?.bind(section),
    differences: compare,
    rule: () => z.array(rule).nullish().describe(section.description),
    write: (items) => items.map(({ item }) => item),

    authorize(caller, purpose) {
      requireModule(caller, module);
      authorize(caller, { role: purpose === 'export' ? readRole : role, tenants }, undefined);
    },

    parse(given, shape, _caller, problems) {
      if (given == null) return [];
      if (!Array.isArray(given)) {
        problems.push({ path: [name], message: 'must be a list: begin each item with a dash' });
        return [];
      }
      const indexes = new Map<string, number>();
      return given.flatMap((one, at): Wanted[] => {
        const path = [name, at];
        const valid = checked(rule, tidied(one, shape.at(at), path, problems), path, problems);
        if (!valid) return [];
        const key = section.keyOf(valid.value);
        if (section.ordered || !indexes.has(key)) {
          indexes.set(key, at);
          return [{ key, item: valid.value, path }];
        }
        const message = `is a duplicate: ${name}[${indexes.get(key)}] is ${key} too`;
        problems.push({ path, message });
        return [];
      });
    },

    async read(context, shape) {
      return (await section.read(context)).map((stored) => {
        const tidy = tidied(stored.item, shape.at(0), [], []);
        // What an earlier release stored may break today's rule, and must still be seen.
        const item = rule.safeParse(tidy).data ?? tidy;
        return { ...stored, item, key: section.keyOf(item) };
      });
    },

    // By trial, as one field's default may depend on another field.
    shortened(item, shape) {
      let short = tidied(item, shape.at(0), [], []);
      for (const field of fieldsOf(short, shape.at(0))) {
        if (valueAt(short, field) === undefined) continue;
        const shorter = without(short, field);
        const { data } = rule.safeParse(shorter);
        if (isSame(item, data) && compare(item, data).length === 0) short = shorter;
      }
      return short;
    },
  };
}
