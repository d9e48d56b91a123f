import { defineEntity, p } from '@mikro-orm/core';
import { column } from '../../database/columns.ts';

/**
 * Where a consumer stands. It has no epoch: a restore or a failover takes this row, the events and
 * the handler's writes back to one moment.
 */
export const EventConsumer = defineEntity({
  name: 'EventConsumer',
  tableName: 'platform_event_consumer',
  properties: {
    name: column.identifier().primary(),
    /** Their stored names. Only a forwarder has several. */
    topics: p.array(),
    /** With `batchOffset`, a `FeedPosition`. */
    position: p.bigint('string'),
    batchOffset: p.integer().default(0),
    /** Of the next event. */
    failureCount: p.integer().default(0),
    problem: p.text().nullable(),
    retryAt: column.timestamp().nullable(),
    /** For how long workers have run without it. Counted, so that downtime adds nothing. */
    absentSeconds: p.integer().default(0),
    /** The time of the last event that was deleted before it had handled it. */
    missedUntil: column.timestamp().nullable(),

    /** Null for a consumer that a module's code declares. The rest is for forwarders. */
    groupName: column.identifier().nullable(),
    /** Null: every tenant, and events that have none. */
    tenantIds: p.array().nullable(),
    /** Grows with whatever an operator does, which ends the lease holder's turn. */
    revision: p.integer().default(0),
    /** The last revision that set its position or its selection. */
    movedRevision: p.integer().default(0),
    leaseToken: p.uuid().nullable(),
    leaseEndsAt: column.timestamp().nullable(),
    pausedAt: column.timestamp().nullable(),
    /** The most events that it sends at once, since a larger batch failed. */
    batchCeiling: p.double().nullable(),
    /** How many events the last request that failed had. */
    failedSize: p.integer().default(0),
    deliveredAt: column.timestamp().nullable(),
    failedAt: column.timestamp().nullable(),
    failingSince: column.timestamp().nullable(),
    failingAlertedAt: column.timestamp().nullable(),
    /** Null again once it has caught up. */
    behindAlertedAt: column.timestamp().nullable(),
    missedAlertedAt: column.timestamp().nullable(),
    /** `missedUntil`, as that alert told it. */
    missedAlertedUntil: column.timestamp().nullable(),
    /** Events from before this time are no longer kept for it. */
    givesUpBefore: column.timestamp().nullable(),
  },
});
