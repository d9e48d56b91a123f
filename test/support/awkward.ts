// The one source of awkward input, for the fuzz of the parsers and of the API.
import * as fc from 'fast-check';

export const SEED = Number(process.env.SEED ?? 2031);

/** Each has tripped up some program. None names a host, so none can become an address to call. */
const PIECES = [
  ...Array.from(' \t\n\r\0\x7f\x85\xa0\u2028\u200b\u202e\ufeff\u3000'),
  ...Array.from(`'"\`\\/%_,;|:.=+-*?#&@$^<>()[]{}`),
  ...Array.from('019eExTZßİıς²１Ａ（＝年ﷺ\u0301𠮷'),
  ...String.raw`%00 %ff %2e \u0000 \ud800 \x{110000} \Q \E {{ }} $& $1 .. -1 -0 1e999 0x10`.split(
    ' ',
  ),
  ...'NaN null true __proto__ constructor toString 2147483648 9007199254740993 0000'.split(' '),
  '\ud800',
  '\udc00',
  '\r\n',
  '9'.repeat(400),
];

const piece = fc.constantFrom(...PIECES);

export const awkwardText = fc.oneof(
  { weight: 4, arbitrary: piece },
  { weight: 3, arbitrary: fc.string({ unit: piece, maxLength: 6 }) },
  { weight: 1, arbitrary: fc.string({ unit: 'binary' }) },
  { weight: 1, arbitrary: fc.tuple(piece, fc.nat(300)).map(([one, times]) => one.repeat(times)) },
);

export const awkwardJson: fc.Arbitrary<unknown> = fc.oneof(
  awkwardText,
  fc.constantFrom(null, true, 0, -1, 0.5, 2 ** 31, 2 ** 53 - 1, 1e308, [], {}),
  fc.dictionary(awkwardText, awkwardText, { maxKeys: 2, noNullPrototype: true }),
  fc.jsonValue({ maxDepth: 2 }),
);

// Unbiased, or most changes would be at the very start.
const place = fc.noBias(fc.nat(9999));

/** A change to one place of any text. */
export const textDamage = fc
  .tuple(place, fc.nat(3), fc.oneof(fc.constant(''), awkwardText))
  .map(([where, cut, added]) => (text: string) => {
    const at = where % (text.length + 1);
    return text.slice(0, at) + added + text.slice(at + cut);
  });

export type Path = (string | number)[];

function pathsIn(value: unknown): Path[] {
  if (typeof value !== 'object' || value === null) return [[]];
  const inner = Object.entries(value).flatMap(([name, member]) =>
    pathsIn(member).map((path) => [Array.isArray(value) ? Number(name) : name, ...path]),
  );
  return [[], ...inner];
}

/** A copy with one part changed. Lists and objects that are missing on the way are made. */
export function changeAt(whole: unknown, path: Path, change: (part: unknown) => unknown): unknown {
  const [step, ...rest] = path;
  if (step === undefined) return change(whole);
  const parts = (whole ?? {}) as Record<string | number, unknown>;
  const changed = { [step]: changeAt(parts[step], rest, change) };
  return typeof step === 'number' ? Object.assign([], parts, changed) : { ...parts, ...changed };
}

/** A change to one part of any JSON value: it is replaced or, if a text, may be damaged. */
export const jsonDamage = fc
  .tuple(place, fc.option(textDamage, { freq: 3 }), awkwardJson)
  .map(([where, damage, other]) => (value: unknown) => {
    const paths = pathsIn(value);
    return changeAt(value, paths[where % paths.length]!, (part) =>
      damage && typeof part === 'string' ? damage(part) : other,
    );
  });

function damaged<Value>(valid: Value[], damage: fc.Arbitrary<(value: Value) => Value>) {
  return fc
    .tuple(fc.constantFrom(...valid), fc.array(damage, { minLength: 1, maxLength: 2 }))
    .map(([value, changes]) => changes.reduce((last, change) => change(last), value));
}

/** Mostly these texts with a fault or two, which get deeper into a parser than noise does. */
export function textsLike(...valid: string[]) {
  return fc.oneof(awkwardText, { weight: 4, arbitrary: damaged(valid, textDamage) });
}

export function jsonLike(...valid: unknown[]) {
  return damaged(valid, jsonDamage);
}
