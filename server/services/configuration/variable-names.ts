import { createHash } from 'node:crypto';
import type { ConfigSecret } from './secret.ts';

/** Which secret of which thing. */
export interface SecretPlace {
  section: string;
  key: string;
  field: string;
}

export function placeId({ section, key, field }: SecretPlace): string {
  return JSON.stringify([section, key, field]);
}

function inCapitals(text: string): string {
  const words = text.replaceAll(/([a-z0-9])([A-Z])/g, '$1 $2').match(/[A-Za-z0-9]+/g) ?? [];
  return words.join('_').toUpperCase().slice(0, 50);
}

/** Gives each secret of an export its variable. */
export class VariableNames {
  readonly #kept: Map<string, string>;
  readonly #reserved: Set<string>;
  readonly #given = new Map<string, ConfigSecret>();

  /** `kept` has the names of an earlier file, by `placeId`. */
  constructor(kept: Map<string, string>) {
    this.#kept = kept;
    this.#reserved = new Set(kept.values());
  }

  /** Secrets go on sharing a variable while they are equal. Only one who `mayCompare` learns if they are. */
  nameOf(place: SecretPlace, secret: ConfigSecret, mayCompare: boolean): string {
    const kept = this.#kept.get(placeId(place));
    const sharer = kept === undefined ? undefined : this.#given.get(kept);
    const isApart = sharer && mayCompare && sharer.reveal() !== secret.reveal();
    const name = kept === undefined || isApart ? this.#invent(place) : kept;
    if (!this.#given.has(name)) this.#given.set(name, secret);
    return name;
  }

  #invent(place: SecretPlace): string {
    const { section, key, field } = place;
    const hash = createHash('sha256').update(placeId(place)).digest('hex').slice(0, 6);
    const join = (...words: string[]): string => words.map(inCapitals).filter(Boolean).join('_');
    const hashed = `${join(section, key)}_${hash.toUpperCase()}_${join(field)}`;
    // Other keys, such as Chinese ones, lose too much in capitals to stay apart from later ones.
    let name = /^(?=.{1,50}$)[a-z0-9]+(-[a-z0-9]+)*$/.test(key)
      ? join(section, key, field)
      : hashed;
    for (let count = 1; this.#reserved.has(name); count++)
      name = count === 1 ? hashed : `${hashed}_${count}`;
    this.#reserved.add(name);
    return name;
  }
}
