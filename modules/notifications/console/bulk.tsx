import {
  ask,
  dryRun,
  figure,
  mutate,
  type Outcome,
  outcome,
  QuickAction,
  t,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { askToClose, askToResend } from './bulk-doubts.tsx';
import { outcomeOf, Preview } from './bulk-preview.tsx';
import { graphql } from './generated/gql.ts';
import type { NotificationFilter } from './generated/graphql.ts';

const RETRY = graphql(`
  mutation BulkRetry($input: NotificationBulkRetryInput!) {
    result: notificationBulkRetry(input: $input) {
      __typename ...Refusal
      ... on NotificationsRetried { count remaining to previousStates { state count } }
    }
  }
`);
const DISCARD = graphql(`
  mutation BulkDiscard($input: NotificationBulkDiscardInput!) {
    result: notificationBulkDiscard(input: $input) {
      __typename ...Refusal
      ... on NotificationsDiscarded { count remaining to previousStates { state count } }
    }
  }
`);

async function askToRetry(filter: NotificationFilter): Promise<Outcome | undefined> {
  const preview = await dryRun(RETRY, { filter, dryRun: true });
  if (preview.count === 0) {
    return outcome.unchanged(
      t('No paused or failed notification matches.', '没有符合条件的已暂停或失败通知。'),
    );
  }
  const count = figure(preview.count);
  ask({
    title: t('Retry all that match the filters', '重试符合筛选条件的通知'),
    consequence: t('Those in doubt are not sent again.', '结果未知的通知不会重发。'),
    confirm: t('Retry them', '全部重试'),
    initial: { channel: '' },
    fields: (form) => (
      <>
        <Preview title={t(`To retry: ${count}`, `将重试 ${count} 条`)} counted={preview} />
        {form.choice(
          'channel',
          t('Channel', '渠道'),
          { kind: 'channel' },
          { none: t('The one that each has', '各自原有的渠道') },
        )}
      </>
    ),
    async run({ channel }) {
      const previewed = { ...filter, to: preview.to };
      const result = await mutate(RETRY, { filter: previewed, channel: channel || undefined });
      const queued = figure(result.count);
      const text = t(`Queued again: ${queued}.`, `已重新排队 ${queued} 条。`);
      return outcomeOf(preview, result, outcome.pending(text));
    },
  });
  return undefined;
}

async function askToDiscard(filter: NotificationFilter): Promise<Outcome | undefined> {
  const preview = await dryRun(DISCARD, { filter, dryRun: true });
  if (preview.count === 0) {
    return outcome.unchanged(
      t(
        'No waiting, paused or failed notification matches.',
        '没有符合条件的等待中、已暂停或失败通知。',
      ),
    );
  }
  const count = figure(preview.count);
  ask({
    title: t('Discard all that match the filters', '丢弃符合筛选条件的通知'),
    consequence: t(
      'They will not be tried again, and this cannot be undone. Those in the states Sending and In doubt stay, and so do any that are reported from now on.',
      '丢弃后不会再发送，且无法撤销。发送中、结果未知以及此后上报的通知不受影响。',
    ),
    confirm: t('Discard them', '全部丢弃'),
    isRisky: true,
    initial: { note: '' },
    fields: (form) => (
      <>
        <Preview title={t(`To discard: ${count}`, `将丢弃 ${count} 条`)} counted={preview} />
        {form.text('note', t('Note', '备注'))}
      </>
    ),
    async run({ note }) {
      const previewed = { ...filter, to: preview.to };
      const result = await mutate(DISCARD, { filter: previewed, note: note.trim() || undefined });
      const discarded = figure(result.count);
      const text = t(`Discarded: ${discarded}.`, `已丢弃 ${discarded} 条。`);
      return outcomeOf(preview, result, outcome.done(text));
    },
  });
  return undefined;
}

/** Each counts first, and then leaves out whatever is reported after that count. */
export function BulkActions({ filter }: { filter: NotificationFilter }): ReactNode {
  return (
    <>
      <QuickAction
        needs="OPERATOR"
        label={t('Retry all…', '批量重试…')}
        run={() => askToRetry(filter)}
      />
      <QuickAction
        needs="OPERATOR"
        label={t('Discard all…', '批量丢弃…')}
        run={() => askToDiscard(filter)}
      />
      {(filter.states?.includes('UNKNOWN') ?? true) && (
        <>
          <QuickAction
            needs="OPERATOR"
            label={t('Close all…', '批量关闭…')}
            run={() => askToClose(filter)}
          />
          <QuickAction
            needs="OPERATOR"
            label={t('Resend all…', '批量重发…')}
            run={() => askToResend(filter)}
          />
        </>
      )}
    </>
  );
}
