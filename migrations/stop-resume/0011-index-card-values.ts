import type { Migration } from '../../server/index.ts';

export const indexCardValues: Migration = {
  name: '0011-index-card-values',
  transaction: false,
  up: [
    `create unique index concurrently stop_resume_card_reference_index
      on stop_resume_card (carrier_id, carrier_reference)
      where carrier_reference is not null and retired_at is null`,
    `create index concurrently stop_resume_card_phone_index on stop_resume_card (phone_number)
      where phone_number is not null`,
  ],
  down: ['reference', 'phone'].map(
    (name) => `drop index concurrently if exists stop_resume_card_${name}_index`,
  ),
};
