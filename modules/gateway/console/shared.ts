// What the pages of modules that require the gateway may import.
import type { Option } from 'ballast/console';

/** Names need not be unique, and codes are. */
export function optionsOfCarriers(
  carriers: { id: string; name: string; code: string }[],
): Option[] {
  const byName = Map.groupBy(carriers, ({ name }) => name);
  return carriers.map(({ id, name, code }) => ({
    value: id,
    label: byName.get(name)?.length === 1 ? name : `${name} (${code})`,
  }));
}
