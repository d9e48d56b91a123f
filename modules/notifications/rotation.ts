import { parse, ValidationError, wholeNumber } from '../../server/index.ts';
import type { AnyKind, OldSecret, Target } from './kinds/kind.ts';
import { isSameOrigin } from './targets.ts';

const DEFAULT_OVERLAP_SECONDS = 86_400;
const MAX_OVERLAP_SECONDS = 30 * 86_400;
const MAX_OLD_SECRETS = 3;

const overlapRule = wholeNumber(0, MAX_OVERLAP_SECONDS).nullish();

/** A stored secret keeps working, whatever is now asked of a new one. */
export function checkNewSecret(kind: AnyKind, { secret }: Target, stored?: Target): void {
  if (secret && secret !== stored?.secret && kind.newSecretRule)
    parse(kind.newSecretRule, secret, ['secret']);
}

/**
 * The secrets that go on signing after a change of the target. A second rotation keeps the first's
 * old secret too, which a receiver may still have. No change gives one more time.
 */
export function oldSecretsAfter(
  kind: AnyKind,
  { stored, target }: { stored: Target; target: Target },
  overlapSeconds: number | null | undefined,
  nowMs: number,
): OldSecret[] {
  const seconds = parse(overlapRule, overlapSeconds, ['secretOverlapSeconds']);
  if (seconds && !kind.signsWithOldSecrets) {
    const message = `must be left out: ${kind.mark} takes one secret at a time`;
    throw ValidationError.at('secretOverlapSeconds', message);
  }
  if (!kind.signsWithOldSecrets || !target.secret || !isSameOrigin(stored, target)) return [];
  const untilMs = nowMs + (seconds ?? DEFAULT_OVERLAP_SECONDS) * 1000;
  const latestMs = seconds == null ? Infinity : untilMs;
  const replaced = stored.secret ? [{ secret: stored.secret, untilMs }] : [];
  return [...replaced, ...(stored.oldSecrets ?? [])]
    .map((old) => ({ ...old, untilMs: Math.min(old.untilMs, latestMs) }))
    .filter((old) => old.secret !== target.secret && old.untilMs > nowMs)
    .slice(0, MAX_OLD_SECRETS);
}

/** When the last old secret stops signing. Undefined if none signs. */
export function overlapEndOf({ oldSecrets = [] }: Partial<Target> = {}): Date | undefined {
  if (oldSecrets.length === 0) return undefined;
  return new Date(Math.max(...oldSecrets.map(({ untilMs }) => untilMs)));
}
