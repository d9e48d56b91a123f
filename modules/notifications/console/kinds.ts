import { caller, type Kind, type Option, plainOptions, query, readAll, t } from 'ballast/console';
import { graphql } from './generated/gql.ts';
import { CHANNELS_VIEW, OUTBOX_VIEW, opening } from './views.ts';

/** The tenant of Ballast's own alerts and test messages. */
export const PLATFORM = '_platform';

const CHANNELS = graphql(`
  query ChannelChoices($after: String) {
    page: channels(first: 100, after: $after) { nodes { name enabled } pageInfo { ...More } }
  }
`);
const TENANTS = graphql(`
  query NotifiedTenants($after: String) {
    page: notificationTenants(first: 100, after: $after) { nodes { tenantId name } pageInfo { ...More } }
  }
`);
export const DEFAULT_CHANNEL = graphql(`query DefaultChannel { defaultChannelName }`);

async function channelOptions(): Promise<Option[]> {
  const channels = await readAll((after) => query(CHANNELS, { after }));
  const options = channels.map(({ name, enabled }) => ({
    value: name,
    label: enabled ? name : t(`${name} (off)`, `${name}（已停用）`),
  }));
  if (!caller()?.tenantIds) return options;
  // A limited key may name the default channel, which its list need not have.
  const { defaultChannelName } = await query(DEFAULT_CHANNEL, {});
  return [...plainOptions([defaultChannelName]), ...options];
}

async function tenantOptions(): Promise<Option[]> {
  const tenants = await readAll((after) => query(TENANTS, { after }));
  return tenants
    .filter(({ tenantId }) => tenantId !== PLATFORM)
    .map(({ tenantId, name }) => ({
      value: tenantId,
      label: name && name !== tenantId ? `${name} (${tenantId})` : tenantId,
    }));
}

// The audit row of a test message has no tenant.
const notification: Kind = {
  to: (id, tenantId = PLATFORM) => ({ ...OUTBOX_VIEW, ...opening({ id, tenantId }) }),
};

export const offeredKinds = (): Record<string, Kind> => ({
  notification: { ...notification, label: t('Notification', '通知') },
  'reported-record': { label: t('Record id', '记录 ID') },
  // What a notification was resent as.
  copy: notification,
  report: { to: (report) => ({ ...OUTBOX_VIEW, report }) },
  summary: { label: t('Summary', '汇总'), to: (summary) => ({ ...OUTBOX_VIEW, summary }) },
  bulk: {
    label: t('Bulk action', '批量操作'),
    to: (bulk, tenant = '') => ({ ...OUTBOX_VIEW, bulk, tenant }),
  },
  channel: { options: channelOptions, to: (name) => ({ ...CHANNELS_VIEW, channel: name }) },
  tenant: { options: tenantOptions },
});

export function tenantNameOf(row: { tenantId: string; tenantName?: string | null }): string {
  if (row.tenantId === PLATFORM) return t('Ballast itself', 'Ballast 自身');
  return row.tenantName || row.tenantId;
}
