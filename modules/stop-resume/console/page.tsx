import { may, PageTabs, t, useParams } from 'ballast/console';
import type { ReactNode } from 'react';
import { BulkDetail } from './bulk-detail.tsx';
import { Bulks } from './bulks.tsx';
import { CardDetail } from './card-detail.tsx';
import { isReseller } from './customers.tsx';
import { Fleet } from './fleet.tsx';
import { History } from './history.tsx';
import { ImportCards } from './import.tsx';
import { Polling } from './polling.tsx';
import { PoolDetail, Pools } from './pools.tsx';
import { SwitchDetail } from './switch-detail.tsx';
import { Switches } from './switches.tsx';
import { UsageRanking } from './usage.tsx';

/** The innermost of what is open. Closing it shows what it was opened from. */
function Opened(): ReactNode {
  const { card, switch: request, bulk, openPool } = useParams();
  if (card) return <CardDetail iccid={card} />;
  if (request) return <SwitchDetail id={request} />;
  if (openPool) return <PoolDetail id={openPool} />;
  return bulk && <BulkDetail id={bulk} />;
}

export default function Cards(): ReactNode {
  return (
    <>
      <PageTabs
        keeps={['carrier', 'iccid', 'from', 'to']}
        tabs={[
          ['fleet', t('Fleet', '卡列表'), <Fleet />],
          ['usage', t('Usage', '用量'), <UsageRanking />],
          isReseller() && ['pools', t('Pools', '流量池'), <Pools />],
          ['switches', t('Switches', '停复机'), <Switches />],
          ['bulks', t('Bulk switches', '批量停复机'), <Bulks />],
          ['history', t('History', '历史记录'), <History />],
          isReseller() && ['polling', t('Polling and intervals', '轮询与间隔'), <Polling />],
          isReseller() && may('OPERATOR') && ['import', t('Import', '导入'), <ImportCards />],
        ]}
      />
      <Opened />
    </>
  );
}
