import {
  AddAction,
  EditAction,
  FieldRow,
  type Form,
  mutate,
  type Outcome,
  optionsOf,
  outcome,
  REQUIRED,
  t,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { BLANK, type Channel, type Values } from './channel-values.ts';
import { emailFields, emailInputOf } from './email-fields.tsx';
import { graphql } from './generated/gql.ts';
import type { ChannelKind, ChannelUpdateInput } from './generated/graphql.ts';
import { KINDS } from './labels.ts';
import { mentionFields, mentionsInputOf } from './mention-fields.tsx';
import { overlapField, overlapInputOf } from './secret-overlap.tsx';

const CREATE = graphql(`
  mutation ChannelCreate($input: ChannelCreateInput!) {
    result: channelCreate(input: $input) { __typename ...Refusal ... on Channel { name } }
  }
`);
const UPDATE = graphql(`
  mutation ChannelUpdate($input: ChannelUpdateInput!) {
    result: channelUpdate(input: $input) { __typename ...Refusal }
  }
`);

function isReadByPrograms(kind: ChannelKind): boolean {
  return kind === 'WEBHOOK' || kind === 'RELAY';
}

function usesSecret(kind: ChannelKind): boolean {
  return kind !== 'SLACK' && kind !== 'WECOM';
}

function targetFields(form: Form<Values>, stored?: Channel): ReactNode {
  const { kind, removesSecret } = form.values;
  if (kind === 'EMAIL') return emailFields(form, stored);
  const description = stored && t('Leave it empty to keep the stored one.', '留空则保持不变。');
  const ofSecret = t(
    'Leave it empty to keep the stored one. A URL on another host needs it again.',
    '留空则保持不变。URL 改到其他主机时须重新填写。',
  );
  return (
    <>
      {form.text('url', 'URL', { type: 'url', required: !stored, description })}
      {usesSecret(kind) &&
        form.text('secret', t('Secret', '密钥'), {
          type: 'password',
          required: !stored && kind === 'RELAY',
          disabled: removesSecret,
          placeholder: kind === 'WEBHOOK' ? 'whsec_…' : undefined,
          description: stored?.hasSecret ? ofSecret : undefined,
        })}
      {overlapField(form, stored)}
      {stored?.hasSecret &&
        usesSecret(kind) &&
        kind !== 'RELAY' &&
        form.check('removesSecret', t('Remove the stored secret', '删除已保存的密钥'))}
      {kind === 'RELAY' && form.text('configId', t('Config id', '配置 ID'), REQUIRED)}
    </>
  );
}

function fields(form: Form<Values>, stored?: Channel): ReactNode {
  return (
    <>
      {!stored && (
        <FieldRow>
          {form.text('name', t('Name', '名称'), REQUIRED)}
          {form.choice('kind', t('Kind', '类型'), optionsOf(KINDS))}
        </FieldRow>
      )}
      {!stored?.fromFile && targetFields(form, stored)}
      {mentionFields(form)}
      {form.tags('tenantIds', t('Tenants whose keys may use it', '可使用此渠道的租户'), {
        kind: 'tenant',
      })}
      {form.values.kind === 'WEBHOOK' &&
        form.check('dropsDuplicates', t('The receiver drops duplicates', '接收方会自行去重'))}
      {isReadByPrograms(form.values.kind)
        ? form.check(
            'sendsSummaries',
            t(
              'Send summaries in a storm (20 messages a minute at most)',
              '通知风暴时发送汇总（每分钟最多 20 条）',
            ),
          )
        : form.check('sendsSingly', t('Never send summaries', '从不发送汇总'))}
      {form.check('enabled', t('On', '启用'))}
    </>
  );
}

function secretOf({ kind, url, secret, removesSecret }: Values): string | null | undefined {
  // A kind that uses none may have been given one, which would stand in the way of a new URL.
  if (!usesSecret(kind)) return url ? null : undefined;
  return removesSecret ? null : secret || undefined;
}

function inputOf(values: Values): Omit<ChannelUpdateInput, 'id'> {
  const { kind, url, configId, tenantIds, dropsDuplicates, enabled } = values;
  return {
    url: url.trim() || undefined,
    secret: secretOf(values),
    configId: kind === 'RELAY' ? configId : undefined,
    ...(kind === 'EMAIL' && emailInputOf(values)),
    mentions: mentionsInputOf(values),
    tenantIds,
    sendsSummaries: isReadByPrograms(kind) ? values.sendsSummaries : !values.sendsSingly,
    dropsDuplicates: kind === 'WEBHOOK' ? dropsDuplicates : undefined,
    enabled,
  };
}

export function AddChannel({ onAdded }: { onAdded: (name: string) => void }): ReactNode {
  return (
    <AddAction
      label={t('Add a channel', '添加渠道')}
      initial={BLANK}
      fields={(form) => fields(form)}
      run={async (values) => {
        const { kind, url } = values;
        const input = { ...inputOf(values), name: values.name, kind, url: url.trim() };
        const { name } = await mutate(CREATE, input);
        onAdded(name);
        return outcome.done(
          t(`Added ${name}. Send it a test.`, `已添加 ${name}，请发送测试加以验证。`),
        );
      }}
    />
  );
}

function saved(name: string, enabled: boolean | null | undefined): Outcome {
  if (enabled == null) return outcome.done(t(`Saved ${name}.`, `已保存 ${name}。`));
  return outcome.done(
    enabled
      ? t(
          `${name} is on. What was paused stays so until you retry it.`,
          `${name} 已启用。已暂停的通知需重试后才会发送。`,
        )
      : t(
          `${name} is off, and what waits on it is paused.`,
          `${name} 已停用，其等待中的通知已暂停。`,
        ),
  );
}

export function EditChannel({ channel }: { channel: Channel }): ReactNode {
  const { id, name, configId } = channel;
  const initial: Values = {
    ...BLANK,
    ...channel,
    ...channel.email,
    ...channel.mentions,
    sendsSingly: !channel.sendsSummaries,
    configId: configId ?? '',
  };
  return (
    <EditAction
      title={t(`Edit the channel ${name}`, `编辑渠道 ${name}`)}
      initial={initial}
      fields={(form) => fields(form, channel)}
      inputOf={(values) => ({
        ...inputOf(values),
        secretOverlapSeconds: overlapInputOf(values, channel),
      })}
      save={async (changes) => {
        await mutate(UPDATE, { id, ...changes });
        return saved(name, changes.enabled);
      }}
    />
  );
}
