import { Action, type Form, mutate, outcome, Text, t, timeText } from 'ballast/console';
import type { ReactNode } from 'react';
import type { Channel, Values } from './channel-values.ts';
import { graphql } from './generated/gql.ts';

const END = graphql(`
  mutation SecretOverlapEnd($input: ChannelUpdateInput!) {
    result: channelUpdate(input: $input) { __typename ...Refusal }
  }
`);

function isRotating({ kind, secret, removesSecret }: Values, stored?: Channel): boolean {
  return kind === 'WEBHOOK' && Boolean(stored?.hasSecret && secret) && !removesSecret;
}

export function overlapField(form: Form<Values>, stored?: Channel): ReactNode {
  if (!isRotating(form.values, stored)) return null;
  const choices = [
    { value: '0', label: t('Not at all: it has leaked', '立即停用：旧密钥已泄露') },
    { value: '3600', label: t('For an hour', '一小时') },
    { value: '86400', label: t('For a day', '一天') },
    { value: '604800', label: t('For a week', '一周') },
  ];
  return form.choice('secretOverlapSeconds', t('Keep the old one', '旧密钥保留'), choices, {
    description: t(
      'Meanwhile messages carry both signatures, unless the URL moves to another host.',
      '在此期间消息同时带有新旧两个签名，除非 URL 改到其他主机。',
    ),
  });
}

export function overlapInputOf(values: Values, stored?: Channel): number | undefined {
  return isRotating(values, stored) ? Number(values.secretOverlapSeconds) : undefined;
}

export function overlapNote({ secretOverlapEndsAt }: Channel): ReactNode {
  if (!secretOverlapEndsAt) return null;
  return (
    <Text size="xs" c="dimmed">
      {t('The old secret signs until', '旧密钥保留至')} {timeText(new Date(secretOverlapEndsAt))}
    </Text>
  );
}

export function EndOverlap({ channel }: { channel: Channel }): ReactNode {
  const { id, name, secretOverlapEndsAt } = channel;
  if (!secretOverlapEndsAt) return null;
  return (
    <Action
      needs="ADMIN"
      isRisky
      label={t('Drop the old secret', '停用旧密钥')}
      title={t(`Drop the old secret of ${name}`, `停用 ${name} 的旧密钥`)}
      consequence={t(
        'A receiver that does not have the new secret yet will refuse messages.',
        '尚未换用新密钥的接收方将拒收消息。',
      )}
      run={async () => {
        await mutate(END, { id, secretOverlapSeconds: 0 });
        return outcome.done(
          t(`${name} signs only with its new secret.`, `${name} 现在只用新密钥签名。`),
        );
      }}
    />
  );
}
