import { type Archive, damaged, MIB, tooLarge } from './archive.ts';
import { CellText, parsePart } from './xml.ts';

const MAX_PART_BYTES = 128 * MIB;
const BLOCK_STRINGS = 256;

/** The texts that cells refer to by number. As strings, millions would take several times the room. */
export class SharedStrings {
  readonly #blocks: { bytes: Buffer; ends: Uint32Array }[] = [];

  async load(archive: Archive, path: string): Promise<void> {
    if ((archive.sizeOf(path) ?? 0) > MAX_PART_BYTES) throw tooLarge('128 MiB of shared texts');
    const cell = new CellText();
    const texts: string[] = [];
    await parsePart(archive, path, {
      open: (name) => cell.open(name),
      text: (text) => cell.text(text),
      close: (name) => {
        cell.close(name);
        if (name !== 'si') return;
        texts.push(cell.take().toWellFormed());
        if (texts.length === BLOCK_STRINGS) this.#addBlock(texts.splice(0));
      },
    });
    this.#addBlock(texts);
  }

  at(index: number): string {
    const block = this.#blocks[Math.floor(index / BLOCK_STRINGS)];
    const place = index % BLOCK_STRINGS;
    const end = block?.ends[place];
    if (!block || end === undefined) throw damaged();
    return block.bytes.toString('utf8', block.ends[place - 1] ?? 0, end);
  }

  #addBlock(texts: string[]): void {
    let end = 0;
    const ends = Uint32Array.from(texts, (text) => (end += Buffer.byteLength(text)));
    this.#blocks.push({ bytes: Buffer.from(texts.join('')), ends });
  }
}
