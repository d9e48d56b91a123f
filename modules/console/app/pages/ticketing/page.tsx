import type { ReactNode } from 'react';
import { has } from '../../shell/session.ts';
import { useParams } from '../../ui/address.ts';
import { t } from '../../ui/language.ts';
import { PageTabs } from '../../ui/layout.tsx';
import { OrderDetail } from './order-detail.tsx';
import { Orders } from './orders.tsx';
import { Payments } from './payments.tsx';
import { Refunds } from './refunds.tsx';
import { Seats } from './seats.tsx';

export default function Ticketing(): ReactNode {
  const { order } = useParams();
  return (
    <>
      <PageTabs
        tabs={[
          has('ticketing') && ['seats', t('Seats', '座位图'), <Seats />],
          has('ticketing') && ['orders', t('Orders', '订单'), <Orders />],
          has('payments') && ['payments', t('Payments', '支付'), <Payments />],
          has('payments') && ['refunds', t('Refunds', '退款'), <Refunds />],
        ]}
      />
      {order && <OrderDetail id={order} />}
    </>
  );
}
