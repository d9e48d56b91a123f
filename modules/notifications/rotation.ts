import { parse, ValidationError } from '../../server/index.ts';
import { overlappingSecrets, secretOverlapSeconds } from '../../server/public/http.ts';
import type { AnyKind, OldSecret, Target } from './kinds/kind.ts';
import { isSameOrigin } from './targets.ts';

/** A stored secret keeps working, whatever is now asked of a new one. */
export function checkNewSecret(kind: AnyKind, { secret }: Target, stored?: Target): void {
  if (secret && secret !== stored?.secret && kind.newSecretRule)
    parse(kind.newSecretRule, secret, ['secret']);
}

/** The secrets that go on signing after a change of the target. */
export function oldSecretsAfter(
  kind: AnyKind,
  { stored, target }: { stored: Target; target: Target },
  overlapSeconds: number | null | undefined,
  nowMs: number,
): OldSecret[] {
  const seconds = parse(secretOverlapSeconds.nullish(), overlapSeconds, ['secretOverlapSeconds']);
  if (seconds && !kind.signsWithOldSecrets) {
    const message = `must be left out: ${kind.mark} takes one secret at a time`;
    throw ValidationError.at('secretOverlapSeconds', message);
  }
  if (!kind.signsWithOldSecrets || !target.secret || !isSameOrigin(stored, target)) return [];
  return overlappingSecrets(stored, target.secret, seconds, nowMs);
}

/** When the last old secret stops signing. Undefined if none signs. */
export function overlapEndOf({ oldSecrets = [] }: Partial<Target> = {}): Date | undefined {
  if (oldSecrets.length === 0) return undefined;
  return new Date(Math.max(...oldSecrets.map(({ untilMs }) => untilMs)));
}
