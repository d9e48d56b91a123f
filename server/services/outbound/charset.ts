import type { IncomingHttpHeaders } from 'node:http';

/** The charset that a label names. As in the WHATWG standards, an unknown label declares nothing. */
export function knownCharset(label: string | undefined): string | undefined {
  try {
    return label ? new TextDecoder(label).encoding : undefined;
  } catch {
    return undefined;
  }
}

/** The `charset` of a message's `Content-Type`, if it is a label that `TextDecoder` knows. */
export function charsetOf(headers: IncomingHttpHeaders): string | undefined {
  const label = /;\s*charset=["']?([^\s"';,]+)/i.exec(String(headers['content-type']))?.[1];
  return knownCharset(label);
}

const DECLARATION = /^\s*<\?xml\s[^>]*?encoding\s*=\s*["']([\w.:-]+)["']/;
const DECLARATION_BYTES = 200;

/** The charset that a body declares itself, by a byte order mark or an XML declaration. */
export function charsetIn(bytes: Buffer): string | undefined {
  const start = bytes.toString('latin1', 0, DECLARATION_BYTES);
  if (start.startsWith('\xff\xfe')) return 'utf-16le';
  if (start.startsWith('\xfe\xff')) return 'utf-16be';
  const charset = knownCharset(DECLARATION.exec(start)?.[1]);
  // Some servers write this on UTF-8. Real UTF-16 could not have been read as single bytes.
  return charset?.startsWith('utf-16') ? undefined : charset;
}
