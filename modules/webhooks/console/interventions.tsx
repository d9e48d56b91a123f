import {
  Action,
  explain,
  instantOf,
  localTimeOf,
  minutesAgo,
  mutate,
  outcome,
  QuickAction,
  t,
  zoneAt,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { graphql } from './generated/gql.ts';
import type { Endpoint } from './queries.ts';

const TEST = graphql(`
  mutation EndpointTest($input: IdInput!) {
    result: webhookEndpointTest(input: $input) { __typename ...Refusal ... on WebhookTestOutcome { problem } }
  }
`);
const PAUSE = graphql(`
  mutation EndpointPause($input: IdInput!) { result: webhookEndpointPause(input: $input) { __typename ...Refusal } }
`);
const RESUME = graphql(`
  mutation EndpointResume($input: IdInput!) { result: webhookEndpointResume(input: $input) { __typename ...Refusal } }
`);
const RETRY = graphql(`
  mutation EndpointRetry($input: IdInput!) { result: webhookEndpointRetry(input: $input) { __typename ...Refusal } }
`);
const SKIP = graphql(`
  mutation EndpointSkip($input: WebhookEndpointSkipInput!) { result: webhookEndpointSkip(input: $input) { __typename ...Refusal } }
`);
const REPLAY = graphql(`
  mutation EndpointReplay($input: WebhookEndpointReplayInput!) {
    result: webhookEndpointReplay(input: $input) { __typename ...Refusal ... on WebhookEndpoint { state } }
  }
`);
const ACKNOWLEDGE = graphql(`
  mutation EndpointAcknowledgeLoss($input: IdInput!) { result: webhookEndpointAcknowledgeLoss(input: $input) { __typename ...Refusal } }
`);

interface Props {
  endpoint: Endpoint;
}

export function SendTest({ endpoint: { id, name } }: Props): ReactNode {
  return (
    <QuickAction
      needs="OPERATOR"
      label={t('Send a test', '发送测试')}
      run={async () => {
        const why = explain((await mutate(TEST, { id })).problem);
        return why
          ? outcome.failed(
              t(`${name} did not take the test. ${why}`, `${name} 未接收测试事件。${why}`),
            )
          : outcome.done(t(`${name} took the test event.`, `${name} 已接收测试事件。`));
      }}
    />
  );
}

export function TryNow({ endpoint: { id, name, state } }: Props): ReactNode {
  if (state !== 'FAILING') return null;
  return (
    <QuickAction
      needs="OPERATOR"
      label={t('Try now', '立即重试')}
      run={async () => {
        await mutate(RETRY, { id });
        return outcome.pending(t(`${name} is being tried again.`, `正在重试 ${name}。`));
      }}
    />
  );
}

export function PauseOrResume({ endpoint: { id, name, state } }: Props): ReactNode {
  return state === 'PAUSED' ? (
    <Action
      needs="OPERATOR"
      label={t('Resume', '恢复')}
      title={t(`Resume ${name}`, `恢复 ${name}`)}
      consequence={t(
        'It goes on where it was, and gets all that has waited as fast as it answers.',
        '它将从暂停处继续，等待中的事件会按其响应速度全部发出。',
      )}
      run={async () => {
        await mutate(RESUME, { id });
        return outcome.done(t(`${name} is resumed.`, `已恢复 ${name}。`));
      }}
    />
  ) : (
    <Action
      needs="OPERATOR"
      label={t('Pause', '暂停')}
      title={t(`Pause ${name}`, `暂停 ${name}`)}
      consequence={t(
        'Nothing more is sent until it is resumed. Its events wait up to the kept age, and are then lost to it.',
        '恢复之前不再推送。事件会在保留期限内等待，超过期限即丢失。',
      )}
      run={async () => {
        await mutate(PAUSE, { id });
        return outcome.done(t(`${name} is paused.`, `已暂停 ${name}。`));
      }}
    />
  );
}

export function Skip({ endpoint, eventId }: Props & { eventId: string }): ReactNode {
  const { id, name } = endpoint;
  return (
    <Action
      needs="OPERATOR"
      isRisky
      label={t('Skip', '跳过')}
      title={t(`Let ${name} skip this event`, `让 ${name} 跳过此事件`)}
      consequence={t(
        `It does not get ${eventId}, unless you replay from before that. Later events are not skipped.`,
        `它不会收到 ${eventId}，除非从更早的时间重放。其后的事件不会被跳过。`,
      )}
      run={async () => {
        await mutate(SKIP, { id, eventId });
        return outcome.done(t(`${name} has skipped one event.`, `${name} 已跳过一个事件。`));
      }}
    />
  );
}

export function Replay({ endpoint: { id, name } }: Props): ReactNode {
  return (
    <Action
      needs="OPERATOR"
      label={t('Replay', '重放')}
      title={t(`Send ${name} its events again`, `向 ${name} 重新发送事件`)}
      consequence={t(
        'It gets every event from that time on again, in order and with the same ids. New events wait behind them.',
        '该时间之后的所有事件将按顺序重新发送，ID 不变。新事件排在它们之后。',
      )}
      initial={{ from: '' }}
      fields={(form) =>
        form.text('from', t(`From (${zoneAt()})`, `起始时间（${zoneAt()}）`), {
          type: 'datetime-local',
          required: true,
          max: localTimeOf(minutesAgo(0)),
        })
      }
      run={async ({ from }) => {
        const { state } = await mutate(REPLAY, { id, from: instantOf(from) ?? '' });
        return outcome.pending(
          state === 'PAUSED'
            ? t(`${name} gets them once it is resumed.`, `${name} 恢复后将收到这些事件。`)
            : t(`The events are queued for ${name}.`, `事件已排队，将发往 ${name}。`),
        );
      }}
    />
  );
}

export function AcknowledgeLoss({ endpoint: { id, name } }: Props): ReactNode {
  return (
    <Action
      needs="OPERATOR"
      label={t('Acknowledge the loss', '确认丢失')}
      title={t(`Acknowledge that ${name} has lost events`, `确认 ${name} 有事件丢失`)}
      consequence={t(
        "This only clears the warning. Bring the receiver's data up to date first.",
        '此操作仅清除警告。请先补齐接收方的数据。',
      )}
      run={async () => {
        await mutate(ACKNOWLEDGE, { id });
        return outcome.done(
          t(`The loss of ${name} is acknowledged.`, `已确认 ${name} 的事件丢失。`),
        );
      }}
    />
  );
}
