import { p } from '@mikro-orm/core';

/** The column types that Ballast's conventions ask for. */
export const column = {
  /** Compared byte by byte: quick to index, and in the same order on every database. */
  identifier: () => p.text().collation('C'),
  /** Milliseconds, as JavaScript has: microseconds would break cursors. */
  timestamp: () => p.datetime().length(3),
  /** Set from the database's clock when the row is written. */
  createdAt: () => p.datetime().length(3).defaultRaw('clock_timestamp()'),
};
