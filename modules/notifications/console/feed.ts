import { type Changes, changes } from 'ballast/console';
import { graphql } from './generated/gql.ts';

const NOTIFICATION_CHANGED = graphql(`
  subscription NotificationChanged($after: String!, $tenantId: ID) {
    notificationChanged(after: $after, tenantId: $tenantId) { cursor }
  }
`);
const NOTIFICATION_ACKNOWLEDGED = graphql(`
  subscription NotificationAcknowledged($after: String!, $tenantId: ID) {
    notificationAcknowledged(after: $after, tenantId: $tenantId) { cursor }
  }
`);

/** For a view that reloads whenever a notification changes its state, or is acknowledged. */
export function live(tenantId: string | undefined): { on: Changes[] } {
  return {
    on: [
      changes(NOTIFICATION_CHANGED, { tenantId }),
      changes(NOTIFICATION_ACKNOWLEDGED, { tenantId }),
    ],
  };
}
