import {
  actorLabel,
  Detail,
  Empty,
  explain,
  Facts,
  Group,
  Heading,
  has,
  Link,
  Loaded,
  labelOf,
  PageOfRows,
  Paper,
  Tag,
  t,
  tagOf,
  timelineFact,
  timeOf,
  useLoad,
  useParams,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { AcknowledgeOne } from './acknowledge.tsx';
import { channelOf, stateOf } from './cells.tsx';
import { live } from './feed.ts';
import { graphql } from './generated/gql.ts';
import type { OneNotificationQuery } from './generated/graphql.ts';
import { Interventions } from './interventions.tsx';
import { tenantNameOf } from './kinds.ts';
import { BULK_KINDS, ORIGINS, OUTCOMES, REASONS, SEVERITIES } from './labels.ts';
import { Deliveries, PendingEscalations } from './report.tsx';
import { SilenceMention } from './silences/mentions.tsx';
import { OUTBOX_VIEW, opening } from './views.ts';

const ONE = graphql(`
  query OneNotification($id: ID!, $tenantId: ID!, $afterAttempt: String, $afterBulk: String) {
    notification(id: $id, tenantId: $tenantId) {
      id tenantId tenantName subject state channel content problem note reason recordId
      executionIdentity createdAt dueAt severity origin reportId escalatedAfterSeconds heldUntil
      acknowledgedAt acknowledgedBy acknowledgementNote
      pendingEscalations { channel afterSeconds dueAt }
      summary { id }
      silence { id reason isPartial }
      copy { id tenantId }
      copyOf { id tenantId }
      attempts(first: 50, after: $afterAttempt) {
        nodes { number channel outcome httpStatus problem late startedAt }
        totalCount totalCountIsExact pageInfo { ...More }
      }
      bulkActions(first: 10, after: $afterBulk) {
        nodes { bulkId kind createdAt }
        totalCount totalCountIsExact pageInfo { ...More }
      }
    }
  }
`);

type Notification = NonNullable<OneNotificationQuery['notification']>;

function auditLink(target: string, tenant: string, text: string): ReactNode {
  const to = { page: 'administration', tab: 'audit', target, tenant };
  return has('platform') && <Link to={to}>{text}</Link>;
}

function BulkHistory({ bulkActions, tenantId }: Notification): ReactNode {
  const name = t('Bulk actions', '批量操作');
  return (
    <>
      <Heading>{name}</Heading>
      <PageOfRows
        name={name}
        page={bulkActions}
        cursor="afterBulk"
        keyOf={({ bulkId }) => bulkId}
        empty={t('There are no more.', '没有更多记录。')}
        columns={[
          [t('When', '时间'), (row) => timeOf(row.createdAt)],
          [
            t('Action', '操作'),
            ({ bulkId, kind }) => (
              <Link to={{ ...OUTBOX_VIEW, bulk: bulkId }}>{labelOf(BULK_KINDS, kind)}</Link>
            ),
          ],
          ['', ({ bulkId }) => auditLink(bulkId, tenantId, t('Who and why', '操作者及详情'))],
        ]}
      />
    </>
  );
}

function acknowledgementOf({ acknowledgedAt, acknowledgedBy }: Notification): ReactNode {
  if (!acknowledgedBy) return <Tag>{t('Not yet', '未确认')}</Tag>;
  return (
    <>
      {actorLabel(acknowledgedBy)} · {timeOf(acknowledgedAt)}
    </>
  );
}

function Details({ one }: { one: Notification }): ReactNode {
  const linkTo = (other: Notification['copy']): ReactNode =>
    other && <Link opens={opening(other)}>{other.id}</Link>;
  return (
    <Facts
      facts={[
        [t('Tenant', '租户'), tenantNameOf(one)],
        [t('Channel', '渠道'), channelOf(one)],
        [t('Origin', '来源'), labelOf(ORIGINS, one.origin)],
        [t('Reason', '原因'), one.reason && labelOf(REASONS, one.reason)],
        [t('Record id', '记录 ID'), one.recordId],
        [t('Execution', '执行标识'), one.executionIdentity],
        ['ID', one.id],
        timelineFact(one.id),
        [t('Reported', '上报时间'), timeOf(one.createdAt)],
        [t('Due', '下次发送'), timeOf(one.dueAt)],
        [t('Resent as', '重发为'), linkTo(one.copy)],
        [t('Copy of', '重发自'), linkTo(one.copyOf)],
        [
          t('Audit trail', '审计日志'),
          auditLink(one.id, one.tenantId, t('Actions on this one alone', '针对此通知的单独操作')),
        ],
      ]}
    />
  );
}

/** What someone on call needs comes first, so that a phone shows it without scrolling. */
function Body({ one }: { one: Notification }): ReactNode {
  const { silence } = one;
  return (
    <>
      <Facts
        facts={[
          [t('Subject', '主题'), one.subject],
          [t('Severity', '级别'), tagOf(SEVERITIES, one.severity)],
          [t('State', '状态'), stateOf({ state: one.state, summary: one.summary })],
          [t('Problem', '问题'), explain(one.problem)],
          [t('Note', '备注'), one.note],
          [t('Silence', '静默'), silence && <SilenceMention {...silence} />],
          [t('Held until', '暂缓至'), timeOf(one.heldUntil)],
          [t('Acknowledged', '确认情况'), acknowledgementOf(one)],
          [t('Their note', '确认备注'), one.acknowledgementNote],
        ]}
      />
      <Group gap="xs">
        {!one.acknowledgedAt && <AcknowledgeOne {...one} />}
        <Interventions {...one} />
      </Group>
      <Heading>{t('Content', '内容')}</Heading>
      <Paper withBorder p="sm" fz="sm" className="verbatim">
        {one.content}
      </Paper>
      <PendingEscalations steps={one.pendingEscalations} />
      <Deliveries {...one} />
      <Heading>{t('Details', '详情')}</Heading>
      <Details one={one} />
      <Heading>{t('Attempts', '发送尝试')}</Heading>
      <PageOfRows
        name={t('Attempts', '发送尝试')}
        page={one.attempts}
        cursor="afterAttempt"
        empty={t('No send has been tried.', '没有发送记录。')}
        columns={[
          ['#', (row) => row.number],
          [t('Started', '开始时间'), (row) => timeOf(row.startedAt)],
          [t('Channel', '渠道'), (row) => row.channel],
          [t('Outcome', '结果'), (row) => tagOf(OUTCOMES, row.outcome)],
          [
            t('Answer', '响应'),
            ({ httpStatus, problem, late }) =>
              // A problem names the status and the vendor's code itself.
              [
                problem ? explain(problem) : httpStatus && `HTTP ${httpStatus}`,
                late && t('late', '迟到'),
              ]
                .filter(Boolean)
                .join(' · '),
          ],
        ]}
      />
      {one.bulkActions.totalCount > 0 && <BulkHistory {...one} />}
    </>
  );
}

export function NotificationDetail({ id, tenantId }: { id: string; tenantId: string }): ReactNode {
  const { afterAttempt, afterBulk } = useParams();
  const load = useLoad(ONE, { id, tenantId, afterAttempt, afterBulk }, live(tenantId));
  return (
    <Detail
      title={t('Notification', '通知')}
      params={['open', 'of', 'afterAttempt', 'afterBulk', 'afterDelivery']}
    >
      <Loaded load={load}>
        {({ notification }) =>
          notification ? (
            <Body one={notification} />
          ) : (
            <Empty>
              {t('There is no such notification: check the link.', '通知不存在，请检查链接。')}
            </Empty>
          )
        }
      </Loaded>
    </Detail>
  );
}
