import type { ReactNode } from 'react';
import { t } from '../ui/language.ts';
import { Link } from '../ui/link.tsx';

export const TIMELINE_PAGE = 'timeline';

/** Leads to the timeline of the things with this id. */
export function TimelineLink({ id, children }: { id: string; children?: ReactNode }): ReactNode {
  return <Link to={{ page: TIMELINE_PAGE, id }}>{children ?? t('What happened', '查看经过')}</Link>;
}

/** The same, as a row of `Facts`. */
export function timelineFact(id: string): [name: string, value: ReactNode] {
  return [t('Timeline', '时间线'), <TimelineLink id={id} />];
}
