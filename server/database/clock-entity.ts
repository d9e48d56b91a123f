import { defineEntity, p } from '@mikro-orm/core';
import { column } from './columns.ts';

/** One row, by which instances agree on the steps of the database's clock. */
export const ClockState = defineEntity({
  name: 'ClockState',
  tableName: 'platform_clock',
  properties: {
    id: p.integer().primary().autoincrement(false),
    stepCount: p.integer(),
    seenAt: column.timestamp(),
  },
});
