import { SimpleGrid, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { has, seesAll } from '../../shell/session.ts';
import { t } from '../../ui/language.ts';
import * as concerns from './concerns.ts';
import { Tile } from './tile.tsx';

export default function Overview(): ReactNode {
  const shown = [
    has('notifications') && concerns.doubtfulNotifications(),
    has('notifications') && concerns.pausedNotifications(),
    seesAll('stop-resume') && concerns.unsettledSwitches(),
    seesAll('gateway') && concerns.limitedCarriers(),
    has('inventory') && concerns.stuckReleases(),
    seesAll('platform') && concerns.failedJobs(),
    seesAll('payments') && concerns.doubtfulRefunds(),
    seesAll('payments') && concerns.refusedRefunds(),
  ].filter((concern) => concern !== false);
  return (
    <>
      <Text c="dimmed" size="sm">
        {shown.length > 0
          ? t('What needs a person now.', '当前需要人工处理的事项。')
          : t('This key has no module that reports here.', '此密钥没有可在此显示的模块。')}
      </Text>
      <SimpleGrid cols={{ base: 1, xs: 2, lg: 3 }}>
        {shown.map((concern) => (
          <Tile key={concern.title} concern={concern} />
        ))}
      </SimpleGrid>
    </>
  );
}
