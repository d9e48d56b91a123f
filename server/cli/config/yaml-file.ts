import {
  type Alias,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseDocument,
  type Scalar,
  visit,
  type YAMLMap,
} from 'yaml';
import { LIMITS } from '../../core/limits.ts';
import { type Problem, pathText } from '../../services/configuration/problems.ts';
import { VARIABLE_NAME } from '../../services/configuration/secret.ts';
import type { Shape } from '../../services/configuration/shape.ts';
import { isMapping, type Path, valueAt } from '../../services/configuration/values.ts';
import { syntaxProblem } from './yaml-syntax.ts';

/** With aliases written out, which is what stops a small file from growing without end. */
const MAX_VALUES = 300_000;
const MAX_CHARACTERS = 3 * 1024 * 1024;

export interface LineProblem {
  /** Undefined if it is about the whole file. */
  line: number | undefined;
  message: string;
}

/** Where a value was written, and where its parts were. */
interface Place {
  offset: number;
  parts?: Map<string | number, Place>;
}

interface Field {
  offset: number;
  node: unknown;
}

class TooLarge extends Error {}

function offsetOf(node: unknown, otherwise: number): number {
  return (node as Node | null)?.range?.[0] ?? otherwise;
}

/** A configuration file as JSON, read with the help of the server's schema. It holds no secret. */
export class YamlFile {
  /** Undefined if the file cannot be read at all. */
  readonly configuration: Record<string, unknown> | undefined;
  readonly problems: LineProblem[] = [];
  /** The environment variables that its secrets name, each with its section and item. */
  readonly references: { variable: string; path: Path }[] = [];
  readonly #lines = new LineCounter();
  readonly #anchored = new Map<Alias, Node | undefined>();
  readonly #root: Place = { offset: 0 };
  #values = 0;
  #characters = 0;

  constructor(text: string, shape: Shape) {
    // The library finds duplicates and anchors in quadratic time, so this class does both.
    const options = { lineCounter: this.#lines, uniqueKeys: false, prettyErrors: false };
    const document = parseDocument(text, { ...options, schema: 'core', resolveKnownTags: false });
    const tags = document.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED');
    for (const { pos, code } of [...document.errors, ...tags])
      this.#refuse(pos[0], syntaxProblem(code));
    if (this.problems.length > 0) return;
    try {
      this.#findAnchors(document.contents);
      const value = this.#read(document.contents, shape, [], this.#root) ?? {};
      if (isMapping(value)) this.configuration = value;
      else
        this.#refuse(
          0,
          'The file must be a mapping of sections, as `ballast config export` writes.',
        );
    } catch (error) {
      if (!(error instanceof TooLarge)) throw error;
    }
  }

  /** A problem that the server found, at the nearest place that the file has. */
  locate({ path, message }: Problem): LineProblem {
    if (path.length === 0) return { line: undefined, message };
    let place = this.#root;
    for (const step of path) {
      const inner = place.parts?.get(step);
      if (!inner) break;
      place = inner;
    }
    return { line: this.#lineAt(place.offset), message: `${pathText(path)}: ${message}` };
  }

  #lineAt(offset: number): number {
    return Math.max(1, this.#lines.linePos(offset).line);
  }

  #refuse(offset: number, message: string): void {
    this.problems.push({ line: this.#lineAt(offset), message });
  }

  #findAnchors(root: Node | null): void {
    const latest = new Map<string, Node>();
    visit(root, {
      Node: (_, node, ancestors) => {
        // A mapping's values are two levels below it.
        if (ancestors.length > 2 * (LIMITS.valueDepth + 2)) this.#refuseDepth(offsetOf(node, 0));
        if (isAlias(node)) this.#anchored.set(node, latest.get(node.source));
        else if (node.anchor) latest.set(node.anchor, node);
      },
    });
  }

  #refuseDepth(offset: number): never {
    this.#refuse(offset, `This is nested more than ${LIMITS.valueDepth} deep, or contains itself.`);
    throw new TooLarge();
  }

