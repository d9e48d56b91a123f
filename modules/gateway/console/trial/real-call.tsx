import {
  Alert,
  ask,
  Button,
  duration,
  explain,
  Facts,
  type Form,
  labelOf,
  mutate,
  type Outcome,
  oneOf,
  optionsOf,
  outcome,
  Refusal,
  t,
  tagOf,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { CATEGORIES } from '../../../error-classification/console/shared.ts';
import { graphql } from '../generated/gql.ts';
import type { CarrierCallInput, RealCallMutation } from '../generated/graphql.ts';
import { EXEMPTIONS } from '../labels.ts';
import { type CallValues, FETCH_TOKEN, parametersOf } from './call-fields.tsx';
import { dataFacts, isPending, lacksItsFact } from './result-facts.tsx';

const MAX_WAIT_MS = 5000;
/** After these, nobody knows what the carrier did. */
const UNCLEAR = new Set(['TIMEOUT', 'NETWORK', 'UPSTREAM_FAULT']);
/** These change nothing, and so leave nothing in doubt. */
const QUERIES = new Set(['QUERY_STATUS', 'QUERY_USAGE', 'QUERY_REAL_NAME', 'LOOK_UP_CARD']);

const CALL = graphql(`
  mutation RealCall($input: CarrierCallInput!) {
    result: carrierCall(input: $input) {
      __typename
      ...Refusal
      ... on CarrierReply { data durationMs attempts wouldLimit }
      ... on CarrierCallError { category carrierCode durationMs attempts mayHaveArrived }
    }
  }
`);

type Result<Name> = Extract<RealCallMutation['result'], { __typename: Name }>;

function timing(result: { durationMs: number; attempts: number }): [string, ReactNode][] {
  const { durationMs, attempts } = result;
  return [
    [t('Took', '耗时'), durationMs > 0 && duration(durationMs / 1000)],
    [t('Attempts', '尝试次数'), attempts],
  ];
}

function succeeded(reply: Result<'CarrierReply'>, operation: string): Outcome {
  const overLimit = t(
    'Over it: enforcing would have held this call back.',
    '已超出，强制模式下会被限流。',
  );
  const facts = (
    <Facts
      facts={[
        ...dataFacts(reply.data),
        ...timing(reply),
        [t('Limit', '限额'), reply.wouldLimit && overLimit],
      ]}
    />
  );
  if (isPending(reply.data)) {
    const text = t(
      'The carrier accepted it, and has not done it yet.',
      '运营商已受理，但尚未完成。',
    );
    return outcome.pending(text, facts);
  }
  if (lacksItsFact(operation, reply.data)) {
    const text = t(
      'The carrier answered, but what was asked for could not be read from its reply.',
      '运营商已应答，但无法从中读取所查询的内容。',
    );
    return outcome.doubtful(text, facts);
  }
  return outcome.done(t('The carrier answered with success.', '运营商返回成功。'), facts);
}

function failed(failure: Result<'CarrierCallError'>, operation: string): Outcome {
  const { category, carrierCode, message, mayHaveArrived } = failure;
  const facts = (
    <Facts
      facts={[
        [t('Category', '分类'), tagOf(CATEGORIES, category)],
        [t('Code', '错误码'), carrierCode],
        [t('Message', '消息'), explain(message)],
        ...timing(failure),
      ]}
    />
  );
  if (!mayHaveArrived) {
    const text = t(
      'The call failed before the carrier could act on it.',
      '调用失败，运营商未执行该操作。',
    );
    return outcome.failed(text, facts);
  }
  if (UNCLEAR.has(category) && QUERIES.has(operation)) {
    return outcome.failed(t('No clear answer came to the query.', '查询未得到明确应答。'), facts);
  }
  if (UNCLEAR.has(category)) {
    const text = t(
      'In doubt: no clear answer came, and the carrier may have acted on the call.',
      '结果未知：没有收到明确应答，运营商可能已执行该操作。',
    );
    return outcome.doubtful(text, facts);
  }
  if (category === 'ALREADY_IN_TARGET_STATE') {
    const text = t(
      'The carrier says that the card was in that state already.',
      '运营商称该卡已是目标状态。',
    );
    return outcome.unchanged(text, facts);
  }
  const kind = labelOf(CATEGORIES, category);
  return outcome.failed(
    t(`The carrier refused the call: ${kind}.`, `运营商拒绝了调用：${kind}。`),
    facts,
  );
}

async function call(input: CarrierCallInput): Promise<Outcome> {
  try {
    return succeeded(await mutate(CALL, input), input.operation);
  } catch (error) {
    if (!(error instanceof Refusal) || error.type !== 'CarrierCallError') throw error;
    return failed(error.result as Result<'CarrierCallError'>, input.operation);
  }
}

function askToCall(carrierId: string, name: string, values: CallValues): void {
  const { operation } = values;
  const parameters = parametersOf(values);
  ask({
    title: t(`Send ${operation} to ${name}`, `向 ${name} 发送 ${operation}`),
    confirm: t('Send it to the carrier', '发送给运营商'),
    isRisky: true,
    initial: { exemption: '' },
    fields: (form) => (
      <>
        <Alert color="yellow" p="sm">
          {t(
            'This is a real call. It reaches the carrier, with the saved protocol and account. An operation that changes a card does change it.',
            '这是真实调用，会使用已保存的协议和账号到达运营商。若操作会改变卡的状态，将实际生效。',
          )}
        </Alert>
        <Facts facts={[['ICCID', values.iccid.trim()]]} />
        {form.choice(
          'exemption',
          t('Exempt from limits, as', '豁免限流的场景'),
          optionsOf(EXEMPTIONS),
          {
            none: t('Not exempt: wait for a permit', '不豁免，等待调用许可'),
          },
        )}
      </>
    ),
    run: (chosen) => {
      const exemption = oneOf(EXEMPTIONS, chosen.exemption);
      return call({ carrierId, operation, parameters, exemption, maxWaitMs: MAX_WAIT_MS });
    },
  });
}

export function RealCall(props: {
  carrierId: string;
  name: string;
  form: Form<CallValues>;
}): ReactNode {
  const { carrierId, name, form } = props;
  // The gateway fetches a token by itself, for a call that needs one.
  return (
    form.values.operation !== FETCH_TOKEN && (
      <Button
        variant="default"
        onClick={() => form.validate() && askToCall(carrierId, name, form.values)}
      >
        {t('Make a real call', '发起真实调用')}
      </Button>
    )
  );
}
