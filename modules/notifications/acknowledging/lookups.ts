import { isUuid } from '../../../server/index.ts';
import { type BatchLoader, type FilterQuery, raw } from '../../../server/public/database.ts';
import type { Notification } from '../entities.ts';
import { Acknowledgement, type PendingEscalation } from './entities.ts';
import { readPendingSteps } from './escalations-sql.ts';

/** A report goes by the id of its first notification. */
export function reportIdOf({ id, reportId }: Pick<Notification, 'id' | 'reportId'>): string {
  return reportId ?? id;
}

export function ofReport(reportId: string): FilterQuery<Notification> {
  return isUuid(reportId) ? { $or: [{ id: reportId, reportId: null }, { reportId }] } : { id: [] };
}

export function whereAcknowledged(isAcknowledged: boolean): FilterQuery<Notification> {
  const select = 'select from notifications_acknowledgement as ack where';
  // With `or`, a plan can also start from the acknowledgements, where those are few.
  const sql = (n: string): string =>
    isAcknowledged
      ? `exists (${select} ack.report_id = ${n}.id or ack.report_id = ${n}.report_id)`
      : `not exists (${select} ack.report_id = coalesce(${n}.report_id, ${n}.id))`;
  return { [raw(sql)]: [] };
}

export const acknowledgementsByReport: BatchLoader<Acknowledgement | null> = async (em, ids) => {
  const rows = await em.find(Acknowledgement, { reportId: ids }, { disableIdentityMap: true });
  const byReport = new Map(rows.map((row) => [row.reportId, row]));
  return new Map(ids.map((id) => [id, byReport.get(id) ?? null]));
};

export const pendingStepsByReport: BatchLoader<PendingEscalation[]> = async (em, ids) => {
  const byReport = Map.groupBy(await readPendingSteps(em, ids), ({ reportId }) => reportId);
  return new Map(ids.map((id) => [id, byReport.get(id) ?? []]));
};
