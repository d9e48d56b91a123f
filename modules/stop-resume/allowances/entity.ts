import { column, defineEntity, p } from '../../../server/index.ts';

export type CrossingKind = `${'CARD' | 'POOL'}_${'WARNING' | 'USED_UP'}`;

/** Cards or pools that have reached a warning level or an allowance, until an alert has told of it. */
export const UntoldCrossing = defineEntity({
  name: 'UntoldCrossing',
  tableName: 'stop_resume_crossing',
  properties: {
    id: p.bigint('string').primary().autoincrement(),
    kind: p.text().$type<CrossingKind>(),
    count: p.integer(),
    /** The ICCIDs or names of the first few. */
    names: p.json<string[]>(),
    createdAt: column.createdAt(),
  },
});
