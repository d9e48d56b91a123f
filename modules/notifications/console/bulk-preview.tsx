import { countTagOf, figure, Group, type Outcome, outcome, Text, t } from 'ballast/console';
import type { ReactNode } from 'react';
import type { NotificationState } from './generated/graphql.ts';
import { STATES } from './labels.ts';

interface Counted {
  count: number;
  remaining: number;
  previousStates: { state: NotificationState; count: number }[];
}

export function Preview({ title, counted }: { title: string; counted: Counted }): ReactNode {
  const rest = figure(counted.remaining);
  return (
    <>
      <Text fw={600}>{title}</Text>
      <Group gap={6}>
        {counted.previousStates.map(({ state, count }) => countTagOf(STATES, state, count))}
      </Group>
      {counted.remaining > 0 && (
        <Text size="sm">{t(`${rest} more need another go.`, `另有 ${rest} 条需再操作一次。`)}</Text>
      )}
    </>
  );
}

/** `whole` is the outcome if it took all that the preview had counted. */
export function outcomeOf(
  preview: Counted,
  { count, remaining }: Counted,
  whole: Outcome,
): Outcome {
  if (count === 0 && remaining === 0) {
    return outcome.unchanged(
      t('Nothing was changed: they have all moved on.', '没有任何修改：这些通知的状态都已变化。'),
    );
  }
  const [left, gone] = [preview.remaining + remaining, preview.count - count - remaining];
  const notes = [
    gone > 0 && t(`Moved on meanwhile: ${figure(gone)}.`, `${figure(gone)} 条的状态已变化。`),
    left > 0 && t('More are left for another go.', '还有剩余，请再操作一次。'),
  ].filter(Boolean);
  return notes.length > 0 ? outcome.doubtful([whole.text, ...notes].join(' ')) : whole;
}
