import type { ErrorCode } from 'yaml';

const QUOTE = 'Put a value in quotes if it has ": " or " #", or begins with a sign.';

// The library's own messages quote the file, where somebody may have pasted a secret.
const ADVICE: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: 'A backslash in double quotes is an escape: use single quotes.',
  BAD_INDENT: 'Check the indentation, and that brackets are closed.',
  BAD_SCALAR_START: 'Put a value that begins with this sign in quotes.',
  BLOCK_AS_IMPLICIT_KEY: `Check the indentation. ${QUOTE}`,
  MISSING_CHAR:
    'A colon, dash, comma, space or closing quote is missing, or the indentation is wrong.',
  MULTILINE_IMPLICIT_KEY: 'Check the indentation, and that a colon and a space follow each key.',
  MULTIPLE_DOCS: 'The file must have one document: take out this ---.',
  RESOURCE_EXHAUSTION: 'It is nested too deeply.',
  TAB_AS_INDENT: 'Indent with spaces, not tabs.',
  TAG_RESOLVE_FAILED: 'Tags are not read: put a value that begins with ! in quotes.',
};

export function syntaxProblem(code: ErrorCode): string {
  return `This is not valid YAML. ${ADVICE[code] ?? `Check the indentation. ${QUOTE}`}`;
}
