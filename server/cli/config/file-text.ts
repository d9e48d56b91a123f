import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { messageOf } from '../../core/errors/inspect.ts';
import { StartupError } from '../../core/errors/startup-error.ts';

export const MAX_FILE_BYTES = 2 * 1024 * 1024;

/** UTF-8, or the UTF-16 with a byte order mark that Windows PowerShell writes. */
export async function readText(path: string): Promise<string> {
  const bytes = await buffer(createReadStream(path, { end: MAX_FILE_BYTES })).catch(
    (error: unknown) => {
      throw new StartupError(`Cannot read ${path} (${messageOf(error)}).`);
    },
  );
  if (bytes.length > MAX_FILE_BYTES) {
    throw new StartupError(`${path} has more than 2 MiB: give each section a file of its own.`);
  }
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const line = bytes.toString().split('\uFFFD', 1).join('').split('\n').length;
    throw new StartupError(`${path}:${line}: This is not UTF-8: save the file in that encoding.`);
  }
}
