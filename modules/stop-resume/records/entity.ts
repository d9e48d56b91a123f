import { column, defineEntity, type InferEntity, p } from '../../../server/index.ts';
import type { ErrorCategory } from '../../error-classification/index.ts';
import type { SwitchAction, SwitchOrigin, SwitchOutcome, SwitchSource } from '../states.ts';

export const SwitchRecord = defineEntity({
  name: 'SwitchRecord',
  tableName: 'stop_resume_record',
  partitionBy: {
    type: 'range',
    expression: ['createdAt'],
    partitions: [{ name: 'stop_resume_record_default', values: 'default' }],
  },
  properties: {
    id: p.uuid().primary(),
    createdAt: column.createdAt().primary(),
    switchRequestId: p.uuid().nullable(),
    reportId: p.text().nullable(),
    cardId: p.uuid(),
    carrierId: p.uuid(),
    /** Its request's, or for a report its card's at that time. */
    tenantId: column.identifier().nullable(),
    origin: p.text().$type<SwitchOrigin>().default('RESELLER'),
    action: p.text().$type<SwitchAction>(),
    source: column.identifier().$type<SwitchSource>(),
    scene: p.text().nullable(),
    attempt: p.integer(),
    outcome: column.identifier().$type<SwitchOutcome>(),
    errorCategory: column.identifier().$type<ErrorCategory>().nullable(),
    carrierCode: p.text().nullable(),
    message: p.text().nullable(),
    durationMs: p.integer().nullable(),
    actor: p.text(),
  },
  indexes: [
    { name: 'stop_resume_record_time_index', properties: ['createdAt', 'id'] },
    { name: 'stop_resume_record_card_index', properties: ['cardId', 'createdAt'] },
    { name: 'stop_resume_record_carrier_index', properties: ['carrierId', 'createdAt'] },
    { name: 'stop_resume_record_outcome_index', properties: ['outcome', 'createdAt'] },
    // Without these two, a rare value would be looked for in every row of the range.
    {
      name: 'stop_resume_record_category_index',
      properties: ['errorCategory', 'createdAt'],
      where: 'error_category is not null',
    },
    {
      name: 'stop_resume_record_source_index',
      properties: ['source', 'createdAt'],
      where: `source <> 'AUTOMATIC'`,
    },
  ],
});
export type SwitchRecord = InferEntity<typeof SwitchRecord>;
