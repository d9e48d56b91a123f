const BYTES_PER_SEAT = 8;
const WORD_BITS = 32;

/** The legs from stop `from` up to stop `to`, both counted from 0. */
export interface Journey {
  from: number;
  to: number;
}

function bitsBelow(count: number): number {
  if (count <= 0) return 0;
  return count >= WORD_BITS ? -1 : (1 << count) - 1;
}

/** The bits of a journey in the word that begins at leg `first`. */
function maskOf({ from, to }: Journey, first: number): number {
  return bitsBelow(to - first) & ~bitsBelow(from - first);
}

/** Which legs of each seat of one class are sold: a bit for each, in two words for each seat. */
export class Occupancy {
  readonly #bytes: Buffer;
  readonly #words: DataView;

  private constructor(bytes: Buffer) {
    this.#bytes = bytes;
    this.#words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  static empty(seatCount: number): Occupancy {
    return new Occupancy(Buffer.alloc(seatCount * BYTES_PER_SEAT));
  }

  static decode(stored: string): Occupancy {
    return new Occupancy(Buffer.from(stored, 'base64'));
  }

  encode(): string {
    return this.#bytes.toString('base64');
  }

  isFree(seat: number, journey: Journey): boolean {
    const low = this.#word(seat, 0) & maskOf(journey, 0);
    return (low | (this.#word(seat, 1) & maskOf(journey, WORD_BITS))) === 0;
  }

  isSold(seat: number, leg: number): boolean {
    return ((this.#word(seat, leg >> 5) >>> (leg & 31)) & 1) === 1;
  }

  countFree(journey: Journey): number {
    let count = 0;
    for (let seat = 0; seat * BYTES_PER_SEAT < this.#bytes.length; seat++) {
      if (this.isFree(seat, journey)) count++;
    }
    return count;
  }

  /** How many free legs adjoin a journey. The fewer, the less of a long free stretch it breaks up. */
  slack(seat: number, { from, to }: Journey, legCount: number): number {
    if ((this.#word(seat, 0) | this.#word(seat, 1)) === 0) return legCount - (to - from);
    let [start, end] = [from, to];
    while (start > 0 && !this.isSold(seat, start - 1)) start--;
    while (end < legCount && !this.isSold(seat, end)) end++;
    return from - start + (end - to);
  }

  mark(seat: number, journey: Journey, isSold: boolean): void {
    for (const half of [0, 1]) {
      const [word, mask] = [this.#word(seat, half), maskOf(journey, half * WORD_BITS)];
      this.#words.setInt32(
        seat * BYTES_PER_SEAT + half * 4,
        isSold ? word | mask : word & ~mask,
        true,
      );
    }
  }

  #word(seat: number, half: number): number {
    return this.#words.getInt32(seat * BYTES_PER_SEAT + half * 4, true);
  }
}
