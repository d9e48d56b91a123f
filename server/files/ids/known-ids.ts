import {
  type Damage,
  type DamageKind,
  damageInWords,
  damageOf,
  numberDamageOf,
  type Search,
} from './damage.ts';
import { idKey, quotedId } from './spelling.ts';

const MAX_NAMED = 3;
const IF_RIGHT = '. If it is right, give --allow-similar-ids or allowSimilarIds';

/** The id that a cell means, or the cause for a `cellError`. */
export type IdMatch =
  | { id: string }
  | {
      problem: string;
      isAmbiguous?: boolean;
      /** Set if only its own looks speak against it, and no id that it may have been. */
      looks?: DamageKind;
    };

export interface MatchOptions {
  /** The cell was marked as text, so its looks alone tell nothing. */
  isGuarded?: boolean;
  /** Lets in what may be an honest id. */
  allowSimilarIds?: boolean;
  /** No new id will be let in, so a refusal does not say how. */
  isClosed?: boolean;
}

function named(ids: string[]): string {
  const first = ids.slice(0, MAX_NAMED).map(quotedId).join(' / ');
  return ids.length > MAX_NAMED ? `${first} / …` : first;
}

/** The stored ids of one kind, among which it finds the one that a file's cell means. */
export class KnownIds {
  readonly #ids: ReadonlySet<string>;
  /** Each is made when it is first needed, which in most files is never. */
  readonly #indexes = new Map<string, Map<string | undefined, string[]>>();

  constructor(ids: Iterable<string>) {
    this.#ids = new Set(ids);
  }

  has(id: string): boolean {
    return this.#ids.has(id);
  }

  /** Undefined for a sound id that is new. */
  match(text: string, options: MatchOptions = {}): IdMatch | undefined {
    if (this.has(text)) return { id: text };
    const key = idKey(text);
    if (key === '') return { problem: 'has only spaces or invisible characters: fill it in' };
    const same = this.#find({ name: 'same', traceOf: (id) => id, traces: [key] });
    if (same.length > 1) {
      return {
        problem: `may mean any of ${named(same)}: write it exactly as one of them is stored`,
        isAmbiguous: true,
      };
    }
    if (same[0] !== undefined) return { id: same[0] };
    return this.#judge(damageOf(key), options) ?? this.#judge(numberDamageOf(key), options);
  }

  #judge(
    damage: Damage | undefined,
    { isGuarded, allowSimilarIds, isClosed }: MatchOptions,
  ): IdMatch | undefined {
    if (!damage) return undefined;
    const { kind, searches } = damage;
    const certainty = isGuarded && kind !== 'lost' ? 'possible' : damage.certainty;
    if (allowSimilarIds && certainty !== 'certain') return undefined;
    const was = searches.map((search) => this.#find(search)).find((ids) => ids.length > 0);
    if (!was && certainty === 'possible') return undefined;
    const problem =
      damageInWords(kind, was && named(was)) +
      (isClosed || certainty === 'certain' ? '' : IF_RIGHT);
    return was ? { problem } : { problem, looks: kind };
  }

  /** Gives a few more than a message names, at most. */
  #find({ name, traceOf, traces }: Search): string[] {
    const index = this.#indexes.get(name) ?? Map.groupBy(this.#ids, (id) => traceOf(idKey(id)));
    this.#indexes.set(name, index);
    return [...new Set(traces.flatMap((trace) => index.get(trace)?.slice(0, MAX_NAMED + 1) ?? []))];
  }
}
