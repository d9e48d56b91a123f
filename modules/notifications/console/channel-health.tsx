import { explain, Tag, Text, t, tagOf, timeOf } from 'ballast/console';
import type { ReactNode } from 'react';
import type { Channel } from './channel-values.ts';
import { HEALTH } from './labels.ts';

function Small({ children }: { children: ReactNode }): ReactNode {
  return (
    <Text size="xs" c="dimmed">
      {children}
    </Text>
  );
}

function presentOf({ problem, health }: Channel): ReactNode {
  const since = health.brokenSince ?? (health.problem && health.since);
  return (
    <>
      {problem ? (
        <Tag tone="warn">{t('Cannot send', '无法发送')}</Tag>
      ) : (
        tagOf(HEALTH, health.state)
      )}{' '}
      {health.brokenSince && <Tag tone="bad">{t('Broken', '已中断')}</Tag>}
      <Small>{explain(problem ?? health.problem)}</Small>
      {!problem && timed(t('Since', '始于'), since)}
    </>
  );
}

function timed(label: string, at: string | null | undefined): ReactNode {
  return (
    at && (
      <Small>
        {label} {timeOf(at)}
      </Small>
    )
  );
}

export function healthOf(channel: Channel): ReactNode {
  const { enabled, problem, health } = channel;
  if (!enabled && !health.lastSuccessAt && !health.lastFailureAt) return null;
  const isSaid = enabled && health.lastFailureProblem === (problem ?? health.problem);
  return (
    <div>
      {enabled && presentOf(channel)}
      {timed(t('Last success', '最近成功'), health.lastSuccessAt)}
      {timed(t('Last failure', '最近失败'), health.lastFailureAt)}
      {!isSaid && <Small>{explain(health.lastFailureProblem)}</Small>}
    </div>
  );
}
