import type { z } from 'zod';

export type JsonSchema = z.core.JSONSchema.JSONSchema;
type Given = JsonSchema | boolean | undefined;

const MAX_REFERENCE_DEPTH = 16;

/** The plain schemas among which a value may choose. */
function alternativesOf(root: JsonSchema, schema: Given, depth = 0): JsonSchema[] {
  if (!schema || depth > MAX_REFERENCE_DEPTH) return [];
  if (schema === true) return [{}];
  const { $ref, anyOf = [], oneOf = [], allOf = [] } = schema;
  const target = $ref && (root.definitions as Record<string, JsonSchema>)[$ref.split('/')[2] ?? ''];
  const inner = [...(target ? [target] : []), ...anyOf, ...oneOf, ...allOf];
  return inner.length > 0 ? inner.flatMap((one) => alternativesOf(root, one, depth + 1)) : [schema];
}

/** What the file's JSON Schema says of one place in it. Both the server and the command ask. */
export class Shape {
  readonly #inner = new Map<string | number, Shape>();
  readonly #root: JsonSchema;
  readonly #alternatives: JsonSchema[];

  constructor(root: JsonSchema, schemas: Given[] = [root]) {
    this.#root = root;
    this.#alternatives = schemas.flatMap((schema) => alternativesOf(root, schema));
  }

  /** False where text may be written out as well. */
  get isSecret(): boolean {
    return this.#alternatives.some(({ writeOnly }) => writeOnly) && !this.allows('string');
  }

  /** The only keys that a mapping may have here. Undefined where it may have any. */
  get keys(): string[] | undefined {
    const mappings = this.#allowing('object');
    if (mappings.length === 0 || mappings.some((one) => one.additionalProperties !== false))
      return undefined;
    return [...new Set(mappings.flatMap(({ properties = {} }) => Object.keys(properties)))];
  }

  allows(...types: string[]): boolean {
    return types.some((type) => this.#allowing(type).length > 0);
  }

  at(step: string | number): Shape {
    // A long list, or an alias, asks about one place many times.
    const isPlainList = this.#alternatives.every(({ items }) => !Array.isArray(items));
    const place = typeof step === 'number' && isPlainList ? 0 : step;
    const inner = this.#inner.get(place) ?? this.#find(place);
    this.#inner.set(place, inner);
    return inner;
  }

  #find(step: string | number): Shape {
    if (typeof step === 'number') {
      const lists = this.#allowing('array');
      return new Shape(
        this.#root,
        lists.map(({ items = true }) => (Array.isArray(items) ? items[step] : items)),
      );
    }
    return new Shape(
      this.#root,
      this.#allowing('object').map(({ properties = {}, additionalProperties = true }) =>
        Object.hasOwn(properties, step) ? properties[step] : additionalProperties,
      ),
    );
  }

  #allowing(wanted: string): JsonSchema[] {
    return this.#alternatives.filter(
      ({ type }) => !type || [type].flat().some((one) => one === wanted),
    );
  }
}
