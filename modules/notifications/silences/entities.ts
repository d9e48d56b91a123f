import { column, defineEntity, type InferEntity, p } from '../../../server/index.ts';
import { matcherColumns } from '../matcher.ts';

/** A stretch of local time that recurs. */
export interface QuietHours {
  from: string;
  to: string;
  timeZone: string;
}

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
    createdAt: column.createdAt(),
  },
  indexes: [{ name: 'notifications_silence_end_index', properties: ['endsAt'] }],
});
export type Silence = InferEntity<typeof Silence>;
