import { Alert, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { t } from '../ui/language.ts';
import { figure } from '../ui/values.tsx';
import type { ImportResult } from './upload.ts';

/** What a file adds, as a misspelt id shows nowhere else. `labels` names the kinds that are shown. */
export function NewIds(props: {
  labels?: Record<string, string>;
  result: ImportResult;
}): ReactNode {
  return Object.entries(props.labels ?? {}).map(([kind, label]) => {
    const { count = 0, listed = [] } = props.result.newIds?.[kind] ?? {};
    if (count === 0) return null;
    const more = figure(count - listed.length);
    const title = t(`${label}: ${figure(count)}`, `${label}：${figure(count)}`);
    return (
      <Alert key={kind} role="note" color="blue" p="sm" title={title}>
        <Text size="sm" className="verbatim" mah={160} style={{ overflowY: 'auto' }} tabIndex={0}>
          {listed.map((names) => Object.values(names).join(' · ')).join(t(', ', '、'))}
          {count > listed.length && t(`, and ${more} more`, `，另有 ${more} 个`)}
        </Text>
      </Alert>
    );
  });
}
