import { column, defineEntity, type InferEntity, p } from '../../../server/index.ts';

/** Not a column of the notifications, so that acknowledging never waits for a worker's rows. */
export const Acknowledgement = defineEntity({
  name: 'NotificationAcknowledgement',
  tableName: 'notifications_acknowledgement',
  properties: {
    reportId: p.uuid().primary(),
    author: p.text(),
    note: p.text().nullable(),
    createdAt: column.createdAt(),
  },
});
export type Acknowledgement = InferEntity<typeof Acknowledgement>;

/** A channel still to be told. The step and an acknowledgement both delete it, so one of them wins. */
export const PendingEscalation = defineEntity({
  name: 'PendingEscalation',
  tableName: 'notifications_escalation',
  properties: {
    reportId: p.uuid().primary(),
    channel: column.identifier().primary(),
    afterSeconds: p.integer(),
    dueAt: column.timestamp(),
  },
  indexes: [{ name: 'notifications_escalation_due_index', properties: ['dueAt'] }],
});
export type PendingEscalation = InferEntity<typeof PendingEscalation>;
