import { normalize } from '../../server/index.ts';

const BLANKS = /[\p{White_Space}\p{Cc}\p{Cf}]+/gu;

/** The form in which texts are compared: without letter case, white space or full-width forms. */
export function fold(text: string): string {
  // Blanks go twice, as NFKC makes some. Lower case has two sigmas, chosen by what follows.
  const narrow = normalize(text.replaceAll(BLANKS, '')).replaceAll(BLANKS, '');
  return narrow.toLowerCase().replaceAll('ς', 'σ');
}
