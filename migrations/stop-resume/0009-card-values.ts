import type { Migration } from '../../server/index.ts';

export const cardValues: Migration = {
  name: '0009-card-values',
  up: [
    `alter table stop_resume_card add carrier_reference text collate "C",
      add phone_number text collate "C", add carrier_state text`,
  ],
  down: [
    'alter table stop_resume_card drop carrier_reference, drop phone_number, drop carrier_state',
  ],
};
