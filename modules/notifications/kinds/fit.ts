import { isVitalLine } from '../content.ts';

const MARK = '…';
const LINK = /^https?:\/\/\S+$/;
/** In characters. Lines get shorter than this only once all of a team's own text is gone. */
const READABLE_LINE = 200;
/** A link that leaves less than this of each fact is left out: half a link is of no use. */
const SHORTEST_LINE = 24;

type Fits = (content: string) => boolean;

/** Gives a text with at most `length` of its characters. */
type Cutter = (length: number) => string;

function cutterOf(text: string): Cutter {
  const characters = Array.from(text);
  return (length) =>
    characters.length > length ? characters.slice(0, length).join('') + MARK : text;
}

function eachLine(lines: Cutter[]): Cutter {
  return (length) => lines.map((cut) => cut(length)).join('\n');
}

/** The longest cut that fits, by bisection. Undefined if not even the shortest does. */
function longest(cut: Cutter, shortest: number, tooLong: number, fits: Fits): string | undefined {
  if (!fits(cut(shortest))) return undefined;
  let fitting = shortest;
  while (tooLong - fitting > 1) {
    const length = (fitting + tooLong) >> 1;
    if (fits(cut(length))) fitting = length;
    else tooLong = length;
  }
  return cut(fitting);
}

/** `link` is the line that follows the facts, if there is one. */
function shorten(facts: string[], link: string[], text: string, fits: Fits): string | undefined {
  const head = eachLine([
    ...facts.map((line) => (isVitalLine(line) ? () => line : cutterOf(line))),
    ...link.map((line) => () => line),
  ]);
  const body = eachLine(text.split('\n').map(cutterOf));
  const joined = (top: string, rest: string): string => (text ? `${top}\n\n${rest}` : top);
  const [readableHead, start] = [head(READABLE_LINE), cutterOf(body(READABLE_LINE))];
  const tooLong = facts.join('').length + 2 * text.length + 1;
  return (
    longest((length) => joined(head(length), body(length)), READABLE_LINE, tooLong, fits) ??
    longest((length) => joined(readableHead, start(length)), 0, tooLong, fits) ??
    longest((length) => joined(head(length), MARK), SHORTEST_LINE, READABLE_LINE, fits)
  );
}

/**
 * Shortens the longest lines, and then drops the end of the text that follows the blank line, until
 * the content fits. The record id, the time and the link stay whole.
 */
export function fit(content: string, fits: Fits): string {
  if (fits(content)) return content;
  const [head = '', ...paragraphs] = content.split('\n\n');
  const text = paragraphs.join('\n\n');
  const facts = head.split('\n');
  const link = LINK.test(facts.at(-1) ?? '') ? facts.splice(-1) : [];
  return (
    shorten(facts, link, text, fits) ??
    shorten(facts, [], text, fits) ??
    longest(cutterOf(content), 0, content.length, fits) ??
    ''
  );
}

/** A JSON body of at most `maxBytes`. */
export function bodyWithin(
  maxBytes: number,
  content: string,
  wrap: (content: string) => object,
): string {
  const bodyOf = (text: string): string => JSON.stringify(wrap(text));
  const fits = (body: string): boolean => Buffer.byteLength(body) <= maxBytes;
  const whole = bodyOf(content);
  return fits(whole) ? whole : bodyOf(fit(content, (text) => fits(bodyOf(text))));
}
