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

export function healthOf({ enabled, problem, health }: Channel): ReactNode {
  if (!enabled) return null;
  const since = health.brokenSince ?? (health.problem && health.since);
  return (
    <div>
      {problem ? (
        <Tag tone="warn">{t('Cannot send', '无法发送')}</Tag>
      ) : (
        tagOf(HEALTH, health.state)
      )}{' '}
      {health.brokenSince && <Tag tone="bad">{t('Broken', '已中断')}</Tag>}
      <Small>{explain(problem ?? health.problem)}</Small>
      {!problem && since && (
        <Small>
          {t('Since', '始于')} {timeOf(since)}
        </Small>
      )}
    </div>
  );
}

export function lastFailureOf({ enabled, problem, health }: Channel): ReactNode {
  const isSaid = enabled && health.lastFailureProblem === (problem ?? health.problem);
  return (
    health.lastFailureAt && (
      <div>
        {timeOf(health.lastFailureAt)}
        {!isSaid && <Small>{explain(health.lastFailureProblem)}</Small>}
      </div>
    )
  );
}
