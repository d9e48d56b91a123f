import { defineEntity, p } from '@mikro-orm/core';

/** The one random key of all stored secrets, encrypted with BALLAST_SECRET_KEY. */
export const DataKey = defineEntity({
  name: 'DataKey',
  tableName: 'platform_data_key',
  properties: { id: p.integer().primary().autoincrement(false), sealed: p.text() },
});
