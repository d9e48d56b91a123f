import { setImmediate as nextTurn } from 'node:timers/promises';
import { SAXParser } from 'sax';
import { type Archive, damaged, MIB, tooLarge } from './archive.ts';

// What is parsed in one turn of the event loop.
const TURN_BYTES = 16 * 1024;
const MAX_BYTES_WITHOUT_TAG = MIB;
const MAX_DEPTH = 64;
/** Excel's own limit. */
const MAX_CELL_LENGTH = 32_767;

export type Attributes = Record<string, string | undefined>;

/** Names come without their prefix, which each program chooses for itself. */
export interface XmlListener {
  open?(name: string, attributes: Attributes): void;
  text?(text: string): void;
  close?(name: string): void;
}

const localName = (name: string): string => name.slice(name.indexOf(':') + 1);

/** Yields after each small piece, and parses no further until it is asked again. */
export async function* parseInPieces(
  archive: Archive,
  path: string,
  listener: XmlListener,
): AsyncGenerator<void> {
  const parser = new SAXParser(true, {
    position: false,
    strictEntities: true,
    maxTagDepth: MAX_DEPTH,
    maxBufferLength: MAX_BYTES_WITHOUT_TAG,
  });
  // The parser's own limit does not count a tag's attributes together.
  let bytesWithoutTag = 0;
  parser.onerror = () => {
    throw damaged();
  };
  parser.onopentag = ({ name, attributes }) => {
    bytesWithoutTag = 0;
    listener.open?.(localName(name), attributes);
  };
  parser.onclosetag = (name) => listener.close?.(localName(name));
  parser.ontext = (text) => listener.text?.(text);
  parser.oncdata = parser.ontext;
  for await (const piece of archive.read(path)) {
    for (let at = 0; at < piece.length; at += TURN_BYTES) {
      const bytes = piece.subarray(at, at + TURN_BYTES);
      bytesWithoutTag += bytes.length;
      if (bytesWithoutTag > MAX_BYTES_WITHOUT_TAG) throw damaged();
      parser.write(bytes);
      yield;
      await nextTurn();
    }
  }
  parser.close();
  yield;
}

export async function parsePart(
  archive: Archive,
  path: string,
  listener: XmlListener,
): Promise<void> {
  const pieces = parseInPieces(archive, path, listener);
  while (!(await pieces.next()).done);
}

/** Collects a cell's text from its runs, without the pronunciation that Asian editions add. */
export class CellText implements XmlListener {
  #text = '';
  #isInText = false;
  #isPhonetic = false;

  open(name: string): void {
    if (name === 'rPh') this.#isPhonetic = true;
    this.#isInText = (name === 't' || name === 'v') && !this.#isPhonetic;
  }

  text(text: string): void {
    if (!this.#isInText) return;
    this.#text += text;
    if (this.#text.length > MAX_CELL_LENGTH) throw tooLarge('32,767 characters in a cell');
  }

  close(name: string): void {
    if (name === 'rPh') this.#isPhonetic = false;
    this.#isInText = false;
  }

  /** What XML cannot hold is written as `_x000D_`. */
  take(): string {
    const text = this.#text;
    this.#text = '';
    if (!text.includes('_x')) return text;
    return text.replaceAll(/_x([\dA-Fa-f]{4})_/g, (_, code: string) =>
      String.fromCharCode(Number.parseInt(code, 16)),
    );
  }
}
