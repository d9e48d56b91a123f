import { RE2JS, RE2JSException } from 're2js';
import { ValidationError } from '../../server/index.ts';
import { fold } from './folding.ts';

// Matching takes at most this many steps for each character.
const MAX_PROGRAM_SIZE = 500;

const ESCAPE = String.raw`\\[pPx]\{[^}]*\}|\\[pP].|\\x..|\\.`;
const NAMED_CLASS = String.raw`\[:\^?[a-z]+:\]`;
const TOKEN = new RegExp(
  [
    String.raw`\\Q.*?(?:\\E|$)`,
    ESCAPE,
    String.raw`\[\^?\]?(?:${NAMED_CLASS}|\\.|[^\]\\])*\]`,
    String.raw`\(\?(?:P?<\w+>|[a-zA-Z-]*[:)])`,
    '.',
  ].join('|'),
  'gsu',
);
const CLASS_MEMBER = new RegExp(`${NAMED_CLASS}|${ESCAPE}|.`, 'gsu');
const BLANK_ESCAPE = /^\\(?:[stnrfv ]|pZ|p\{Zs?\})$/;
// Unlike nothing at all, it can take the `+` or `?` that followed a blank.
const NOTHING = '(?:)';

/** As escapes, so that a full-width bracket does not turn into syntax. */
function escaped(text: string): string {
  return Array.from(text, (one) => `\\x{${one.codePointAt(0)?.toString(16)}}`).join('');
}

/** The character that a token stands for, if it is a plain or a hexadecimal one. */
function characterOf(token: string): string | undefined {
  if (token.startsWith('\\x')) {
    return String.fromCodePoint(Number.parseInt(token.replaceAll(/[\\x{}]/g, ''), 16));
  }
  return /^.$/su.test(token) ? token : undefined;
}

function foldClass(token: string): string {
  // Only the width: the flag takes care of case, and `[A-z]` would become another range.
  const narrow = token.replaceAll(CLASS_MEMBER, (member) => {
    const character = characterOf(member) ?? '';
    return /[！-～￠-￦]/.test(character) ? escaped(character.normalize('NFKC')) : member;
  });
  // The blank that it could have matched is gone from the text.
  const takesBlank = !token.startsWith('[^') && RE2JS.compile(token).test(' ');
  return takesBlank && !/\\[DWP]/.test(token) ? `(?:${narrow}?)` : narrow;
}

function foldToken(token: string): string {
  if (BLANK_ESCAPE.test(token)) return NOTHING;
  if (token.startsWith('\\Q')) {
    return Array.from(token.slice(2).replace(/\\E$/, ''), foldLiteral).join('');
  }
  if (token.startsWith('[')) return foldClass(token);
  const character = characterOf(token);
  return character === undefined || fold(character) === character ? token : foldLiteral(character);
}

function foldLiteral(character: string): string {
  return `(?:${escaped(fold(character))})`;
}

/** Compiles a pattern so that it matches folded text. Throws `ValidationError`. */
export function compilePattern(pattern: string): RE2JS {
  try {
    // As written first: an error then quotes the writer, and folding meets only valid syntax.
    assertSmall(RE2JS.compile(pattern));
    return assertSmall(RE2JS.compile(pattern.replaceAll(TOKEN, foldToken), RE2JS.CASE_INSENSITIVE));
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    throw ValidationError.at('keyword', `must be an RE2 regular expression: ${error.message}`);
  }
}

function assertSmall(compiled: RE2JS): RE2JS {
  if (compiled.programSize() <= MAX_PROGRAM_SIZE) return compiled;
  throw ValidationError.at('keyword', 'must be a smaller pattern: lower its counts, or split it');
}