  #follow(node: unknown, depth: number, offset: number): unknown {
    if (depth > LIMITS.valueDepth + 2) this.#refuseDepth(offset);
    const target = isAlias(node) ? this.#anchored.get(node) : node;
    if (isAlias(node) && !target) {
      this.#refuse(
        offsetOf(node, offset),
        'No anchor above has this name. Put text that begins with * in quotes.',
      );
    }
    if (isScalar(target)) this.#characters += target.source?.length ?? 0;
    if (++this.#values <= MAX_VALUES && this.#characters <= MAX_CHARACTERS) return target;
    const most = `${MAX_VALUES.toLocaleString('en')} keys and values, or 3 MiB of text`;
    this.#refuse(offset, `With its aliases written out, the file has more than ${most}.`);
    throw new TooLarge();
  }

  #read(given: unknown, shape: Shape, path: Path, place: Place): unknown {
    const node = this.#follow(given, path.length, place.offset);
    if (shape.isSecret) return this.#readSecret(node, path, place);
    if (isScalar(node)) return this.#readScalar(node, shape, path, place);
    const readPart = (step: string | number, { node: inner, offset }: Field): unknown => {
      const part = { offset };
      place.parts ??= new Map();
      place.parts.set(step, part);
      return this.#read(inner, shape.at(step), [...path, step], part);
    };
    if (isSeq(node))
      return node.items.map((one, at) =>
        readPart(at, { node: one, offset: offsetOf(one, place.offset) }),
      );
    if (!isMap(node)) return null;
    const fields = [...this.#fieldsOf(node, path, path.length)];
    const mapping = Object.fromEntries(
      fields
        .filter(([key]) => path.length > 0 || !key.startsWith('x-'))
        .map(([key, field]) => [key, readPart(key, field)]),
    );
    // Where a secret is one choice of several, as in free JSON, only the server knows if this is one.
    const { env: variable } = mapping;
    const mayBeReference = fields.length === 1 && (shape.keys?.includes('env') ?? true);
    if (mayBeReference && typeof variable === 'string' && VARIABLE_NAME.test(variable))
      this.references.push({ variable, path });
    return mapping;
  }

  /** A mapping's own keys win over those that it merges with `<<`, and earlier merges over later. */
  #fieldsOf(map: YAMLMap, path: Path, depth: number): Map<string, Field> {
    const fields = new Map<string, Field>();
    const own = new Set<string>();
    for (const pair of map.items) {
      const offset = offsetOf(pair.key, offsetOf(map, 0));
      const key = this.#follow(pair.key, depth, offset);
      if (!isScalar(key)) {
        this.#refuse(offset, 'A key must be text. Put a value that begins with { or [ in quotes.');
        continue;
      }
      const name = key.source ?? '';
      if (name === '<<' && key.type === 'PLAIN') {
        for (const [inherited, field] of this.#merged(pair.value, path, depth + 1, offset))
          if (!fields.has(inherited)) fields.set(inherited, field);
        continue;
      }
      if (own.has(name)) this.#refuse(offset, `${pathText([...path, name])}: is there twice`);
      own.add(name);
      fields.set(name, { offset, node: pair.value });
    }
    return fields;
  }

  #merged(given: unknown, path: Path, depth: number, offset: number): [string, Field][] {
    const node = this.#follow(given, depth, offset);
    if (isSeq(node)) return node.items.flatMap((one) => this.#merged(one, path, depth + 1, offset));
    if (!isMap(node)) {
      if (node) this.#refuse(offset, 'Only mappings can be merged with <<.');
      return [];
    }
    const fields = [...this.#fieldsOf(node, path, depth)];
    this.#values += fields.length;
    return fields;
  }

  /** Anything but a reference becomes an empty text, which the server refuses without having seen it. */
  #readSecret(node: unknown, path: Path, { offset }: Place): unknown {
    if (!node || (isScalar(node) && node.value === null)) return null;
    const isReference =
      isMap(node) && node.items.length === 1 && valueAt(node.items[0]?.key, ['value']) === 'env';
    const name = isReference && this.#follow(node.items[0]?.value, path.length, offset);
    const variable = (isScalar(name) && name.source) || '';
    if (!VARIABLE_NAME.test(variable)) return '';
    this.references.push({ variable, path });
    return { env: variable };
  }

  #readScalar(
    { value, source = '' }: Scalar,
    shape: Shape,
    path: Path,
    { offset }: Place,
  ): unknown {
    if (value === null || typeof value === 'string') return value;
    const takesText = shape.allows('string');
    if (typeof value !== 'number') return takesText && !shape.allows('boolean') ? source : value;
    if (takesText && !shape.allows('number', 'integer')) return source;
    const isExact = Math.abs(value) <= Number.MAX_SAFE_INTEGER;
    if (isExact && !(takesText && /^[-+]?0\d/.test(source))) return value;
    // In free JSON nothing says whether 007 is a code or a number.
    if (takesText && !shape.allows('boolean')) return source;
    const advice = takesText ? ': put it in quotes if it is text' : '';
    this.#refuse(offset, `${pathText(path)}: would change if it were read as a number${advice}`);
    return 0;
  }
}
