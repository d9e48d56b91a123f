import type { IdempotencyKind } from './declaration.ts';
import type { Tokens } from './tokens.ts';

// A use that found its token valid may be held up before it claims, and must still find it used.
const USED_TOKEN_MARGIN_SECONDS = 3600;

export function bundledKinds(tokens: Tokens): IdempotencyKind[] {
  return [
    {
      mark: 'PARAMETERS',
      needsKey: false,
      makeKey: ({ caller, operation, args }) => ({ parts: [caller?.id, operation, args] }),
    },
    {
      mark: 'TOKEN',
      needsKey: true,
      // The operation is no part of the key: a token is for one use of any.
      async makeKey({ em, caller, operation, args, given = '' }) {
        const { nonce, secondsLeft } = await tokens.read(em, caller, given);
        return {
          parts: [nonce],
          fingerprint: [operation, args],
          keepSeconds: secondsLeft + USED_TOKEN_MARGIN_SECONDS,
        };
      },
    },
    {
      mark: 'EXPRESSION',
      needsKey: true,
      makeKey: ({ operation, given }) => ({ parts: [operation, given], label: given }),
    },
    {
      mark: 'CONSUMER',
      needsKey: true,
      makeKey: ({ operation, given }) => ({ parts: [operation, given], label: given }),
    },
  ];
}
