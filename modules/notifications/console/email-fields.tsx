import { FieldRow, type Form, REQUIRED, t } from 'ballast/console';
import type { ReactNode } from 'react';
import type { Values } from './channel-values.ts';
import type { ChannelUpdateInput } from './generated/graphql.ts';

export function emailFields(form: Form<Values>, stored?: { hasSecret: boolean }): ReactNode {
  const disabled = form.values.removesSecret;
  const kept = t('Leave it empty to keep the stored one.', '留空则保持不变。');
  const schemes = t(
    'smtps://host:465, or smtp://host:587 for STARTTLS.',
    'smtps://主机:465，或使用 STARTTLS 的 smtp://主机:587。',
  );
  const again = t('Another server needs the password again.', '更换服务器时须重新填写密码。');
  return (
    <>
      {form.text('url', t('Mail server', '邮件服务器'), {
        type: 'url',
        required: !stored,
        placeholder: stored ? undefined : 'smtps://smtp.example.com:465',
        description: [schemes, stored && kept, stored?.hasSecret && again]
          .filter(Boolean)
          .join(t(' ', '')),
      })}
      <FieldRow>
        {form.text('username', t('User name', '用户名'), {
          disabled,
          description: stored?.hasSecret ? kept : undefined,
        })}
        {form.text('secret', t('Password', '密码'), {
          type: 'password',
          disabled,
          description: stored?.hasSecret ? kept : undefined,
        })}
      </FieldRow>
      {stored?.hasSecret &&
        form.check(
          'removesSecret',
          t('Remove the stored user name and password', '删除已保存的用户名和密码'),
        )}
      {form.text('from', t('Sender', '发件人'), {
        ...REQUIRED,
        placeholder: 'Ballast <ballast@example.com>',
      })}
      {form.tags('recipients', t('Recipients', '收件人'), [], REQUIRED)}
    </>
  );
}

export function emailInputOf(values: Values): Omit<ChannelUpdateInput, 'id'> {
  const { username, removesSecret, from, recipients } = values;
  return { username: removesSecret ? null : username.trim() || undefined, from, recipients };
}
