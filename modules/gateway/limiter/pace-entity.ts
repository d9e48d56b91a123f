import { column, defineEntity, p } from '../../../server/index.ts';

/** A carrier's window that was throttled or closed: see `PaceRecord`. */
export const WindowPace = defineEntity({
  name: 'WindowPace',
  tableName: 'gateway_pace',
  properties: {
    /** Its group's id, or for a default limit its carrier's. */
    key: p.uuid().primary(),
    maxQps: p.integer(),
    qps: p.integer(),
    loweredAt: column.timestamp().nullable(),
    risesFrom: column.timestamp().nullable(),
    closedUntil: column.timestamp().nullable(),
  },
});
