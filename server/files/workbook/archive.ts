// The zip file around a workbook. Its directory is at its end, so it is kept on disk while it is read.
import { randomUUID } from 'node:crypto';
import { type FileHandle, open, unlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { crc32 } from 'node:zlib';
import yauzl, { type Entry, type ZipFile } from 'yauzl';
import { Fault } from '../../core/errors/fault.ts';
import { FileError } from '../csv/file-error.ts';

export const MIB: number = 2 ** 20;
const MAX_PACKED_BYTES = 128 * MIB;
const MAX_UNPACKED_BYTES = 1024 * MIB;
// Sheets shrink to about a tenth. A small upload must not buy a minute of parsing.
const MAX_RATIO = 200;
const UNPACKED_BYTES_AT_ANY_RATIO = 32 * MIB;
const MAX_PARTS = 10_000;
const READ_BYTES = 64 * 1024;

export function damaged(): FileError {
  return new FileError(
    'The workbook is damaged or cut short: open it in a spreadsheet and save it again, or fetch it again.',
  );
}

/** `limit` continues "A workbook may have at most". */
export function tooLarge(limit: string): Fault {
  return new Fault(
    'LIMIT_EXCEEDED',
    `A workbook may have at most ${limit}: split it, or save the sheet as "CSV UTF-8".`,
  );
}

/** The zip libraries' errors have no class. A failure of the disk is not the file's fault. */
function asRefusal(error: unknown): unknown {
  return error instanceof Fault || (error instanceof Error && 'syscall' in error)
    ? error
    : damaged();
}

/** A temporary file that has no name, so that not even a killed process leaves it behind. */
export async function spool(bytes: AsyncIterable<Uint8Array>): Promise<FileHandle> {
  const path = join(tmpdir(), `ballast-${randomUUID()}`);
  const file = await open(path, 'wx+', 0o600);
  try {
    await unlink(path);
    let size = 0;
    for await (const piece of bytes) {
      size += piece.length;
      if (size > MAX_PACKED_BYTES) throw tooLarge('128 MiB');
      await file.appendFile(piece);
    }
    return file;
  } catch (error) {
    await file.close();
    throw error;
  }
}

/** Unlike yauzl's own reader, it leaves the closing to the file's owner. */
class FileReader extends yauzl.RandomAccessReader {
  readonly #file: FileHandle;

  constructor(file: FileHandle) {
    super();
    this.#file = file;
  }

  override _readStreamForRange(start: number, end: number): Readable {
    return Readable.from(this.#range(start, end), { objectMode: false });
  }

  async *#range(start: number, end: number): AsyncGenerator<Buffer> {
    for (let at = start; at < end; at += READ_BYTES) {
      const buffer = Buffer.alloc(Math.min(READ_BYTES, end - at));
      const { bytesRead } = await this.#file.read({ buffer, position: at });
      if (bytesRead === 0) return;
      yield buffer.subarray(0, bytesRead);
    }
  }
}

export class Archive {
  readonly #zip: ZipFile;
  /** By name in lower case, as the format ignores case. */
  readonly #parts: Map<string, Entry>;

  private constructor(zip: ZipFile, parts: Map<string, Entry>) {
    this.#zip = zip;
    this.#parts = parts;
  }

  /** Checks the sizes that the directory states. `read` holds each part to its own. */
  static async open(file: FileHandle): Promise<Archive> {
    const { size } = await file.stat();
    try {
      const zip = await yauzl.fromRandomAccessReaderPromise(new FileReader(file), size, {
        autoClose: false,
        validateEntrySizes: true,
      });
      if (zip.entryCount > MAX_PARTS) throw tooLarge('10,000 parts');
      const parts = new Map<string, Entry>();
      let unpacked = 0;
      for await (const entry of zip.eachEntry()) {
        parts.set(entry.fileName.toLowerCase(), entry);
        unpacked += entry.uncompressedSize;
      }
      if (unpacked > MAX_UNPACKED_BYTES) throw tooLarge('1 GiB when unpacked');
      if (unpacked > Math.max(UNPACKED_BYTES_AT_ANY_RATIO, size * MAX_RATIO)) {
        throw tooLarge('200 times its size when unpacked');
      }
      return new Archive(zip, parts);
    } catch (error) {
      throw asRefusal(error);
    }
  }

  /** Unpacked. Undefined if there is no such part. */
  sizeOf(path: string): number | undefined {
    return this.#parts.get(path.toLowerCase())?.uncompressedSize;
  }

  /** Unpacks only as fast as it is read. */
  async *read(path: string): AsyncGenerator<Buffer> {
    const entry = this.#parts.get(path.toLowerCase());
    if (!entry) throw damaged();
    let checksum = 0;
    try {
      const stream: AsyncIterable<Buffer> = await this.#zip.openReadStreamPromise(entry);
      for await (const piece of stream) {
        checksum = crc32(piece, checksum);
        yield piece;
      }
    } catch (error) {
      throw asRefusal(error);
    }
    if (checksum !== entry.crc32) throw damaged();
  }
}
