import { check, oneLine, ValidationError, z } from '../../server/index.ts';
import { isPlainHttpUrl } from '../../server/public/http.ts';
import type { AnyKind, Target } from './kinds/kind.ts';

const MAX_URL_LENGTH = 2000;

const forEmail = z.null('must be left out: it is only for EMAIL').optional();
const httpTarget = z.object({
  url: oneLine(MAX_URL_LENGTH).refine(isPlainHttpUrl, 'must be an HTTPS URL with no user in it'),
  secret: oneLine().nullish(),
  configId: oneLine().nullish(),
  username: forEmail,
  from: forEmail,
  recipients: forEmail,
});

export function checkTarget(kind: AnyKind, input: object): Target | ValidationError {
  if ('session' in kind) return check(kind.targetRule, input);
  const target = check(httpTarget, input);
  if (target instanceof ValidationError || !kind.targetRule) return target;
  const checked = check(kind.targetRule, target);
  return checked instanceof ValidationError ? checked : target;
}

/** Not by `URL.origin`, which is "null" for every scheme but the web's. */
export function isSameOrigin(one: Target, other: Target): boolean {
  const [a, b] = [new URL(one.url), new URL(other.url)];
  return a.protocol === b.protocol && a.host === b.host;
}

/** Another path or query may well lead to another bot, or another customer of one service. */
export function isSameReceiver(one: Target, other: Target): boolean {
  const isSameUrl = new URL(one.url).href === new URL(other.url).href;
  const isSameList = one.recipients?.toSorted().join() === other.recipients?.toSorted().join();
  return isSameUrl && isSameList && (one.configId ?? null) === (other.configId ?? null);
}

/** Whether the receiver sees the same client. */
export function isSameSender(one: Target, other: Target): boolean {
  const parts = ['secret', 'username', 'from'] as const;
  return parts.every((part) => (one[part] ?? null) === (other[part] ?? null));
}
