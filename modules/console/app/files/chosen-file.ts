// A file is copied when it is chosen, so that what is imported is what was previewed.
import { t } from '../ui/language.ts';
import { bytes } from '../ui/units.ts';

/** The copy is held in the browser's memory. */
export const MAX_FILE_BYTES = 128 * 2 ** 20;

/** How .xlsx files begin. */
const ZIP_SIGNATURE = '80,75,3,4';

export interface ChosenFile {
  name: string;
  content: Blob;
  /** The same for the same bytes. */
  checksum: string;
  isWorkbook: boolean;
  readAt: Date;
}

/** FNV-1a, as `crypto.subtle` needs HTTPS. The server refuses an id that comes with other rows. */
function checksumOf(data: Uint8Array): string {
  let hash = 0x811c9dc5;
  // An iterator is several times slower.
  for (let at = 0; at < data.length; at++) hash = Math.imul(hash ^ (data[at] ?? 0), 0x01000193);
  return `${data.length}-${hash >>> 0}`;
}

export async function readFile(file: File): Promise<ChosenFile> {
  const { name, size } = file;
  if (size > MAX_FILE_BYTES) {
    const [given, most] = [bytes(size), bytes(MAX_FILE_BYTES)];
    throw new Error(
      t(
        `${name} has ${given}, and the limit is ${most}: split the file.`,
        `${name} 大小为 ${given}，超过 ${most} 的上限，请拆分文件。`,
      ),
    );
  }
  if (size === 0) throw new Error(t(`${name} is empty.`, `${name} 是空文件。`));
  const buffer = await file.arrayBuffer().catch(() => {
    throw new Error(
      t(`${name} cannot be read: choose it again.`, `无法读取 ${name}，请重新选择。`),
    );
  });
  const data = new Uint8Array(buffer);
  return {
    name,
    content: new Blob([buffer], { type: 'application/octet-stream' }),
    checksum: checksumOf(data),
    isWorkbook: data.subarray(0, 4).join() === ZIP_SIGNATURE,
    readAt: new Date(),
  };
}
