import { column, defineEntity, p } from '../../../server/index.ts';
import type { CardState } from '../states.ts';

/** What one statement added to a count, until it is folded. The card table's triggers write these. */
export const CountDelta = defineEntity({
  name: 'CardCountDelta',
  tableName: 'stop_resume_count_delta',
  properties: {
    id: p.bigint('string').primary().autoincrement(),
    tenantId: column.identifier().nullable(),
    carrierId: p.uuid(),
    state: column.identifier().$type<CardState>(),
    count: p.integer(),
  },
});

/** The deltas that have been folded. Only the folding writes here, so no switch waits for a row. */
export const CountTotal = defineEntity({
  name: 'CardCountTotal',
  tableName: 'stop_resume_count',
  properties: {
    /** Empty for all of the carrier's cards, so that the fleet's counts do not grow with its tenants. */
    tenantId: column.identifier().primary(),
    carrierId: p.uuid().primary(),
    state: column.identifier().$type<CardState>().primary(),
    count: p.integer(),
  },
});
