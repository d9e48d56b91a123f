import {
  AddAction,
  atItsField,
  change,
  DeleteAction,
  EditAction,
  type Form,
  filterBy,
  mutate,
  outcome,
  REQUIRED,
  Text,
  t,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { graphql } from './generated/gql.ts';
import type { Endpoint } from './queries.ts';
import { NewSecret, secretField } from './secret.tsx';
import { TopicsField } from './topics.tsx';

const CREATE = graphql(`
  mutation EndpointCreate($input: WebhookEndpointCreateInput!) {
    result: webhookEndpointCreate(input: $input) {
      __typename ...Refusal ... on WebhookEndpointWithSecret { secret endpoint { name } }
    }
  }
`);
const UPDATE = graphql(`
  mutation EndpointUpdate($input: WebhookEndpointUpdateInput!) { result: webhookEndpointUpdate(input: $input) { __typename ...Refusal } }
`);
const DELETE = graphql(`
  mutation EndpointDelete($input: IdInput!) { result: webhookEndpointDelete(input: $input) { __typename ...Refusal } }
`);

const MAX_BATCH_SIZE = 1000;

interface Values {
  name: string;
  url: string;
  secret: string;
  topics: string[];
  tenantIds: string[];
  batchSize: string;
}

interface Terms {
  topics: string[];
  tenantIds: string[] | null;
  batchSize: number;
}

const BLANK: Values = { name: '', url: '', secret: '', topics: [], tenantIds: [], batchSize: '1' };

function termFields(form: Form<Values>): ReactNode {
  return (
    <>
      <TopicsField form={form} />
      {form.tags(
        'tenantIds',
        t('Tenants', '租户'),
        { kind: 'tenant' },
        { description: t('Choose none for all of them.', '不选则为全部。') },
      )}
      {form.text('batchSize', t('Most events in a request', '每个请求的最大事件数'), {
        type: 'number',
        required: true,
        min: 1,
        max: MAX_BATCH_SIZE,
        description: t(
          'With more than 1, every body is a batch. The receiver must expect that form.',
          '大于 1 时，每个请求体都是批量格式，接收方须能处理该格式。',
        ),
      })}
    </>
  );
}

function termsOf({ topics, tenantIds, batchSize }: Values): Terms {
  return {
    topics,
    tenantIds: tenantIds.length > 0 ? tenantIds : null,
    batchSize: Number(batchSize),
  };
}

export function AddEndpoint(): ReactNode {
  return (
    <AddAction
      label={t('Add an endpoint', '添加端点')}
      consequence={t('It gets the events that happen from now on.', '它将收到从现在起发生的事件。')}
      initial={BLANK}
      fields={(form) => (
        <>
          {form.text('name', t('Name', '名称'), REQUIRED)}
          {form.text('url', 'URL', { type: 'url', required: true })}
          {termFields(form)}
          {secretField(form)}
        </>
      )}
      run={async (values) => {
        const target = { url: values.url.trim(), secret: values.secret.trim() || undefined };
        const input = { name: values.name, ...target, ...termsOf(values) };
        const { endpoint, secret } = await mutate(CREATE, input).catch((error: unknown) => {
          throw atItsField(error, 'name');
        });
        filterBy({ state: '' });
        return outcome.done(
          t(
            `Added ${endpoint.name}. Send it a test.`,
            `已添加 ${endpoint.name}，请发送测试加以验证。`,
          ),
          secret && <NewSecret secret={secret} />,
        );
      }}
    />
  );
}

export function EditEndpoint({ endpoint }: { endpoint: Endpoint }): ReactNode {
  const { id, name, origin, topics, tenantIds, batchSize } = endpoint;
  return (
    <EditAction
      title={t(`Edit the endpoint ${name}`, `编辑端点 ${name}`)}
      initial={{ ...BLANK, topics, tenantIds: tenantIds ?? [], batchSize: String(batchSize) }}
      fields={(form) => (
        <>
          {form.text('url', 'URL', {
            type: 'url',
            description: t(
              `Leave it empty to keep the stored one, at ${origin}.`,
              `留空则保持不变（当前位于 ${origin}）。`,
            ),
          })}
          {termFields(form)}
          {endpoint.lagSeconds > 0 && (
            <Text size="sm">
              {t(
                'Events are waiting. Those of a topic or tenant that you take away are not sent.',
                '有事件正在等待。属于被移除的主题或租户的事件将不再发送。',
              )}
            </Text>
          )}
        </>
      )}
      inputOf={(values) => ({ url: values.url.trim() || undefined, ...termsOf(values) })}
      save={async (changes) => {
        await mutate(UPDATE, { id, ...changes });
        return outcome.done(t(`Saved ${name}.`, `已保存 ${name}。`));
      }}
    />
  );
}

export function DeleteEndpoint({ endpoint: { id, name } }: { endpoint: Endpoint }): ReactNode {
  return (
    <DeleteAction
      title={t(`Delete the endpoint ${name}`, `删除端点 ${name}`)}
      consequence={t(
        'The events that wait for it are never sent, and its URL and secret are erased. To keep them, pause it.',
        '等待中的事件将不再发送，其 URL 和密钥会被清除。如需保留，请改为暂停。',
      )}
      run={async () => {
        await mutate(DELETE, { id });
        change({ endpoint: '' });
        return outcome.done(t(`${name} is deleted.`, `已删除 ${name}。`));
      }}
    />
  );
}
