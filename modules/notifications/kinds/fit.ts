/**
 * Shortens the longest lines, between characters, until the content fits. The short lines, such as
 * the record id's, stay whole.
 */
export function fit(content: string, fits: (content: string) => boolean): string {
  if (fits(content)) return content;
  const lines = content.split('\n').map((line) => Array.from(line));
  const cutAt = (length: number): string =>
    lines
      .map((line) => line.slice(0, length).join('') + (line.length > length ? '…' : ''))
      .join('\n');
  let [fitting, tooLong] = [0, Math.max(...lines.map(({ length }) => length))];
  while (tooLong - fitting > 1) {
    const length = (fitting + tooLong) >> 1;
    if (fits(cutAt(length))) fitting = length;
    else tooLong = length;
  }
  return cutAt(fitting);
}

/** A JSON body of at most `maxBytes`. */
export function bodyWithin(
  maxBytes: number,
  content: string,
  wrap: (content: string) => object,
): string {
  const bodyOf = (text: string): string => JSON.stringify(wrap(text));
  return bodyOf(fit(content, (text) => Buffer.byteLength(bodyOf(text)) <= maxBytes));
}
