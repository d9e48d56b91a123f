import type { ReactNode } from 'react';
import { graphql } from '../generated/gql.ts';
import type { ApiKeyUpdateInput, KeysQuery, Role } from '../generated/graphql.ts';
import {
  Action,
  AddAction,
  CopyField,
  caller,
  EditAction,
  type FieldOptions,
  FieldRow,
  instantOf,
  localTimeOf,
  mutate,
  optionsOf,
  outcome,
  REQUIRED,
  Text,
  t,
  timeText,
  zoneAt,
} from '../index.ts';
import { moduleOptions } from '../modules/registry.ts';
import { ROLE_LABELS } from '../ui/roles.ts';

const CREATE = graphql(`
  mutation KeyCreate($input: ApiKeyCreateInput!) {
    result: apiKeyCreate(input: $input) { __typename ...Refusal ... on ApiKeyCreated { token apiKey { name } } }
  }
`);
const UPDATE = graphql(`
  mutation KeyUpdate($input: ApiKeyUpdateInput!) {
    result: apiKeyUpdate(input: $input) { __typename ...Refusal ... on ApiKey { name } }
  }
`);
const ROTATE = graphql(`
  mutation KeyRotate($input: ApiKeyRotateInput!) {
    result: apiKeyRotate(input: $input) { __typename ...Refusal ... on ApiKeyCreated { token apiKey { overlapEndsAt } } }
  }
`);
const REVOKE = graphql(`
  mutation KeyRevoke($input: IdInput!) {
    result: apiKeyRevoke(input: $input) { __typename ...Refusal ... on ApiKey { name } }
  }
`);

const HOUR_SECONDS = 3600;
const MAX_OVERLAP_HOURS = 30 * 24;

export type Key = KeysQuery['page']['nodes'][number];
type Terms = Record<'name' | 'requestsPerSecond' | 'expiresAt', string>;
type Values = Terms & Record<'tenantIds' | 'modules', string[]> & { role: Role };
type FormWith<Name> = { text: (name: Name, label: string, options: FieldOptions) => ReactNode };

const BLANK: Values = {
  name: '',
  requestsPerSecond: '',
  expiresAt: '',
  tenantIds: [],
  modules: [],
  role: 'VIEWER',
};

export function isPast(time: string | null): boolean {
  return time !== null && Date.parse(time) <= Date.now();
}

function expiryField(form: FormWith<'expiresAt'>): ReactNode {
  return form.text('expiresAt', `${t('Expires', '过期时间')} (${zoneAt()})`, {
    type: 'datetime-local',
    description: t('Empty for never.', '留空为永不过期。'),
  });
}

function termFields(form: FormWith<keyof Terms>): ReactNode {
  return (
    <>
      {form.text('name', t('Name', '名称'), REQUIRED)}
      <FieldRow>
        {expiryField(form)}
        {form.text('requestsPerSecond', t('Most requests a second', '每秒最大请求数'), {
          type: 'number',
          min: 1,
          max: 1_000_000,
          description: t('Empty for the default.', '留空为默认值。'),
        })}
      </FieldRow>
    </>
  );
}

function termsOf(terms: Terms): Omit<ApiKeyUpdateInput, 'id'> & { name: string } {
  return {
    name: terms.name,
    requestsPerSecond: Number(terms.requestsPerSecond) || null,
    expiresAt: instantOf(terms.expiresAt) ?? null,
  };
}

function Token({ token }: { token: string }): ReactNode {
  return (
    <>
      <Text size="sm">
        {t('Copy the token now: it is shown only once.', '请立即复制令牌，它只显示一次。')}
      </Text>
      <CopyField label={t('Token', '令牌')} value={token} />
    </>
  );
}

