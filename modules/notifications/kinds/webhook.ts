import { z } from '../../../server/index.ts';
import {
  newWebhookSecret,
  retryAfterSeconds,
  webhookHeaders,
} from '../../../server/public/http.ts';
import { bodyWithin } from './fit.ts';
import type { ChannelKind, Message } from './kind.ts';
import { judgeFailure } from './replies.ts';

const MAX_BODY_BYTES = 20_000;

function keyOf(secret: string): string {
  return secret.replace(/^whsec_/, '');
}

function payloadOf(message: Message, content: string): object {
  const { id, origin, severity, tenantId, tenantName, subject, stage, reason, recordId } = message;
  const facts = { id, content, severity, tenantId, tenantName, subject, stage, reason, recordId };
  return {
    type: `notification.${origin.toLowerCase()}`,
    timestamp: message.createdAt,
    // A summary may tell of many tenants.
    data:
      origin === 'SUMMARY'
        ? { ...facts, tenantId: null, count: message.memberCount }
        : { ...facts, occurredAt: message.occurredAt },
  };
}

export const webhook: ChannelKind = {
  mark: 'WEBHOOK',
  description: 'Your own endpoint, by Standard Webhooks. With a `secret`, requests are signed.',
  identifiesRequests: true,
  targetRule: z.object({
    secret: z
      .string()
      .transform(keyOf)
      .pipe(z.base64('must be whsec_ and then Base64').min(1, 'must not be empty'))
      .nullish(),
  }),
  newSecretRule: newWebhookSecret,
  signsWithOldSecrets: true,
  request(message, { url, secret, oldSecrets = [] }, now) {
    const { id } = message;
    const body = bodyWithin(MAX_BODY_BYTES, message.content, (text) => payloadOf(message, text));
    const secrets = secret ? [secret, ...oldSecrets.map((old) => old.secret)] : [];
    return { url, headers: webhookHeaders(secrets, id, now.getTime(), body), body };
  },
  judge(answer) {
    if (answer.status < 300) return { outcome: 'ACCEPTED' };
    if (answer.status < 400) return { outcome: 'REFUSED' };
    // A proxy may answer so after it has passed the request on.
    if (answer.status === 503)
      return { outcome: 'UNKNOWN', waitSeconds: retryAfterSeconds(answer) };
    return judgeFailure(answer);
  },
};
