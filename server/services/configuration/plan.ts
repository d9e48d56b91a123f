// Pure: which thing of the file is which thing of the server.
import type { Part, Present, Wanted } from './part.ts';
import type { FieldChange } from './values.ts';

export interface Pair {
  wanted: Wanted;
  /** Undefined if it has to be created. */
  present: Present | undefined;
  fields: FieldChange[];
}

export interface Plan {
  /** In the order of the file. */
  pairs: Pair[];
  /** What the file does not name. */
  extras: Present[];
}

export function isChange({ present, fields }: Pair): boolean {
  return !present || fields.length > 0;
}

/** Where keys repeat, equal items find each other first, and the others go by their order. */
export function planOf(
  part: Pick<Part, 'differences'>,
  wanted: Wanted[],
  present: Present[],
): Plan {
  const unpaired = Map.groupBy(present, ({ key }) => key);
  const takeEqual = ({ key, item }: Wanted): Present | undefined => {
    const namesakes = unpaired.get(key) ?? [];
    const at = namesakes.findIndex((one) => part.differences(one.item, item).length === 0);
    return at < 0 ? undefined : namesakes.splice(at, 1)[0];
  };
  const equals = wanted.map(takeEqual);
  const pairs = wanted.map((one, at): Pair => {
    if (equals[at]) return { wanted: one, present: equals[at], fields: [] };
    const other = unpaired.get(one.key)?.shift();
    return {
      wanted: one,
      present: other,
      fields: other ? part.differences(other.item, one.item) : [],
    };
  });
  const left = new Set([...unpaired.values()].flat());
  return {
    pairs,
    extras: present.filter((one) => left.has(one) && !one.builtIn && !one.neverPruned),
  };
}

/** What must be moved last, in this order, for each rank to have the order of the file. */
export function movesOf(part: Pick<Part, 'rankOf'>, { pairs }: Plan, present: Present[]): Pair[] {
  const places = new Map(present.map((one, at) => [one, at]));
  const lastPlaces = new Map<unknown, number>();
  return pairs.filter((pair) => {
    const place = pair.present && places.get(pair.present);
    if (place === undefined) return false;
    const rank = part.rankOf?.(pair.wanted.item);
    const isInOrder = place > (lastPlaces.get(rank) ?? -1);
    lastPlaces.set(rank, isInOrder ? place : Number.POSITIVE_INFINITY);
    return !isInOrder;
  });
}
