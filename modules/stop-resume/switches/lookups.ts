import { type Caller, type EntityManager, isUuid } from '../../../server/index.ts';
import {
  type BatchLoader,
  type Filter,
  type FilterQuery,
  findPage,
  omitNullish,
  type Page,
  type PageRequest,
  rowsById,
  sortKey,
  timeRange,
} from '../../../server/public/database.ts';
import type { Gateway } from '../../gateway/index.ts';
import { findCard } from '../cards.ts';
import { obstacleOf } from '../carriers.ts';
import { madeBy, ofOwnCards } from '../customers/lookups.ts';
import { SwitchRequest } from '../entities.ts';
import type { RequestState, SwitchAction, SwitchSource } from '../states.ts';

export type RequestFilter = Filter<{
  iccid: string;
  carrierId: string;
  bulkId: string;
  requestId: string;
  states: RequestState[];
  action: SwitchAction;
  source: SwitchSource;
  from: Date;
  to: Date;
}>;

export type ListFilter = RequestFilter & Filter<{ waitsForCarrier: boolean }>;

export async function requestsMatching(
  em: EntityManager,
  caller: Caller,
  filter: RequestFilter,
): Promise<FilterQuery<SwitchRequest>[]> {
  const { iccid, carrierId, bulkId, states, from, to, ...exact } = filter;
  const ids = (id: string | null | undefined): string[] | null =>
    id == null ? null : [id].filter(isUuid);
  const cardId = iccid == null ? null : ((await findCard(em, iccid))?.id ?? '');
  return [
    omitNullish({ ...exact, state: states, createdAt: timeRange(from, to) }),
    omitNullish({ cardId: ids(cardId), carrierId: ids(carrierId), bulkId: ids(bulkId) }),
    ...ofOwnCards(caller),
    // A filter must not confirm an id that the field would hide.
    bulkId == null && exact.requestId == null ? {} : madeBy(caller),
  ];
}

/** Null if there is none that the caller may see. */
export async function findRequest(
  em: EntityManager,
  caller: Caller,
  id: string,
): Promise<SwitchRequest | null> {
  return isUuid(id) ? em.findOne(SwitchRequest, { $and: [{ id }, ...ofOwnCards(caller)] }) : null;
}

/** The conditions of the API's filter. */
export async function requestsListed(
  em: EntityManager,
  caller: Caller,
  gateway: Gateway,
  { waitsForCarrier: waits, ...others }: ListFilter,
): Promise<FilterQuery<SwitchRequest>[]> {
  const where = await requestsMatching(em, caller, others);
  return waits == null ? where : [...where, waitingForCarrier(gateway, waits)];
}

export function listRequests(
  em: EntityManager,
  where: FilterQuery<SwitchRequest>[],
  page: PageRequest,
): Promise<Page<SwitchRequest>> {
  return findPage(em, SwitchRequest, page, {
    where,
    keys: { rank: sortKey.serial },
    direction: 'desc',
  });
}

/** The requests that wait for a carrier that cannot be called, or else all the others. */
function waitingForCarrier(gateway: Gateway, waits: boolean): FilterQuery<SwitchRequest> {
  const carrierId = [...gateway.carriers().values()].filter(obstacleOf).map(({ id }) => id);
  const waiting = { state: 'QUEUED', carrierId } as const;
  return waits ? waiting : { $not: waiting };
}

export const requestsById: BatchLoader<SwitchRequest> = rowsById(SwitchRequest);
