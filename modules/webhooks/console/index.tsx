import { type caller, type Found, type ModuleConsole, type Tile, t, tagOf } from 'ballast/console';
import { lazy } from 'react';
import { auditActions } from './audit.tsx';
import { MESSAGES } from './messages.ts';
import { readEndpoints } from './queries.ts';
import { endpointView, STATES, troubleOf } from './states.ts';

type Caller = NonNullable<ReturnType<typeof caller>>;

const View = lazy(() => import('./page.tsx'));

function tile(): Tile {
  return {
    title: t('Webhook endpoints in trouble', '异常的 Webhook 端点'),
    advice: t(
      'They fail, are over five minutes behind, or have lost events. Events wait only up to the kept age.',
      '它们推送失败、滞后超过五分钟，或有事件丢失。事件只在保留期限内等待。',
    ),
    allClear: t('No endpoint fails or lags.', '没有失败或滞后的端点。'),
    tone: 'bad',
    to: { page: 'webhooks', state: 'TROUBLE' },
    async read() {
      const examples = (await readEndpoints())
        .filter(troubleOf)
        .map((endpoint) => `${endpoint.name} · ${troubleOf(endpoint)}`);
      return { count: examples.length, examples };
    },
  };
}

async function search(text: string): Promise<Found[]> {
  return (await readEndpoints())
    .filter(({ id, name }) => id === text || name.toLowerCase() === text.toLowerCase())
    .map(({ id, name, state }) => ({
      kind: t('Webhook endpoint', 'Webhook 端点'),
      title: name,
      detail: tagOf(STATES, state),
      to: endpointView(id),
    }));
}

/** A customer's key that can add no endpoint, and has none, has no use for this page. */
export async function isRelevant({ tenantIds, role }: Caller): Promise<boolean> {
  return !tenantIds || role === 'ADMIN' || (await readEndpoints()).length > 0;
}

export default function webhooks(): ModuleConsole {
  return {
    order: 80,
    pages: [{ name: 'webhooks', title: t('Webhooks', 'Webhook'), View }],
    tiles: [tile()],
    kinds: { endpoint: { to: endpointView } },
    search,
    auditActions: auditActions(),
    messages: MESSAGES,
  };
}
