import { readFileSync, writeFileSync } from 'node:fs';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import type { Answer } from './answers.ts';
import type { Handles } from './seed.ts';

/** What a release knew of one database. */
export interface Expected {
  handles: Handles;
  answers: Answer[];
}

// A window that spans the folder stores PostgreSQL's three nearly equal databases once.
const WINDOW_BITS = 26;

export function writeCompressed(path: string, contents: string | Buffer) {
  const params = {
    [constants.BROTLI_PARAM_QUALITY]: 10,
    [constants.BROTLI_PARAM_LARGE_WINDOW]: 1,
    [constants.BROTLI_PARAM_LGWIN]: WINDOW_BITS,
  };
  writeFileSync(path, brotliCompressSync(contents, { params }));
}

export function readCompressed(path: string) {
  const params = { [constants.BROTLI_DECODER_PARAM_LARGE_WINDOW]: 1 };
  return brotliDecompressSync(readFileSync(path), { params });
}
