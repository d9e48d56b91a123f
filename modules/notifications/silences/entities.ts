import { column, defineEntity, type InferEntity, p } from '../../../server/index.ts';
import { matcherColumns } from '../matcher.ts';
import type { QuietHours } from './quiet-hours.ts';

export const Silence = defineEntity({
  name: 'Silence',
  tableName: 'notifications_silence',
  properties: {
    id: p.uuid().primary(),
    ...matcherColumns,
    channels: p.json<string[]>().nullable(),
    startsAt: column.timestamp(),
    endsAt: column.timestamp().nullable(),
    quietHours: p.json<QuietHours>().nullable(),
    reason: p.text(),
    author: p.text(),
    /** The caller's id, which stays when a key or a person is renamed. */
    authorId: p.text(),
    createdAt: column.createdAt(),
  },
  indexes: [
    { name: 'notifications_silence_end_index', properties: ['endsAt'] },
    { name: 'notifications_silence_time_index', properties: ['createdAt', 'id'] },
  ],
});
export type Silence = InferEntity<typeof Silence>;
