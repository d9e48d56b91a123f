import type { Migration } from '../../server/index.ts';

export const toldOfUndelivered: Migration = {
  name: '0008-told-of-undelivered',
  up: ['alter table notifications_notification add is_told boolean not null default false'],
  down: ['alter table notifications_notification drop is_told'],
};
