// A wide file, which has a column for each date.
import { isWeekday } from './date-spellings.ts';
import type { FileDates } from './file-dates.ts';
import { FileError, quoted } from './file-error.ts';
import type { Header } from './layout.ts';

const MAX_DATE_COLUMNS = 2000;

/** The date of each such column, by its position. */
export function readDateColumns(
  { line, cells, dated }: Header<string>,
  column: string,
  dates: FileDates,
): Map<number, string> {
  if (dated.length > MAX_DATE_COLUMNS) {
    throw new FileError(
      `the header has more than ${MAX_DATE_COLUMNS} dates: split the file.`,
      line,
    );
  }
  const texts = dated.map((at) => [at, (cells[at] ?? '').replaceAll(/[*＊]/g, '')] as const);
  for (const [, text] of texts) dates.note(line, column, text);
  const places = new Map<string, number>();
  for (const [at, text] of texts) {
    const date = dates.read({ line, column, text });
    const earlier = cells[places.get(date) ?? -1];
    if (earlier !== undefined) {
      throw new FileError(
        `the header names ${date} twice, as ${quoted(earlier)} and ${quoted(text)}: remove or rename one.`,
        line,
      );
    }
    places.set(date, at);
  }
  return new Map([...places].map(([date, at]) => [at, date]));
}

/** The second line of a header, with the day of the week under each date, or the date shown as that. */
export function isWeekdayRow(
  record: string[],
  { needed, cells }: Header<string>,
  dateColumns: Map<number, string>,
): boolean {
  return (
    needed.every((at) => !record[at]?.trim()) &&
    dateColumns.entries().every(([at, date]) => {
      const cell = record[at] ?? '';
      return cell === date || cell === cells[at] || isWeekday(cell);
    })
  );
}

/** A value whose date is missing would be lost unnoticed. */
export function undatedCell(
  record: string[],
  line: number,
  { names, dated: [first = Infinity] }: Header<string>,
): FileError | undefined {
  const at = record.findIndex((cell, place) => place > first && !names[place] && cell.trim());
  if (at < 0) return undefined;
  return new FileError(
    `cell ${at + 1} has ${quoted(record[at] ?? '')}, and no date above it: name its column, or remove it.`,
    line,
  );
}
