import { PageTabs, t, useParams } from 'ballast/console';
import type { ReactNode } from 'react';
import { Channels } from './channels.tsx';
import { NotificationDetail } from './detail.tsx';
import { Outbox } from './outbox.tsx';
import { Routes } from './routes/routes.tsx';
import { Silences } from './silences/list.tsx';

export default function Notifications(): ReactNode {
  const { open, of } = useParams();
  return (
    <>
      <PageTabs
        keeps={['channel']}
        tabs={[
          ['outbox', t('Outbox', '发件箱'), <Outbox />],
          ['channels', t('Channels', '渠道'), <Channels />],
          ['routes', t('Routes', '路由'), <Routes />],
          ['silences', t('Silences', '静默'), <Silences />],
        ]}
      />
      {open && of && <NotificationDetail id={open} tenantId={of} />}
    </>
  );
}
