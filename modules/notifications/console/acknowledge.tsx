import {
  Action,
  actorLabel,
  ask,
  caller,
  dryRun,
  type Form,
  figure,
  mutate,
  type Outcome,
  outcome,
  QuickAction,
  Text,
  t,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { graphql } from './generated/gql.ts';
import type { NotificationFilter } from './generated/graphql.ts';

const ONE = graphql(`
  mutation Acknowledge($input: NotificationAcknowledgeInput!) {
    result: notificationAcknowledge(input: $input) {
      __typename ...Refusal ... on Notification { acknowledgedBy acknowledgementNote }
    }
  }
`);
const SUMMARY = graphql(`
  mutation AcknowledgeSummary($input: NotificationSummaryAcknowledgeInput!) {
    result: notificationSummaryAcknowledge(input: $input) {
      __typename ...Refusal ... on NotificationsAcknowledged { count }
    }
  }
`);
const BULK = graphql(`
  mutation BulkAcknowledge($input: NotificationBulkAcknowledgeInput!) {
    result: notificationBulkAcknowledge(input: $input) {
      __typename ...Refusal ... on NotificationsAcknowledged { count reportCount remaining to }
    }
  }
`);

function noteField(form: Form<{ note: string }>): ReactNode {
  return form.text('note', t('Note', '备注'));
}

function consequence(): string {
  return t(
    'This holds on every channel of a report, and ends its escalation. It cannot be undone.',
    '确认对同一上报的所有渠道生效，并停止其后续升级，且无法撤销。',
  );
}

function outcomeOf(count: number, hasMore = false): Outcome {
  const done = t(`Acknowledged: ${figure(count)}.`, `已确认 ${figure(count)} 条。`);
  if (hasMore) {
    const more = t('More are left for another go.', '还有剩余，请再操作一次。');
    return outcome.doubtful(`${done} ${more}`);
  }
  return count > 0
    ? outcome.done(done)
    : outcome.unchanged(
        t(
          'Nothing was changed: none is left to acknowledge.',
          '没有任何修改：已没有待确认的通知。',
        ),
      );
}

export function AcknowledgeOne(one: { id: string; tenantId: string; subject: string }): ReactNode {
  const { id, tenantId, subject } = one;
  async function run(values: { note: string }): Promise<Outcome> {
    const note = values.note.trim() || null;
    const { acknowledgedBy, acknowledgementNote } = await mutate(ONE, { id, tenantId, note });
    if (acknowledgedBy === caller()?.actor && acknowledgementNote === note)
      return outcome.done(t(`Acknowledged “${subject}”.`, `已确认“${subject}”。`));
    const first = actorLabel(acknowledgedBy ?? '');
    return outcome.unchanged(
      t(`It was already acknowledged, by ${first}.`, `此前已由 ${first} 确认。`),
    );
  }
  return (
    <Action
      needs="OPERATOR"
      isPrimary
      label={t('Acknowledge', '确认')}
      title={t(`Acknowledge “${subject}”`, `确认“${subject}”`)}
      consequence={consequence()}
      initial={{ note: '' }}
      fields={noteField}
      run={run}
    />
  );
}

/** `count`: how many of it nobody has acknowledged. */
export function AcknowledgeSummary({ id, count }: { id: string; count: number }): ReactNode {
  return (
    <Action
      needs="OPERATOR"
      isPrimary
      label={t('Acknowledge the summary', '确认此汇总')}
      title={t(
        `Acknowledge ${figure(count)} in this summary`,
        `确认此汇总中的 ${figure(count)} 条通知`,
      )}
      consequence={consequence()}
      initial={{ note: '' }}
      fields={noteField}
      run={async ({ note }) =>
        outcomeOf((await mutate(SUMMARY, { id, note: note.trim() || undefined })).count)
      }
    />
  );
}

async function askToAcknowledge(filter: NotificationFilter): Promise<Outcome | undefined> {
  const preview = await dryRun(BULK, { filter, dryRun: true });
  if (preview.count === 0) {
    return outcome.unchanged(
      t('No notification that matches is left to acknowledge.', '没有符合条件的待确认通知。'),
    );
  }
  const [count, reports] = [figure(preview.count), figure(preview.reportCount)];
  const rest = figure(preview.remaining);
  ask({
    title: t('Acknowledge all that match the filters', '确认符合筛选条件的通知'),
    consequence: consequence(),
    confirm: t('Acknowledge them', '全部确认'),
    initial: { note: '' },
    fields: (form) => (
      <>
        <Text fw={600}>{t(`To acknowledge: ${count}`, `将确认 ${count} 条`)}</Text>
        <Text size="sm">
          {t(
            `Reports among them: ${reports}. Any that are reported from now on are left out.`,
            `共涉及 ${reports} 次上报，不含此后的上报。`,
          )}{' '}
          {preview.remaining > 0 &&
            t(`${rest} more need another go.`, `另有 ${rest} 条需再操作一次。`)}
        </Text>
        {noteField(form)}
      </>
    ),
    async run({ note }) {
      const previewed = { ...filter, to: preview.to };
      const result = await mutate(BULK, { filter: previewed, note: note.trim() || undefined });
      return outcomeOf(result.count, preview.remaining + result.remaining > 0);
    },
  });
  return undefined;
}

export function AcknowledgeAll({ filter }: { filter: NotificationFilter }): ReactNode {
  return (
    <QuickAction
      needs="OPERATOR"
      label={t('Acknowledge all…', '批量确认…')}
      run={() => askToAcknowledge(filter)}
    />
  );
}
