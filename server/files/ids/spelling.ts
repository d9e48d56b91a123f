// When two texts are one id, and when they only look alike. Each rule takes in the one before it.
import { normalize } from '../../core/input-rules.ts';

/** In UTF-16 units: an id has up to 256 code points. */
export const MAX_ID_LENGTH = 512;

const PLAIN = /^[!-&(-~]+$/;
const SPACES = /\p{White_Space}+/gu;
const INVISIBLE = /[\p{Cc}\p{Default_Ignorable_Code_Point}]/gu;
// Persian, the scripts of India and emoji are spelled with joiners.
const STRAY_INVISIBLE =
  /(?!(?<=[\p{sc=Arabic}\p{M}\p{Extended_Pictographic}])(?:\u200c|\u200d|\ufe0f))[\p{Cc}\p{Default_Ignorable_Code_Point}]/gu;
const APOSTROPHES = /^['‘’][ '‘’]*(?=[^ '‘’])/;
/** As in 't Zand, 's-Hertogenbosch and 'Rose' suite. */
const APOSTROPHE_OF_NAME = /^['‘’](?:[nst][ -]|[^'‘’]+['‘’](?!\p{L}))/u;

function without(invisible: RegExp, text: string): string {
  const visible = normalize(text, 'NFC').replaceAll(SPACES, ' ').replaceAll(invisible, '');
  return normalize(visible.replaceAll(SPACES, ' ').trim(), 'NFC');
}

/** How a new id of a file is stored: without what copying and saving have added to it. */
export function tidyId(text: string): string {
  if (PLAIN.test(text)) return text;
  const tidy = without(STRAY_INVISIBLE, text);
  // Composing lengthens a few letters, and an id must stay within its limit.
  if (tidy.length > text.length) return text;
  return APOSTROPHE_OF_NAME.test(tidy) ? tidy : tidy.replace(APOSTROPHES, '');
}

/**
 * Equal for texts that are the same id in a file: they differ only in invisible characters, the
 * kind and number of spaces, a leading apostrophe or Unicode composition.
 */
export function idKey(text: string): string {
  return PLAIN.test(text) ? text : without(INVISIBLE, text).replace(APOSTROPHES, '');
}

/** Equal for similar ids: those with one `idKey`, but for letter case and where they have spaces. */
export function similarIdKey(text: string): string {
  return normalize(idKey(text).toLowerCase().replaceAll(' ', ''), 'NFC');
}

/** Like `similarIdKey`, and also without what spreadsheets change: width, zeros and a final point. */
export function looseIdKey(text: string): string {
  return similarIdKey(normalize(idKey(text))).replaceAll(/^0+|[.。]0*$/g, '');
}

/** An id in quotes, for a message, with its invisible characters and unusual spaces as escapes. */
export function quotedId(id: string): string {
  return JSON.stringify(id).replaceAll(
    /(?! )[\p{White_Space}\p{Cc}\p{Default_Ignorable_Code_Point}]/gu,
    (character) =>
      character
        .split('')
        .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
        .join(''),
  );
}
