import type { Part, Present, Wanted } from './part.ts';
import type { Exported } from './report.ts';
import { ConfigSecret, SecretReference } from './secret.ts';
import type { ConfigContext } from './section.ts';
import type { Shape } from './shape.ts';
import { refusalOf } from './submission.ts';
import { hiddenLike, isMapping, mapSecrets, valueAt } from './values.ts';
import { placeId, VariableNames } from './variable-names.ts';

/** By code units, which no locale changes. */
function byKey(one: Present, other: Present): number {
  return Number(one.key > other.key) - Number(one.key < other.key);
}

/** A reference stays, even where its value is the default that an export leaves out. */
function withReferences(short: unknown, whole: unknown, earlier: unknown): unknown {
  if (!isMapping(short) || !isMapping(whole)) return hiddenLike(short, earlier);
  return Object.fromEntries(
    Object.entries(whole).flatMap(([key, one]) => {
      const old = valueAt(earlier, [key]);
      if (Object.hasOwn(short, key)) return [[key, withReferences(short[key], one, old)]];
      const isKept = old instanceof SecretReference && typeof one === 'string';
      return isKept ? [[key, new ConfigSecret(one)]] : [];
    }),
  );
}

function variablesIn(earlier: Map<string, Wanted[]>): Map<string, string> {
  const names = new Map<string, string>();
  for (const [section, items] of earlier) {
    for (const { key, item } of items) {
      mapSecrets(item, (secret, path) => {
        if (secret instanceof SecretReference)
          names.set(placeId({ section, key, field: path.join('.') }), secret.variable);
      });
    }
  }
  return names;
}

/** All that the caller may see. Secrets keep the variables that they have in `previous`. */
export async function exportParts(
  parts: Part[],
  root: Shape,
  context: ConfigContext,
  previous: object,
): Promise<Exported> {
  const earlier = new Map(
    parts.map((part) => [
      part.name,
      part.parse(valueAt(previous, [part.name]), root.at(part.name), context.caller, []),
    ]),
  );
  const names = new VariableNames(variablesIn(earlier));
  const exported: Exported = { configuration: {}, variables: [], leftOut: [] };
  const mayChange = (part: Part): boolean => !refusalOf(part, context.caller, 'change');
  const visible = parts.filter((part) => !refusalOf(part, context.caller, 'export'));
  const mayCompare = visible.every(mayChange);
  for (const part of visible) {
    const [section, shape] = [part.name, root.at(part.name)];
    const present = (await part.read(context, shape)).filter(({ builtIn }) => !builtIn);
    const old = new Map(earlier.get(section)?.map(({ key, item }) => [key, item]));
    const written = (key: string, item: unknown): unknown =>
      withReferences(part.shortened(item, shape), item, old.get(key));
    const items = (part.ordered ? present : present.sort(byKey)).map(({ key, item }) => ({
      key,
      item: mapSecrets(written(key, item), (secret, path) => {
        const place = { section, key, field: path.join('.') };
        const name = names.nameOf(place, secret, mayCompare);
        exported.variables.push({ name, ...place });
        return { env: name };
      }),
    }));
    exported.configuration[section] = part.write(items);
  }
  exported.leftOut = parts.filter((part) => !visible.includes(part)).map(({ name }) => name);
  return exported;
}
