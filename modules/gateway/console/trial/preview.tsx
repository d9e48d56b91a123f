import {
  explain,
  explainError,
  Facts,
  FieldRow,
  type Form,
  Group,
  Paper,
  Problem,
  QuickAction,
  query,
  Stack,
  Tag,
  Text,
  t,
  tagOf,
} from 'ballast/console';
import { type ReactNode, useState } from 'react';
import { CATEGORIES } from '../../../error-classification/console/shared.ts';
import { graphql } from '../generated/gql.ts';
import type { CarrierPreviewInput, PreviewQuery } from '../generated/graphql.ts';
import { jsonObjectProblem } from '../json-field.ts';
import { type Issue, reworded } from '../refusals.ts';
import { type CallValues, objectOf, parametersOf } from './call-fields.tsx';
import { block, dataFacts, isPending, lacksItsFact } from './result-facts.tsx';

const PREVIEW = graphql(`
  query Preview($input: CarrierPreviewInput!) {
    carrierPreview(input: $input) {
      request { method url headers body signedText }
      reply { succeeded data category code message tokenRejected notes }
    }
  }
`);

type Shown = PreviewQuery['carrierPreview'];

/** The protocol to preview. */
export interface Draft {
  /** Changes whenever a preview is outdated. */
  version: unknown;
  input(): Pick<
    CarrierPreviewInput,
    'carrierId' | 'baseUrl' | 'timeZone' | 'billingDay' | 'protocol'
  >;
  /** Shows the issues that are its own, and returns the others. */
  refuse?(error: unknown): unknown;
}

/** A parameter or header has no field of its own, so its sentence must name it. */
function named(issue: Issue): Issue {
  const { path, message } = issue;
  const isNamed = ['parameters', 'headers'].includes(path[0] ?? '') && path.length > 1;
  if (!isNamed || path.join() === 'parameters,iccid') return issue;
  return { path: path.slice(0, 1), message: explain(`${path.join('.')}: ${message}`) };
}

function inputOf(values: CallValues): Omit<CarrierPreviewInput, 'carrierId'> {
  const { operation, hasReply, status, headers, body } = values;
  const reply = hasReply ? { status: Number(status), headers: objectOf(headers), body } : null;
  return { operation, parameters: parametersOf(values), reply };
}

function verdictOf(
  { succeeded, category, data, notes }: NonNullable<Shown['reply']>,
  operation: string,
): ReactNode {
  if (!succeeded) return tagOf(CATEGORIES, category);
  if (isPending(data))
    return <Tag tone="busy">{t('Accepted, not done yet', '已受理，尚未完成')}</Tag>;
  const isUnlistedState = operation === 'QUERY_STATUS' && notes.length > 0;
  if (!lacksItsFact(operation, data) && !isUnlistedState)
    return <Tag tone="good">{t('Succeeded', '成功')}</Tag>;
  return <Tag tone="warn">{t('Answered, but not understood', '已应答，但无法读取结果')}</Tag>;
}

function Result({ request, reply, operation }: Shown & { operation: string }): ReactNode {
  const headers = Object.entries(request.headers as object).map((pair) => pair.join(': '));
  return (
    <Paper component="section" aria-label={t('Preview', '预览')} withBorder p="sm">
      <Stack gap="xs">
        <Text size="sm" c="dimmed" role="status">
          {t(
            'This preview sent nothing. Secrets, tokens and signatures show as ***.',
            '此预览未发送任何请求。密钥、令牌和签名显示为 ***。',
          )}
        </Text>
        <Facts
          facts={[
            [
              t('Request', '请求'),
              block([`${request.method} ${request.url}`, ...headers].join('\n')),
            ],
            [t('Body', '请求体'), block(request.body)],
            [t('Text to sign', '待签名文本'), block(request.signedText)],
            [t('The reply counts as', '应答判定为'), reply && verdictOf(reply, operation)],
            [t('Code', '错误码'), reply?.code],
            [t('Message', '消息'), explain(reply?.message)],
            [
              t('Token', '令牌'),
              reply?.tokenRejected &&
                t(
                  'Rejected: the call would go again with a new one.',
                  '被拒绝：将换用新令牌重发。',
                ),
            ],
            ...dataFacts(reply?.data),
            [t('Could not be read', '无法读取'), explain(reply?.notes.join('\n'))],
          ]}
        />
      </Stack>
    </Paper>
  );
}

function ReplyFields({ form }: { form: Form<CallValues> }): ReactNode {
  const { hasReply, headers } = form.values;
  return (
    <>
      {form.check('hasReply', t('Preview how a reply would be read', '同时预览如何读取应答'))}
      {hasReply && (
        <>
          <FieldRow>
            {form.text('status', t('HTTP status', 'HTTP 状态码'), {
              type: 'number',
              required: true,
              min: 200,
              max: 599,
              path: 'reply.status',
            })}
            {form.text('headers', t('Headers, as JSON', '应答头（JSON）'), {
              path: 'reply.headers',
              check: () => jsonObjectProblem(headers),
            })}
          </FieldRow>
          <div className="json-field">
            {form.area('body', t('Body of the reply', '应答内容'), { rows: 3, path: 'reply.body' })}
          </div>
        </>
      )}
    </>
  );
}

/** `children` are more buttons, beside its own. */
export function Preview(props: {
  form: Form<CallValues>;
  draft: Draft;
  children?: ReactNode;
}): ReactNode {
  const { form, draft } = props;
  const key = JSON.stringify([form.values, draft.version]);
  const [last, setLast] = useState<{ key?: string; shown?: Shown; error?: unknown }>({});
  const { shown, error } = last.key === key ? last : {};

  async function run(): Promise<undefined> {
    setLast({});
    if (!form.validate()) return;
    try {
      const input = { ...draft.input(), ...inputOf(form.values) };
      setLast({ key, shown: (await query(PREVIEW, { input })).carrierPreview });
    } catch (failure) {
      const worded = reworded(failure, (issues) => issues.map(named));
      setLast({ key, error: form.refuse(draft.refuse ? draft.refuse(worded) : worded) });
    }
  }

  return (
    <>
      <ReplyFields form={form} />
      <Group gap="xs">
        <QuickAction
          needs="ADMIN"
          isPrimary
          label={t('Preview the request', '预览请求')}
          run={run}
        />
        {props.children}
      </Group>
      {error !== undefined && <Problem>{explainError(error)}</Problem>}
      {shown && <Result {...shown} operation={form.values.operation} />}
    </>
  );
}
