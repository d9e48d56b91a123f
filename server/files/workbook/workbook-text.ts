import { FairSemaphore } from '../../database/fair-semaphore.ts';
import type { Layout } from '../csv/layout.ts';
import { Archive, spool } from './archive.ts';
import { chooseSheet } from './choose-sheet.ts';
import { sheetText } from './sheet-text.ts';
import { openWorkbook } from './workbook.ts';

/** Each holds its shared texts in the process's memory. */
const readers = new FairSemaphore(3, { name: 'workbook', maxPerCaller: 2 });

export interface SheetRequest {
  layout: Layout<string>;
  sheet: string | undefined;
  /** Ends the wait for a turn. */
  signal?: AbortSignal;
  warn(warning: string): void;
}

/** One sheet of an .xlsx file, as the text that `readRows` takes. */
export async function* workbookText(
  bytes: AsyncIterable<Uint8Array>,
  request: SheetRequest,
): AsyncGenerator<string> {
  await using file = await spool(bytes);
  // Only now, so that a slow upload keeps nobody waiting.
  const release = await readers.take(request.signal);
  try {
    const book = await openWorkbook(await Archive.open(file));
    const chosen = await chooseSheet(book, request.layout, request.sheet);
    if (chosen.warning) request.warn(chosen.warning);
    yield* sheetText(book, chosen.sheet, chosen.merges, chosen.header);
  } finally {
    release();
  }
}
