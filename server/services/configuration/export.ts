import type { Part, Present } from './part.ts';
import type { Exported } from './report.ts';
import { SecretReference } from './secret.ts';
import type { ConfigContext } from './section.ts';
import type { Shape } from './shape.ts';
import { refusalOf } from './submission.ts';
import { mapSecrets, valueAt } from './values.ts';
import { placeId, VariableNames } from './variable-names.ts';

/** By code units, which no locale changes. */
function byKey(one: Present, other: Present): number {
  return Number(one.key > other.key) - Number(one.key < other.key);
}

function variablesIn(
  previous: object,
  parts: Part[],
  root: Shape,
  { caller }: ConfigContext,
): Map<string, string> {
  const names = new Map<string, string>();
  for (const part of parts) {
    const section = part.name;
    for (const { key, item } of part.parse(
      valueAt(previous, [section]),
      root.at(section),
      caller,
      [],
    )) {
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
  const names = new VariableNames(variablesIn(previous, parts, root, context));
  const exported: Exported = { configuration: {}, variables: [], leftOut: [] };
  const mayChange = (part: Part): boolean => !refusalOf(part, context.caller, 'change');
  const visible = parts.filter((part) => !refusalOf(part, context.caller, 'export'));
  const mayCompare = visible.every(mayChange);
  for (const part of visible) {
    const [section, shape] = [part.name, root.at(part.name)];
    const present = (await part.read(context, shape)).filter(({ builtIn }) => !builtIn);
    const items = (part.ordered ? present : present.sort(byKey)).map(({ key, item }) => ({
      key,
      item: mapSecrets(part.shortened(item, shape), (secret, path) => {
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
