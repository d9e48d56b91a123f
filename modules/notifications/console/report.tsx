import {
  duration,
  Heading,
  Link,
  Loaded,
  Mention,
  PageOfRows,
  Rows,
  t,
  timeOf,
  useLoad,
  useParams,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { channelOf, stateOf } from './cells.tsx';
import { live } from './feed.ts';
import { graphql } from './generated/gql.ts';
import { opening } from './views.ts';

const DELIVERIES = graphql(`
  query ReportDeliveries($reportId: ID, $after: String) {
    page: notifications(filter: { reportId: $reportId }, first: 20, after: $after, timeOrder: EARLIEST_FIRST) {
      nodes { id tenantId channel state escalatedAfterSeconds createdAt summary { id } }
      totalCount totalCountIsExact pageInfo { ...More }
    }
  }
`);

/** Every notification of the report that one belongs to. Nothing if it is the only one. */
export function Deliveries(one: { id: string; tenantId: string; reportId: string }): ReactNode {
  const { afterDelivery: after } = useParams();
  const load = useLoad(DELIVERIES, { reportId: one.reportId, after }, live(one.tenantId));
  const name = t('Deliveries of this report', '此上报的各次投递');
  return (
    <Loaded load={load}>
      {({ page }) =>
        page.totalCount > 1 && (
          <>
            <Heading>{name}</Heading>
            <PageOfRows
              name={name}
              page={page}
              cursor="afterDelivery"
              empty={t('There are no more.', '没有更多记录。')}
              columns={[
                [t('Channel', '渠道'), channelOf],
                [t('State', '状态'), stateOf],
                [t('Queued', '排队时间'), (row) => timeOf(row.createdAt)],
                [
                  '',
                  (row) =>
                    row.id === one.id ? (
                      t('This one', '当前通知')
                    ) : (
                      <Link opens={opening(row)}>{t('Open', '查看')}</Link>
                    ),
                ],
              ]}
            />
          </>
        )
      }
    </Loaded>
  );
}

export function PendingEscalations(props: {
  steps: { channel: string; afterSeconds: number; dueAt: string }[];
}): ReactNode {
  const name = t('Told next, unless it is acknowledged', '无人确认时将通知');
  return (
    props.steps.length > 0 && (
      <>
        <Heading>{name}</Heading>
        <Rows
          name={name}
          rows={props.steps}
          keyOf={({ channel }) => channel}
          empty={null}
          columns={[
            [t('Channel', '渠道'), (row) => <Mention kind="channel" id={row.channel} />],
            [t('After', '等待时长'), (row) => duration(row.afterSeconds)],
            [t('Not before', '最早时间'), (row) => timeOf(row.dueAt)],
          ]}
        />
      </>
    )
  );
}
