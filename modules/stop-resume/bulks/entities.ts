import { column, defineEntity, p } from '../../../server/index.ts';
import type { SkippedCard } from '../entities.ts';

/** A chunked bulk that has cards to reach, or requests to cancel. */
export const BulkBacklog = defineEntity({
  name: 'BulkBacklog',
  tableName: 'stop_resume_bulk_backlog',
  properties: {
    /** The order of acceptance. */
    rank: p.bigint('string').primary().autoincrement(),
    bulkId: p.uuid().unique(),
    chunksLeft: p.integer().default(0),
    /** The rank of the last request that its cancellation has dealt with. */
    cancelledUpTo: p.bigint('string').defaultRaw('0'),
  },
});

/** A card that matched a chunked bulk at its acceptance, until the bulk reaches it. */
export const BulkTarget = defineEntity({
  name: 'BulkTarget',
  tableName: 'stop_resume_bulk_target',
  properties: {
    cardId: p.uuid().primary(),
    bulkId: p.uuid().primary(),
    /** Counts down to 1, as `chunksLeft` does. */
    chunk: p.integer(),
  },
  indexes: [{ name: 'stop_resume_bulk_target_chunk_index', properties: ['bulkId', 'chunk'] }],
});

/** A card that a chunked bulk has left out. */
export const BulkSkip = defineEntity({
  name: 'BulkSkip',
  tableName: 'stop_resume_bulk_skip',
  properties: {
    bulkId: p.uuid().primary(),
    iccid: column.identifier().primary(),
    reason: p.text().$type<SkippedCard['reason']>(),
  },
});
