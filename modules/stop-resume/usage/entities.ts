import { column, defineEntity, p } from '../../../server/index.ts';

/** Stands for no tenant, as a key holds no null. */
export const NO_TENANT = '';

/** A card that changes its tenant or carrier during a day has a row for each. */
export const UsageDay = defineEntity({
  name: 'CardUsageDay',
  tableName: 'stop_resume_usage_day',
  partitionBy: {
    type: 'range',
    expression: ['day'],
    partitions: [{ name: 'stop_resume_usage_day_default', values: 'default' }],
  },
  properties: {
    cardId: p.uuid().primary(),
    /** In the time zone of the card's cycle. */
    day: p.date().primary(),
    tenantId: column.identifier().primary(),
    carrierId: p.uuid().primary(),
    bytes: p.double().$type<number>(),
  },
});

/** The total of a cycle in which a card used data, the present one too. It outlasts the days. */
export const UsageCycle = defineEntity({
  name: 'CardUsageCycle',
  tableName: 'stop_resume_usage_cycle',
  properties: {
    cardId: p.uuid().primary(),
    firstDay: p.date().primary(),
    lastDay: p.date(),
    startsAt: column.timestamp(),
    endsAt: column.timestamp(),
    /** The card's, when it last used data in the cycle. */
    tenantId: column.identifier(),
    bytes: p.double().$type<number>(),
  },
});
