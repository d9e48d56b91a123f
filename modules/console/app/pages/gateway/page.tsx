import type { ReactNode } from 'react';
import { t } from '../../ui/language.ts';
import { PageTabs } from '../../ui/layout.tsx';
import { Carriers } from './carriers.tsx';
import { Groups } from './groups.tsx';
import { Live } from './live.tsx';
import { Trends } from './trends.tsx';

export default function Gateway(): ReactNode {
  return (
    <PageTabs
      tabs={[
        ['live', t('Live', '实时'), <Live />],
        ['trends', t('Trends', '趋势'), <Trends />],
        ['carriers', t('Carriers', '运营商'), <Carriers />],
        ['groups', t('Limit groups', '限流分组'), <Groups />],
      ]}
    />
  );
}
