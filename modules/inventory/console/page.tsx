import { may, PageTabs, t, useParams } from 'ballast/console';
import type { ReactNode } from 'react';
import { Occupancy } from './availability/occupancy.tsx';
import { StaySearch } from './availability/stay-search.tsx';
import { Calendar } from './calendar.tsx';
import { Check } from './check.tsx';
import { Cutovers } from './files/cutover.tsx';
import { StockImport } from './files/stock-import.tsx';
import { HoldDetail } from './hold-detail.tsx';
import { Holds } from './holds.tsx';
import { Ledger } from './ledger.tsx';
import { Reconciliation } from './reconcile/reconciliation.tsx';
import { Oversold } from './restrictions/oversold.tsx';

export default function Inventory(): ReactNode {
  const { openHold } = useParams();
  return (
    <>
      {' '}
      <PageTabs
        keeps={['hotel', 'room', 'from', 'to']}
        tabs={[
          ['calendar', t('Calendar', '日历'), <Calendar />],
          ['availability', t('Availability', '查房'), <StaySearch />],
          ['occupancy', t('Occupancy', '出租率'), <Occupancy />],
          ['ledger', t('Ledger', '流水'), <Ledger />],
          ['holds', t('Holds', '占用'), <Holds />],
          ['oversold', t('Oversold', '超卖'), <Oversold />],
          may('OPERATOR') && ['import', t('Import', '导入'), <StockImport />],
          ['cutover', t('Cut-over', '迁入'), <Cutovers />],
          ['reconciliation', t('Reconciliation', '订单核对'), <Reconciliation />],
          ['check', t('Check', '对账'), <Check />],
        ]}
      />
      {openHold && <HoldDetail id={openHold} />}
    </>
  );
}
