import { query, type RequestContext, scan } from '../../../server/index.ts';
import type { FilterQuery } from '../../../server/public/database.ts';
import { carrierCodeFor, messageFor, withAuthorFor } from '../customers/redaction.ts';
import { SwitchRecord } from '../records/entity.ts';
import type { CarrierNames } from './carrier-names.ts';

type ListedRecord = SwitchRecord & { iccid: string | undefined; carrier: string };

export const SWITCH_COLUMNS: Record<string, keyof ListedRecord> = {
  created_at: 'createdAt',
  iccid: 'iccid',
  carrier: 'carrier',
  action: 'action',
  outcome: 'outcome',
  source: 'source',
  scene: 'scene',
  attempt: 'attempt',
  error_category: 'errorCategory',
  carrier_code: 'carrierCode',
  message: 'message',
  duration_ms: 'durationMs',
  actor: 'actor',
  switch_request_id: 'switchRequestId',
  report_id: 'reportId',
  id: 'id',
};

export async function* switchPages(
  { em, caller }: RequestContext,
  where: FilterQuery<SwitchRecord>[],
  carriers: CarrierNames,
): AsyncGenerator<ListedRecord[]> {
  for await (const page of scan(em, SwitchRecord, { $and: where }, ['createdAt', 'id'])) {
    // Not as entities, which the request would hold until the export ends.
    const cards = await query<{ id: string; iccid: string }>(
      em,
      'select id, iccid from stop_resume_card where id = any($1::uuid[])',
      [page.map(({ cardId }) => cardId)],
    );
    const iccids = new Map(cards.map(({ id, iccid }) => [id, iccid]));
    yield page.map((record) => ({
      ...withAuthorFor(caller, record),
      carrierCode: carrierCodeFor(caller, record.carrierCode),
      message: messageFor(caller, record.errorCategory, record.message),
      iccid: iccids.get(record.cardId),
      carrier: carriers.codeOf(record.carrierId),
    }));
  }
}
