import {
  type AuditRow,
  Mention,
  type ModuleConsole,
  may,
  type Option,
  type Params,
  plainOptions,
  seesAll,
  t,
} from 'ballast/console';
import { lazy, type ReactNode } from 'react';
import { auditValue } from './audit-values.ts';
import { MESSAGES } from './messages.ts';
import { views } from './views.ts';

const View = lazy(() => import('./page.tsx'));

// The queries are loaded when they are needed, to keep the first page small.
const lookups = (): Promise<typeof import('./lookups.ts')> => import('./lookups.ts');

async function timeZones(): Promise<Option[]> {
  return plainOptions([...new Set(['UTC', ...Intl.supportedValuesOf('timeZone')])]);
}

function run({ target, after }: AuditRow): ReactNode {
  return (
    <Mention kind="run" id={target}>
      {(after as { number?: string } | null)?.number}
    </Mention>
  );
}

function order({ target }: AuditRow): ReactNode {
  return <Mention kind="order" id={target} />;
}

export default function ticketing(): ModuleConsole {
  if (!seesAll('ticketing')) return { messages: MESSAGES };
  return {
    order: 60,
    pages: [{ name: 'ticketing', title: t('Ticketing', '票务'), View }],
    firstSteps: [
      may('OPERATOR') && {
        title: t('Create a train run', '创建车次'),
        advice: t('Its stops, carriages and fares.', '填写经停站、车厢和票价。'),
        to: views.runs,
        isDone: async () => (await lookups()).hasRuns(),
      },
    ],
    kinds: {
      run: {
        label: t('Run', '车次'),
        to: views.run,
        options: async () => (await lookups()).runOptions(),
      },
      station: { options: async () => (await lookups()).stationOptions() },
      order: { label: t('Order', '订单'), to: views.order },
      'payment-of:ticketing.payment-result': { label: t('Order', '订单'), to: views.order },
      'orders-of-passenger': { to: (passenger): Params => views.orders({ passenger }) },
      'time-zone': { options: timeZones },
    },
    search: async (text) => (await import('./search.tsx')).search(text),
    auditActions: {
      trainRunCreate: { label: t('Run created', '创建车次'), target: run, value: auditValue },
      trainRunClose: { label: t('Run closed for sale', '停售车次'), target: run },
      ticketOrderCancel: {
        label: t('Order cancelled', '取消订单'),
        target: order,
        value: auditValue,
      },
      ticketOrderRefund: {
        label: t('Tickets refunded', '办理退票'),
        target: order,
        value: auditValue,
      },
    },
    settingKinds: { 'ticketing.search.time_zone': 'time-zone' },
    messages: MESSAGES,
  };
}
