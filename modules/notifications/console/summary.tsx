import {
  Empty,
  explain,
  Facts,
  figure,
  Group,
  Heading,
  Loaded,
  Mention,
  Paper,
  Stack,
  Tag,
  t,
  tagOf,
  timeOf,
  useLoad,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { AcknowledgeSummary } from './acknowledge.tsx';
import { live } from './feed.ts';
import { graphql } from './generated/gql.ts';
import type { OneSummaryQuery } from './generated/graphql.ts';
import { STATES } from './labels.ts';

const ONE = graphql(`
  query OneSummary($id: ID!) {
    summary: notificationSummary(id: $id) { id channel state problem count content createdAt }
    unacknowledged: notifications(filter: { summaryId: $id, acknowledged: false }, first: 0) { totalCount }
  }
`);

function Body({ summary, unacknowledged }: OneSummaryQuery): ReactNode {
  if (!summary)
    return (
      <Empty>{t('There is no such summary: check the link.', '汇总不存在，请检查链接。')}</Empty>
    );
  const left = unacknowledged.totalCount;
  const [done, all] = [figure(summary.count - left), figure(summary.count)];
  return (
    <Stack gap="sm">
      <Facts
        facts={[
          [t('State', '状态'), tagOf(STATES, summary.state)],
          [t('Problem', '问题'), explain(summary.problem)],
          [t('Channel', '渠道'), <Mention kind="channel" id={summary.channel} />],
          [t('Made', '生成时间'), timeOf(summary.createdAt)],
          [
            t('Acknowledged', '已确认'),
            <Tag tone={left > 0 ? 'warn' : 'good'}>
              {t(`${done} of ${all}`, `${done} / ${all}`)}
            </Tag>,
          ],
        ]}
      />
      {left > 0 && (
        <Group>
          <AcknowledgeSummary id={summary.id} count={left} />
        </Group>
      )}
      <Paper withBorder p="sm" fz="sm" className="verbatim">
        {summary.content}
      </Paper>
    </Stack>
  );
}

/** A summary, above the list of what is in it. Its message links here. */
export function Summary({ id }: { id: string }): ReactNode {
  const load = useLoad(ONE, { id }, live(undefined));
  const name = t('Summary', '汇总');
  return (
    <Stack component="section" aria-label={name} gap="sm" mb="sm">
      <Heading>{name}</Heading>
      <Loaded load={load}>{(data) => <Body {...data} />}</Loaded>
    </Stack>
  );
}
