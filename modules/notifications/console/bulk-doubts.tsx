import { ask, dryRun, figure, mutate, type Outcome, outcome, REQUIRED, t } from 'ballast/console';
import { outcomeOf, Preview } from './bulk-preview.tsx';
import { graphql } from './generated/gql.ts';
import type { NotificationFilter } from './generated/graphql.ts';

const CLOSE = graphql(`
  mutation BulkClose($input: NotificationBulkCloseInput!) {
    result: notificationBulkClose(input: $input) {
      __typename ...Refusal
      ... on NotificationsClosed { count remaining to previousStates { state count } }
    }
  }
`);
const RESEND = graphql(`
  mutation BulkResend($input: NotificationBulkResendInput!) {
    result: notificationBulkResend(input: $input) {
      __typename ...Refusal
      ... on NotificationsResent { count remaining to previousStates { state count } }
    }
  }
`);

function noneInDoubt(): Outcome {
  return outcome.unchanged(t('No notification in doubt matches.', '没有符合条件的结果未知通知。'));
}

export async function askToClose(filter: NotificationFilter): Promise<Outcome | undefined> {
  const preview = await dryRun(CLOSE, { filter, dryRun: true });
  if (preview.count === 0) return noneInDoubt();
  const count = figure(preview.count);
  ask({
    title: t('Close all in doubt that match the filters', '关闭符合筛选条件的结果未知通知'),
    consequence: t(
      'They will never be sent again, and this cannot be undone.',
      '关闭后不会再发送，且无法撤销。',
    ),
    confirm: t('Close them', '全部关闭'),
    isRisky: true,
    initial: { note: '' },
    fields: (form) => (
      <>
        <Preview title={t(`To close: ${count}`, `将关闭 ${count} 条`)} counted={preview} />
        {form.text('note', t('What you found out', '核实情况'), REQUIRED)}
      </>
    ),
    async run({ note }) {
      const result = await mutate(CLOSE, { filter: { ...filter, to: preview.to }, note });
      const closed = figure(result.count);
      const text = t(`Closed: ${closed}.`, `已关闭 ${closed} 条。`);
      return outcomeOf(preview, result, outcome.done(text));
    },
  });
  return undefined;
}

export async function askToResend(filter: NotificationFilter): Promise<Outcome | undefined> {
  const preview = await dryRun(RESEND, { filter, dryRun: true });
  if (preview.count === 0) return noneInDoubt();
  const count = figure(preview.count);
  ask({
    title: t('Resend all in doubt that match the filters', '重发符合筛选条件的结果未知通知'),
    consequence: t(
      'Each is closed, and a copy is queued. They may have arrived, so people may get them twice.',
      '每条都会关闭，并排队一份副本。它们可能已送达，接收人可能收到两次。',
    ),
    confirm: t('Resend them', '全部重发'),
    isRisky: true,
    initial: { channel: '', note: '' },
    fields: (form) => (
      <>
        <Preview title={t(`To resend: ${count}`, `将重发 ${count} 条`)} counted={preview} />
        {form.choice(
          'channel',
          t('Channel', '渠道'),
          { kind: 'channel' },
          { none: t('The one that each has', '各自原有的渠道') },
        )}
        {form.text('note', t('Note', '备注'))}
      </>
    ),
    async run({ channel, note }) {
      const result = await mutate(RESEND, {
        filter: { ...filter, to: preview.to },
        channel: channel || undefined,
        note: note.trim() || undefined,
      });
      const queued = figure(result.count);
      const text = t(`Copies queued: ${queued}.`, `已排队 ${queued} 份副本。`);
      return outcomeOf(preview, result, outcome.pending(text));
    },
  });
  return undefined;
}
