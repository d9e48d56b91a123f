// Half a link is of no use. But one that is longer than this would crowd out the facts.
const LINK = /^https?:\/\/\S{1,500}$/;

/**
 * Shortens the longest lines, between characters, until the content fits. The short lines, such as
 * the record id's, and the link stay whole. All that follows a blank line counts as one line.
 */
export function fit(content: string, fits: (content: string) => boolean): string {
  if (fits(content)) return content;
  const [head = '', ...paragraphs] = content.split('\n\n');
  const body = paragraphs.length > 0 ? [`\n${paragraphs.join('\n\n')}`] : [];
  const lines = [...head.split('\n'), ...body];
  const parts = lines.map((line) => (LINK.test(line) ? [line] : Array.from(line)));
  const cutAt = (length: number): string =>
    parts
      .map((part) => part.slice(0, length).join('') + (part.length > length ? '…' : ''))
      .join('\n');
  let [fitting, tooLong] = [0, Math.max(...parts.map(({ length }) => length))];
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
