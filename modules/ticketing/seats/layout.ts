export const SEAT_CLASSES = ['BUSINESS', 'FIRST', 'SECOND'] as const;
export type SeatClass = (typeof SEAT_CLASSES)[number];

export const LETTERS: Record<SeatClass, readonly string[]> = {
  BUSINESS: ['A', 'C', 'F'],
  FIRST: ['A', 'C', 'D', 'F'],
  SECOND: ['A', 'B', 'C', 'D', 'F'],
};

export const DEFAULT_ROWS: Record<SeatClass, number> = { BUSINESS: 2, FIRST: 7, SECOND: 18 };

export interface Carriage {
  number: number;
  seatClass: SeatClass;
  rows: number;
}

export interface Seat {
  /** Its place among the seats of its class on the run, from 0. Tables store it, so it is for good. */
  index: number;
  carriage: number;
  row: number;
  letter: string;
}

/** The seats of one class on one run. */
export interface Layout {
  seats: Seat[];
  rows: Seat[][];
  carriages: Seat[][];
}

export function layoutOf(all: Carriage[], seatClass: SeatClass): Layout {
  let index = 0;
  const carriages = all
    .filter((carriage) => carriage.seatClass === seatClass)
    .map(({ number, rows }) =>
      Array.from({ length: rows }, (_, row) =>
        LETTERS[seatClass].map((letter) => ({
          index: index++,
          carriage: number,
          row: row + 1,
          letter,
        })),
      ),
    );
  return {
    seats: carriages.flat(2),
    rows: carriages.flat(),
    carriages: carriages.map((rows) => rows.flat()),
  };
}
