import { actorLabel, duration, Mention, Text, t, tagOf } from 'ballast/console';
import type { ReactNode } from 'react';
import type { NotificationState } from './generated/graphql.ts';
import { STATES } from './labels.ts';
import { SilenceMention } from './silences/mentions.tsx';

function withRemark(main: ReactNode, remark: ReactNode): ReactNode {
  return (
    <>
      {main}
      {remark && (
        <Text size="xs" c="dimmed">
          {remark}
        </Text>
      )}
    </>
  );
}

export function stateOf(row: {
  state: NotificationState;
  summary: { id: string } | null;
  silence?: Parameters<typeof SilenceMention>[0] | null;
}): ReactNode {
  const { state, summary, silence } = row;
  const inSummary = summary && (
    <Mention kind="summary" id={summary.id}>
      {t('In a summary', '已汇总')}
    </Mention>
  );
  const heldBy = state === 'HELD' && silence && <SilenceMention {...silence} />;
  return withRemark(tagOf(STATES, state), inSummary || heldBy);
}

export function channelOf(row: {
  channel: string;
  escalatedAfterSeconds: number | null;
}): ReactNode {
  const wait = row.escalatedAfterSeconds === null ? null : duration(row.escalatedAfterSeconds);
  return withRemark(
    <Mention kind="channel" id={row.channel} />,
    wait && t(`Escalated after ${wait}`, `${wait}后升级`),
  );
}

export function acknowledgementOf(row: { acknowledgedBy: string | null }): ReactNode {
  return row.acknowledgedBy && actorLabel(row.acknowledgedBy);
}
