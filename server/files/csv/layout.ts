/** The columns that a reader knows. */
export interface Layout<Column extends string> {
  /** Each with its other names, the surest first. */
  columns: Record<Column, readonly string[]>;
  /** A header must name all the columns of one of these lists. */
  needs: readonly (readonly NoInfer<Column>[])[];
  /** A needed column may be absent if the header has one of these. */
  standIns?: Partial<Record<NoInfer<Column>, readonly NoInfer<Column>[]>>;
  /** A sentence on what else would do, for a header that lacks only this column. */
  advice?: Partial<Record<NoInfer<Column>, string>>;
  /**
   * Lets a file have a column for each date in place of these two. Each filled cell under a date is
   * then a row, with that date and the cell as its value. Optional columns are not read there.
   */
  wide?: { date: NoInfer<Column>; value: NoInfer<Column> };
  /** A column that never holds a word, so that "Total" in it marks even a full row as a totals row. */
  digitsOnly?: NoInfer<Column>;
}

export interface Header<Column extends string> {
  line: number;
  /** Where it begins in the text. */
  offset: number;
  separator: string;
  /** As the file spells them. */
  cells: string[];
  /** As keywords. */
  names: string[];
  /** -1 for a column that the file lacks. */
  positions: [Column, number][];
  /** The positions of the columns that are needed, from left to right. */
  needed: number[];
  /** The positions of a wide file's dates. Empty for any other file. */
  dated: number[];
  /** The names of the columns that are not read, as the file spells them. */
  ignored: string[];
}
