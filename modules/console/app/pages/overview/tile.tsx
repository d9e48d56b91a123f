import { Group, Paper, Stack, Text, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import { POLLED, useRead } from '../../api/use-load.ts';
import { Link } from '../../ui/link.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { figure } from '../../ui/values.tsx';
import type { Concern } from './concerns.ts';

const EXAMPLES = 3;

export function Tile({ concern }: { concern: Concern }): ReactNode {
  const load = useRead(concern.title, concern.read, POLLED);
  const tone = `var(--${load.data ? (load.data.count > 0 ? concern.tone : 'good') : 'idle'})`;
  return (
    <Paper
      component="section"
      aria-label={concern.title}
      withBorder
      p="md"
      mih={160}
      style={{ borderTop: `3px solid ${tone}` }}
    >
      <Group justify="space-between" wrap="nowrap" mb="xs">
        <Title order={2} size="h5">
          <Link to={concern.to}>{concern.title}</Link>
        </Title>
        <Text fz={30} lh={1} fw={700} c={tone}>
          {load.data && `${figure(load.data.count)}${load.data.hasMore ? '+' : ''}`}
        </Text>
      </Group>
      <Loaded load={load}>
        {({ count, examples }) => (
          <Stack gap={2}>
            <Text size="sm" c="dimmed" mb={4}>
              {count > 0 ? concern.advice : concern.allClear}
            </Text>
            {examples.slice(0, EXAMPLES).map((example, index) => (
              <Text key={index} size="sm" truncate>
                {example}
              </Text>
            ))}
          </Stack>
        )}
      </Loaded>
    </Paper>
  );
}
