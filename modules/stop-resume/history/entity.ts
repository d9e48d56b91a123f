import { column, defineEntity, type InferEntity, p } from '../../../server/index.ts';
import type { StopReason } from '../reasons/reason.ts';
import type { CardState, SwitchOrigin, SwitchSource } from '../states.ts';
import type { CauseKind } from './cause.ts';

/** One change of a card's state or reasons. It never changes. */
export const HistoryEntry = defineEntity({
  name: 'CardHistoryEntry',
  tableName: 'stop_resume_history',
  properties: {
    /** Taken under the card's lock, so it orders a card's entries whatever the clock does. */
    id: p.bigint('string').primary().autoincrement(),
    cardId: p.uuid(),
    /** The card's at that time. */
    tenantId: column.identifier().nullable(),
    cause: p.text().$type<CauseKind>(),
    actor: p.text().nullable(),
    origin: p.text().$type<SwitchOrigin>().nullable(),
    source: p.text().$type<SwitchSource>().nullable(),
    switchRequestId: p.uuid().nullable(),
    stateBefore: p.text().$type<CardState>(),
    state: p.text().$type<CardState>(),
    carrierState: p.text().nullable(),
    reasonsSet: p.json<StopReason[]>().nullable(),
    reasonsLifted: p.json<StopReason[]>().nullable(),
    usedBytes: p.double().$type<number>().nullable(),
    cycleBytes: p.double().$type<number>().nullable(),
    createdAt: column.createdAt(),
  },
  indexes: [
    { name: 'stop_resume_history_card_index', properties: ['cardId', 'id'] },
    { name: 'stop_resume_history_time_index', properties: ['createdAt'] },
  ],
});
export type HistoryEntry = InferEntity<typeof HistoryEntry>;
