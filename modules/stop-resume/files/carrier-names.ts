import { idKey, isUuid, KnownIds, normalize, ValidationError } from '../../../server/index.ts';
import type { Carrier } from '../../gateway/index.ts';

const fold = (text: string): string => idKey(normalize(text)).toLowerCase();

/** Carriers as people name them in files and flags: by code, id or name. */
export class CarrierNames {
  readonly #byId: ReadonlyMap<string, Carrier>;
  readonly #byCode: Map<string, Carrier[]>;
  readonly #codes: KnownIds;
  readonly #byFoldedCode: Map<string, Carrier[]>;
  readonly #byFoldedName: Map<string, Carrier[]>;

  constructor(byId: ReadonlyMap<string, Carrier>) {
    this.#byId = byId;
    this.#byCode = Map.groupBy(byId.values(), ({ code }) => code);
    this.#codes = new KnownIds(this.#byCode.keys());
    this.#byFoldedCode = Map.groupBy(byId.values(), ({ code }) => fold(code));
    this.#byFoldedName = Map.groupBy(byId.values(), ({ name }) => fold(name));
  }

  /** A problem continues a sentence that begins with the text. */
  find(text: string): { id: string } | { problem: string } {
    // Exports write the code, so the exact one outranks every other reading.
    const exact = this.#byCode.get(text)?.[0] ?? this.#byId.get(idKey(text).toLowerCase());
    if (exact) return exact;
    const folded = fold(text);
    const [one, other] = new Set([
      ...(this.#byFoldedCode.get(folded) ?? []),
      ...(this.#byFoldedName.get(folded) ?? []),
    ]);
    if (!one) return { problem: this.#whyUnknown(text) };
    return other ? { problem: `may mean ${one.code} or ${other.code}: give the code` } : one;
  }

  #whyUnknown(text: string): string {
    const match = this.#codes.match(text, { isClosed: true });
    return match && 'problem' in match
      ? match.problem
      : "is no carrier's code, name or id: the query carriers lists them";
  }

  /** For a filter. A deleted carrier, whose records and retired cards stay, has only its id. */
  idOf(option: string | undefined): string | undefined {
    if (option === undefined) return undefined;
    const found = this.find(option);
    if ('id' in found) return found.id;
    if (isUuid(option)) return option;
    throw ValidationError.at('carrier', found.problem);
  }

  existingIdOf(option: string | undefined): string | undefined {
    const found = option === undefined ? undefined : this.find(option);
    if (found && 'problem' in found) throw ValidationError.at('carrier', found.problem);
    return found?.id;
  }

  /** The id, for a carrier that has been deleted. */
  codeOf(id: string): string {
    return this.#byId.get(id)?.code ?? id;
  }

  /** By id. */
  codes(): Record<string, string> {
    return Object.fromEntries(this.#byId.values().map(({ id, code }) => [id, code]));
  }
}
