import type { Migration } from '../../server/index.ts';

export const billingDay: Migration = {
  name: '0009-billing-day',
  up: ['alter table gateway_carrier add column billing_day smallint not null default 1'],
  down: ['alter table gateway_carrier drop column billing_day'],
};
