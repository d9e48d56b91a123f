import { type ModuleConsole, may, seesAll, t } from 'ballast/console';
import { lazy } from 'react';
import { auditActions } from './audit.tsx';
import { offeredKinds } from './kinds.ts';
import { MESSAGES } from './messages.ts';
import { firstStep, tiles } from './overview.ts';
import { ROUTE_KIND, routeAuditActions } from './routes/kind.tsx';
import { search } from './search.tsx';
import { silenceAuditActions, silenceTile } from './silences/mentions.tsx';

const View = lazy(() => import('./page.tsx'));

export default function notifications(): ModuleConsole {
  return {
    order: 10,
    pages: [{ name: 'notifications', title: t('Notifications', '通知'), View }],
    tiles: [...tiles(), silenceTile()],
    firstSteps: [may('ADMIN') && seesAll('notifications') && firstStep()],
    kinds: { ...offeredKinds(), route: ROUTE_KIND },
    search,
    auditActions: { ...auditActions(), ...silenceAuditActions(), ...routeAuditActions() },
    messages: MESSAGES,
    settingChoices: {
      'notifications.content.language': { en: ['English', '英文'], zh: ['Chinese', '中文'] },
    },
    settingKinds: {
      'notifications.routing.default_channel': 'channel',
      'notifications.routing.alert_channel': 'channel',
    },
  };
}
