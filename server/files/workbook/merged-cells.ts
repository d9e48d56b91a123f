import { type Archive, tooLarge } from './archive.ts';
import type { Cell } from './numbers.ts';
import { placeOf, type SheetRow } from './sheet-rows.ts';
import { parsePart } from './xml.ts';

const ELEMENT = 'mergeCell';
const MAX_MERGES = 500_000;

interface Merge {
  left: number;
  right: number;
  bottom: number;
}

/** By their top row. */
export type Merges = Map<number, Merge[]>;

/** Many times quicker than parsing, and most large sheets have none. */
async function mayHaveMerges(archive: Archive, path: string): Promise<boolean> {
  let last = '';
  for await (const piece of archive.read(path)) {
    // Without zero bytes, UTF-16 spells it as UTF-8 does.
    const text = last + piece.toString('latin1').replaceAll('\0', '');
    if (text.includes(ELEMENT)) return true;
    last = text.slice(-ELEMENT.length);
  }
  return false;
}

/** A sheet lists them after its rows, so this takes a pass of its own. */
export async function readMerges(archive: Archive, path: string): Promise<Merges> {
  const merges: Merges = new Map();
  if (!(await mayHaveMerges(archive, path))) return merges;
  let count = 0;
  await parsePart(archive, path, {
    open(name, { ref = '' }) {
      if (name !== ELEMENT) return;
      if (++count > MAX_MERGES) throw tooLarge('500,000 merged ranges in a sheet');
      const [from = '', to = from] = ref.replaceAll('$', '').split(':');
      const [first, last] = [placeOf(from), placeOf(to)];
      const merge = { left: first.column, right: last.column, bottom: last.row };
      if (!merges.get(first.row)?.push(merge)) merges.set(first.row, [merge]);
    },
  });
  return merges;
}

/** Gives the rows of one reading, in order, the values that their merged cells show. */
export class MergeFiller {
  readonly #merges: Merges;
  readonly #headerRow: number;
  readonly #covered = new Map<number, { cell: Cell; bottom: number }>();

  constructor(merges: Merges, headerRow: number) {
    this.#merges = merges;
    this.#headerRow = headerRow;
  }

  /**
   * A value holds for each row of its range. Below the header, a number also holds for each column,
   * such as a calendar's nights. A text across columns is one label, such as a title or "Total".
   */
  fill({ number, cells }: SheetRow): void {
    const isData = number > this.#headerRow;
    let free = 0;
    for (const merge of this.#merges.get(number)?.sort((a, b) => a.left - b.left) ?? []) {
      const cell = cells.get(merge.left);
      // Ranges cannot overlap, and those that did would be work without bound.
      if (!cell || merge.left < free) continue;
      const right = isData && /^[\d.]+$/.test(cell.text) ? merge.right : merge.left;
      const bottom = isData ? merge.bottom : Math.min(merge.bottom, this.#headerRow);
      for (free = merge.left; free <= right; free++) this.#covered.set(free, { cell, bottom });
    }
    for (const [column, { cell, bottom }] of this.#covered) {
      if (bottom < number) this.#covered.delete(column);
      else cells.set(column, cell);
    }
  }
}
