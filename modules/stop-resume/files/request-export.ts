import { type RequestContext, scan } from '../../../server/index.ts';
import type { FilterQuery } from '../../../server/public/database.ts';
import { carrierCodeFor, messageFor, withAuthorFor } from '../customers/redaction.ts';
import { SwitchRequest } from '../entities.ts';
import type { CarrierNames } from './carrier-names.ts';

type ListedRequest = SwitchRequest & {
  carrier: string;
  errorCategory: string | undefined;
  carrierCode: string | null;
  message: string | null;
};

export const REQUEST_COLUMNS: Record<string, keyof ListedRequest> = {
  created_at: 'createdAt',
  iccid: 'iccid',
  carrier: 'carrier',
  action: 'action',
  state: 'state',
  source: 'source',
  scene: 'scene',
  attempt_count: 'attemptCount',
  error_category: 'errorCategory',
  carrier_code: 'carrierCode',
  message: 'message',
  updated_at: 'updatedAt',
  actor: 'actor',
  request_id: 'requestId',
  bulk_id: 'bulkId',
  id: 'id',
};

export async function* requestPages(
  { em, caller }: RequestContext,
  where: FilterQuery<SwitchRequest>[],
  carriers: CarrierNames,
): AsyncGenerator<ListedRequest[]> {
  for await (const page of scan(em, SwitchRequest, { $and: where }, ['rank'])) {
    yield page.map((request) => ({
      ...withAuthorFor(caller, request),
      carrier: carriers.codeOf(request.carrierId),
      errorCategory: request.error?.category,
      carrierCode: carrierCodeFor(caller, request.error?.code),
      message: messageFor(caller, request.error?.category, request.error?.message),
    }));
  }
}
