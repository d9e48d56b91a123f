import { isDeepStrictEqual } from 'node:util';
import type { History } from './history.ts';

export function* checkExports({ outside }: History) {
  for (const { name, expected, shown } of outside.cardExports) {
    if (!isDeepStrictEqual(shown, expected))
      yield `An export of ${name} should have had [${String(expected)}], and had [${String(shown)}].`;
  }
}
