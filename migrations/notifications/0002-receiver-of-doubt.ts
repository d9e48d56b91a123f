import type { Migration } from '../../server/index.ts';

export const receiverOfDoubt: Migration = {
  name: '0002-receiver-of-doubt',
  // Older code would retry at another URL, and would not count a change of it.
  breaking: true,
  up: [
    'alter table notifications_channel add receiver_version integer not null default 0',
    'alter table notifications_notification add receiver_version integer',
    // What is under way goes on, unless the audit trail shows that its channel has moved since.
    `update notifications_notification as n set receiver_version = 0
     from notifications_channel as channel
     where channel.name = n.channel and (n.due_at is not null or n.lease_expires_at is not null)
       and not exists (
         select from platform_audit_event
         where action = 'channelUpdate' and target = channel.id::text and created_at >= n.queued_at
           and (after -> 'replaced' @> '"url"' or after -> 'replaced' @> '"configId"'))`,
  ],
  down: [
    'alter table notifications_notification drop receiver_version',
    'alter table notifications_channel drop receiver_version',
  ],
};
