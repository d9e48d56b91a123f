import type { IncomingHttpHeaders } from 'node:http';

/** The `charset` of a message's `Content-Type`, as a label for `TextDecoder`. */
export function charsetOf(headers: IncomingHttpHeaders): string | undefined {
  return /;\s*charset="?([^\s";,]+)/i.exec(String(headers['content-type']))?.[1];
}

const DECLARATION = /^\s*<\?xml\s[^>]*?encoding\s*=\s*["']([\w.:-]+)["']/;
const DECLARATION_BYTES = 200;

/** The charset that a body declares itself, by a byte order mark or an XML declaration. */
export function charsetIn(bytes: Buffer): string | undefined {
  const start = bytes.toString('latin1', 0, DECLARATION_BYTES);
  if (start.startsWith('\xff\xfe')) return 'utf-16le';
  if (start.startsWith('\xfe\xff')) return 'utf-16be';
  const label = DECLARATION.exec(start)?.[1];
  // Some servers write this on UTF-8. Real UTF-16 could not have been read as single bytes.
  return label?.toLowerCase().startsWith('utf-16') ? undefined : label;
}
