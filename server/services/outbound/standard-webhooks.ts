// Signing by the Standard Webhooks specification.
import { createHmac, randomBytes } from 'node:crypto';
import { z } from 'zod';
import { wholeNumber } from '../../core/input-rules.ts';

const PREFIX = /^whsec_/;
/** As the specification asks. */
const MIN_SECRET_BYTES = 24;
const MAX_SECRET_LENGTH = 256;
const DEFAULT_OVERLAP_SECONDS = 86_400;
const MAX_OVERLAP_SECONDS = 30 * 86_400;
const MAX_OLD_SECRETS = 3;

/** A replaced secret, which goes on signing until a time. */
export interface OldWebhookSecret {
  secret: string;
  untilMs: number;
}

const keyOf = (secret: string): Buffer => Buffer.from(secret.replace(PREFIX, ''), 'base64');

/** A zod rule for a new signing secret: `whsec_`, which is optional, and 24 bytes or more in Base64. */
export const newWebhookSecret: z.ZodString = z
  .string()
  .max(MAX_SECRET_LENGTH, {
    error: `must have at most ${MAX_SECRET_LENGTH} characters`,
    abort: true,
  })
  .refine((secret) => z.base64().safeParse(secret.replace(PREFIX, '')).success, {
    error: 'must be whsec_ and then Base64',
    abort: true,
  })
  .refine(
    (secret) => keyOf(secret).length >= MIN_SECRET_BYTES,
    `must have at least ${MIN_SECRET_BYTES} bytes: make one with openssl rand -base64 32`,
  );

/** A zod rule for how long a replaced secret goes on signing: up to 30 days. */
export const secretOverlapSeconds: z.ZodNumber = wholeNumber(0, MAX_OVERLAP_SECONDS);

/** A random signing secret. */
export function makeWebhookSecret(): string {
  return `whsec_${randomBytes(32).toString('base64')}`;
}

/** The headers of a Standard Webhook, with a signature for each secret. */
export function webhookHeaders(
  secrets: readonly string[],
  id: string,
  nowMs: number,
  body: string,
): Record<string, string> {
  const seconds = String(Math.floor(nowMs / 1000));
  const signatures = secrets.map((secret) => {
    const hmac = createHmac('sha256', keyOf(secret));
    return `v1,${hmac.update(`${id}.${seconds}.`).update(body).digest('base64')}`;
  });
  return {
    'webhook-id': id,
    'webhook-timestamp': seconds,
    ...(secrets.length > 0 && { 'webhook-signature': signatures.join(' ') }),
  };
}

/**
 * The secrets that go on signing beside `secret`, by default for a day. A second rotation keeps the
 * first's old secret too, which a receiver may still have. No change gives one more time.
 */
export function overlappingSecrets(
  stored: { secret?: string | null; oldSecrets?: readonly OldWebhookSecret[] },
  secret: string,
  overlapSeconds: number | null | undefined,
  nowMs: number,
): OldWebhookSecret[] {
  const untilMs = nowMs + (overlapSeconds ?? DEFAULT_OVERLAP_SECONDS) * 1000;
  const latestMs = overlapSeconds == null ? Infinity : untilMs;
  const replaced = stored.secret ? [{ secret: stored.secret, untilMs }] : [];
  return [...replaced, ...(stored.oldSecrets ?? [])]
    .map((old) => ({ ...old, untilMs: Math.min(old.untilMs, latestMs) }))
    .filter((old) => old.secret !== secret && old.untilMs > nowMs)
    .slice(0, MAX_OLD_SECRETS);
}
