import { column, defineEntity, type InferEntity, p } from '../../../server/index.ts';
import type { PoolTotal } from './tally.ts';

/** Cards of one carrier that share an allowance and a billing cycle. */
export const Pool = defineEntity({
  name: 'CardPool',
  tableName: 'stop_resume_pool',
  properties: {
    id: p.uuid().primary(),
    name: column.identifier().unique(),
    carrierId: p.uuid(),
    allowanceBytes: p.double().$type<number>().nullable(),
    cycleStartDay: p.smallint().nullable(),
    cycleTimeZone: p.text().nullable(),
    /** Several while its cards pass from one cycle to the next. */
    totals: p.json<PoolTotal[]>().defaultRaw(`'[]'`),
    createdAt: column.createdAt(),
  },
});
export type Pool = InferEntity<typeof Pool>;
