import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { FileError } from './csv/file-error.ts';
import { decodeFile } from './text.ts';
import type { SheetRequest } from './workbook/workbook-text.ts';

const SIGNATURE_BYTES = 4;
/** A zip file, with entries or without. */
const ZIP = ['504b0304', '504b0506'];
/** The container of .xls files, and of every workbook that has a password. */
const COMPOUND_FILE = 'd0cf11e0';

/** The text of an uploaded file. Its first bytes say what it is, whatever its name or stated type. */
export async function* uploadedText(
  upload: AsyncIterable<Uint8Array>,
  request: SheetRequest & { decoder: TextDecoder },
): AsyncGenerator<string> {
  const pieces = upload[Symbol.asyncIterator]();
  try {
    let start = Buffer.alloc(0);
    while (start.length < SIGNATURE_BYTES) {
      const piece = await pieces.next();
      if (piece.done) break;
      start = Buffer.concat([start, piece.value]);
    }
    const bytes = (async function* (): AsyncGenerator<Uint8Array> {
      yield start;
      yield* { [Symbol.asyncIterator]: () => pieces };
    })();
    const signature = start.toString('hex', 0, SIGNATURE_BYTES);
    if (signature === COMPOUND_FILE) {
      throw new FileError(
        'The file is an old .xls workbook, or has a password: save it as .xlsx without a password, or as "CSV UTF-8".',
      );
    }
    if (ZIP.includes(signature)) {
      // Loaded late, as every command and start would otherwise pay for its libraries.
      const { workbookText } = await import('./workbook/workbook-text.ts');
      yield* workbookText(bytes, request);
    } else {
      const marked = getBOMEncoding(start);
      yield* decodeFile(bytes, marked ? new TextDecoder(marked, { fatal: true }) : request.decoder);
    }
  } finally {
    await pieces.return?.();
  }
}
