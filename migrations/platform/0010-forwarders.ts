import type { Migration } from '../../server/database/migrator.ts';

const ADDED = {
  group_name: 'text collate "C"',
  tenant_ids: 'text[]',
  revision: 'integer not null default 0',
  moved_revision: 'integer not null default 0',
  lease_token: 'uuid',
  lease_ends_at: 'timestamptz(3)',
  paused_at: 'timestamptz(3)',
  delivered_at: 'timestamptz(3)',
  failed_at: 'timestamptz(3)',
  failing_since: 'timestamptz(3)',
  failing_alerted_at: 'timestamptz(3)',
  behind_alerted_at: 'timestamptz(3)',
  missed_alerted_at: 'timestamptz(3)',
  missed_alerted_until: 'timestamptz(3)',
  gives_up_before: 'timestamptz(3)',
};
const added = Object.entries(ADDED);

export const forwarders: Migration = {
  name: '0010-forwarders',
  // Older code reads the one `topic` of a consumer.
  breaking: true,
  up: [
    `alter table platform_event_consumer add column topics text[],
      ${added.map(([name, type]) => `add column ${name} ${type}`).join()}`,
    'update platform_event_consumer set topics = array[topic]',
    'alter table platform_event_consumer drop column topic, alter column topics set not null',
    'alter table platform_event_feed add column pruned_until timestamptz(3)',
  ],
  down: [
    'alter table platform_event_feed drop column pruned_until',
    'delete from platform_event_consumer where group_name is not null',
    'alter table platform_event_consumer add column topic text collate "C"',
    'update platform_event_consumer set topic = topics[1]',
    `alter table platform_event_consumer drop column topics, alter column topic set not null,
      ${added.map(([name]) => `drop column ${name}`).join()}`,
  ],
};
