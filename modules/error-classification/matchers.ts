import type { MatchKind } from './choices.ts';
import { fold } from './folding.ts';
import { compilePattern } from './patterns.ts';

/** Whether a keyword matches a folded message and code. */
export type Matcher = (message: string, code: string) => boolean;

/** Throws `ValidationError` for a pattern that cannot be used. */
export function matcherOf(kind: MatchKind, keyword: string): Matcher {
  const folded = fold(keyword);
  switch (kind) {
    case 'CONTAINS':
      return (message) => message.includes(folded);
    case 'EQUALS':
      return (message) => message === folded;
    case 'PREFIX':
      return (message) => message.startsWith(folded);
    case 'CODE':
      return (_, code) => code === folded;
    case 'REGEX': {
      const pattern = compilePattern(keyword);
      return (message) => pattern.test(message);
    }
  }
}
