import {
  Action,
  CopyField,
  type FieldOptions,
  mutate,
  type Option,
  outcome,
  Text,
  t,
  timeText,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { graphql } from './generated/gql.ts';
import type { Endpoint } from './queries.ts';

const ROTATE = graphql(`
  mutation EndpointRotateSecret($input: WebhookEndpointRotateSecretInput!) {
    result: webhookEndpointRotateSecret(input: $input) {
      __typename ...Refusal ... on WebhookEndpointWithSecret { secret endpoint { secretOverlapEndsAt } }
    }
  }
`);
const SET = graphql(`
  mutation EndpointSecretSet($input: WebhookEndpointUpdateInput!) {
    result: webhookEndpointUpdate(input: $input) { __typename ...Refusal ... on WebhookEndpoint { secretOverlapEndsAt } }
  }
`);

export function NewSecret({ secret }: { secret: string }): ReactNode {
  return (
    <>
      <Text size="sm">
        {t(
          'Copy the secret now, for the receiver: it is shown only once.',
          '请立即复制密钥并交给接收方，它只显示一次。',
        )}
      </Text>
      <CopyField label={t('Secret', '密钥')} value={secret} />
    </>
  );
}

export function secretField(form: {
  text(name: 'secret', label: string, options: FieldOptions): ReactNode;
}): ReactNode {
  return form.text('secret', t('Secret', '密钥'), {
    type: 'password',
    placeholder: 'whsec_…',
    description: t('Leave it empty to have one made.', '留空则自动生成。'),
  });
}

function overlaps(): Option[] {
  return [
    { value: '0', label: t('Not at all: it has leaked', '立即停用：旧密钥已泄露') },
    { value: '3600', label: t('For an hour', '一小时') },
    { value: '86400', label: t('For a day', '一天') },
    { value: '604800', label: t('For a week', '一周') },
  ];
}

function rotationText(name: string, overlapEndsAt: string | null): string {
  if (!overlapEndsAt)
    return t(`${name} signs only with its new secret.`, `${name} 现在只用新密钥签名。`);
  const end = timeText(new Date(overlapEndsAt));
  return t(
    `${name} has a new secret. The old one signs beside it until ${end}.`,
    `${name} 已有新密钥，旧密钥在 ${end} 之前仍会同时签名。`,
  );
}

export function RotateSecret({ endpoint: { id, name } }: { endpoint: Endpoint }): ReactNode {
  return (
    <Action
      needs="ADMIN"
      label={t('Rotate the secret', '轮换密钥')}
      title={t(`Give ${name} a new secret`, `为 ${name} 更换密钥`)}
      consequence={t(
        'Requests carry both signatures while the old one is kept. After that, a receiver without the new one refuses them, and its events wait.',
        '旧密钥保留期间，请求同时带有新旧两个签名。此后未换用新密钥的接收方会拒收，事件将等待。',
      )}
      initial={{ secret: '', secretOverlapSeconds: '86400' }}
      fields={(form) => (
        <>
          {secretField(form)}
          {form.choice('secretOverlapSeconds', t('Keep the old one', '旧密钥保留'), overlaps())}
        </>
      )}
      run={async (values) => {
        const input = { id, secretOverlapSeconds: Number(values.secretOverlapSeconds) };
        if (values.secret.trim()) {
          const saved = await mutate(SET, { ...input, secret: values.secret.trim() });
          return outcome.done(rotationText(name, saved.secretOverlapEndsAt));
        }
        const { endpoint, secret } = await mutate(ROTATE, input);
        const text = rotationText(name, endpoint.secretOverlapEndsAt);
        return outcome.done(text, secret && <NewSecret secret={secret} />);
      }}
    />
  );
}

export function EndOverlap({ endpoint }: { endpoint: Endpoint }): ReactNode {
  const { id, name, secretOverlapEndsAt } = endpoint;
  if (!secretOverlapEndsAt) return null;
  return (
    <Action
      needs="ADMIN"
      isRisky
      label={t('Drop the old secret', '停用旧密钥')}
      title={t(`Drop the old secret of ${name}`, `停用 ${name} 的旧密钥`)}
      consequence={t(
        'A receiver that does not have the new secret yet will refuse requests, and its events will wait.',
        '尚未换用新密钥的接收方将拒收请求，事件将等待。',
      )}
      run={async () => {
        await mutate(SET, { id, secretOverlapSeconds: 0 });
        return outcome.done(rotationText(name, null));
      }}
    />
  );
}
