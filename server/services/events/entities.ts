import { defineEntity, p } from '@mikro-orm/core';
import { column } from '../../database/columns.ts';

const eventProperties = () => ({
  topic: column.identifier(),
  tenantId: column.identifier().nullable(),
  /** From `encodeData`. The database has no need to read it. */
  data: p.text(),
  createdAt: column.createdAt(),
});

/** Written in a module's transaction. It has no position until the sequencer moves it on. */
export const PendingEvent = defineEntity({
  name: 'PendingEvent',
  tableName: 'platform_pending_event',
  properties: { id: p.bigint('string').primary(), ...eventProperties() },
});

export const SequencedEvent = defineEntity({
  name: 'SequencedEvent',
  tableName: 'platform_event',
  properties: { position: p.bigint('string').primary().autoincrement(false), ...eventProperties() },
});

/** One row, whose lock lets one sequencer run at a time. */
export const EventFeed = defineEntity({
  name: 'EventFeed',
  tableName: 'platform_event_feed',
  properties: {
    /** Part of every cursor, so that one of another database is refused. */
    epoch: column.identifier().primary(),
    lastPosition: p.bigint('string'),
    prunedPosition: p.bigint('string'),
    /** The latest time of a deleted event. */
    prunedUntil: column.timestamp().nullable(),
  },
});
