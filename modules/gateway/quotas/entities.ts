import { column, defineEntity, type InferEntity, p } from '../../../server/index.ts';
import type { QuotaPeriod } from './periods.ts';

/** The calls under one quota in its latest period: see `Count`. */
export const QuotaCount = defineEntity({
  name: 'QuotaCount',
  tableName: 'gateway_quota_count',
  properties: {
    groupId: p.uuid().primary(),
    period: column.identifier().$type<QuotaPeriod>().primary(),
    used: p.integer(),
    normal: p.integer(),
    polled: p.integer(),
    firstAt: column.timestamp(),
    lastAt: column.timestamp(),
    lowAlertAt: column.timestamp().nullable(),
    usedUpAlertAt: column.timestamp().nullable(),
  },
});

/** The last time that a carrier said its quota was used up, for one group or its default limit. */
export const QuotaRefusal = defineEntity({
  name: 'QuotaRefusal',
  tableName: 'gateway_quota_refusal',
  properties: {
    /** The group's id, or else the carrier's. */
    windowKey: p.uuid().primary(),
    carrierId: p.uuid(),
    message: p.text(),
    waitsUntil: column.timestamp(),
    alertAt: column.timestamp().nullable(),
  },
});
export type QuotaRefusal = InferEntity<typeof QuotaRefusal>;
