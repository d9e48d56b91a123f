import { column, defineEntity, type InferEntity, p } from '../../../server/index.ts';
import { matcherColumns } from '../matcher.ts';

export interface EscalationStep {
  /** Counted from the report. */
  afterSeconds: number;
  channels: string[];
}

export const NotificationRoute = defineEntity({
  name: 'NotificationRoute',
  tableName: 'notifications_route',
  properties: {
    id: p.uuid().primary().defaultRaw('gen_random_uuid()'),
    name: column.identifier().unique(),
    enabled: p.boolean(),
    ...matcherColumns,
    channels: p.json<string[]>(),
    gatherSeconds: p.integer().nullable(),
    escalation: p.json<EscalationStep[]>(),
    createdAt: column.createdAt(),
  },
});
export type NotificationRoute = InferEntity<typeof NotificationRoute>;