export function CreateKey(): ReactNode {
  const description = t('Choose none for all of them.', '不选则为全部。');
  const orAll = (names: string[]): string[] | null => (names.length > 0 ? names : null);
  return (
    <AddAction
      label={t('Create a key', '创建密钥')}
      confirm={t('Create', '创建')}
      initial={BLANK}
      fields={(form) => (
        <>
          {termFields(form)}
          {form.choice('role', t('Role', '角色'), optionsOf(ROLE_LABELS), {
            description: t(
              'A viewer reads. A service also does the daily work, an operator also intervenes, and an admin also configures.',
              '只读可查看；服务还可办理业务；运维还可人工干预；管理员还可修改配置。',
            ),
          })}
          {form.tags('tenantIds', t('Tenants', '租户'), { kind: 'tenant' }, { description })}
          {form.checks('modules', t('Modules', '模块'), moduleOptions(caller()?.modules ?? []), {
            description,
          })}
        </>
      )}
      run={async ({ role, tenantIds, modules, ...terms }) => {
        const limits = { role, tenantIds: orAll(tenantIds), modules: orAll(modules) };
        const { apiKey, token } = await mutate(CREATE, { ...termsOf(terms), ...limits });
        const text = t(`The key ${apiKey.name} is created.`, `已创建密钥 ${apiKey.name}。`);
        return outcome.done(text, <Token token={token} />);
      }}
    />
  );
}

function rotationText(overlapEndsAt: string | null): string {
  if (!overlapEndsAt) {
    return t('It has a new token. The old one no longer works.', '已生成新令牌，旧令牌已失效。');
  }
  const end = timeText(new Date(overlapEndsAt));
  return t(
    `It has a new token. The old one works until ${end}.`,
    `已生成新令牌，旧令牌在 ${end} 之前仍然有效。`,
  );
}

/** An expired key has no token that could go on working, and needs a new expiry. */
function Rotate({ id, name, expiresAt }: Key): ReactNode {
  const isExpired = isPast(expiresAt);
  return (
    <Action
      needs="ADMIN"
      label={t('Rotate', '轮换')}
      title={t(`Give the key ${name} a new token`, `为密钥 ${name} 生成新令牌`)}
      initial={{ hours: isExpired ? '0' : '24', expiresAt: '' }}
      fields={(form) =>
        isExpired
          ? expiryField(form)
          : form.text(
              'hours',
              t('Hours for which the old token still works', '旧令牌继续有效的小时数'),
              {
                type: 'number',
                required: true,
                max: MAX_OVERLAP_HOURS,
                scale: HOUR_SECONDS,
                path: 'overlapSeconds',
              },
            )
      }
      run={async (values) => {
        const overlapSeconds = Number(values.hours) * HOUR_SECONDS;
        const renewal = isExpired && { expiresAt: instantOf(values.expiresAt) ?? null };
        const { apiKey, token } = await mutate(ROTATE, { id, overlapSeconds, ...renewal });
        const text = rotationText(overlapSeconds > 0 ? apiKey.overlapEndsAt : null);
        return outcome.done(text, <Token token={token} />);
      }}
    />
  );
}

export function keyActions(key: Key): ReactNode {
  const { id, name, revokedAt } = key;
  if (revokedAt) return null;
  const requestsPerSecond = String(key.requestsPerSecond ?? '');
  return (
    <>
      <EditAction
        title={t(`Edit the key ${name}`, `编辑密钥 ${name}`)}
        initial={{ name, expiresAt: localTimeOf(key.expiresAt), requestsPerSecond }}
        fields={termFields}
        inputOf={termsOf}
        save={async (changes) => {
          const saved = await mutate(UPDATE, { id, ...changes });
          return outcome.done(t(`The key ${saved.name} is saved.`, `已保存密钥 ${saved.name}。`));
        }}
      />
      <Rotate {...key} />
      <Action
        needs="ADMIN"
        isRisky
        label={t('Revoke', '吊销')}
        title={t(`Revoke the key ${name}`, `吊销密钥 ${name}`)}
        consequence={t(
          'Whatever uses it is locked out at once, for good.',
          '使用它的程序将立即且永久无法访问。',
        )}
        run={async () => {
          const gone = await mutate(REVOKE, { id });
          return outcome.done(t(`The key ${gone.name} is revoked.`, `已吊销密钥 ${gone.name}。`));
        }}
      />
    </>
  );
}
