import { type Caller, type EntityManager, isUuid, ValidationError } from '../../../server/index.ts';
import type { FilterQuery } from '../../../server/public/database.ts';
import {
  type Filter,
  findPage,
  omitNullish,
  type Page,
  type PageRequest,
  sortKey,
  timeRange,
} from '../../../server/public/database.ts';
import type { ErrorCategory } from '../../error-classification/index.ts';
import { findCard } from '../cards.ts';
import { fewCardsOf, ofOwnCards } from '../customers/lookups.ts';
import type { SwitchAction, SwitchOutcome, SwitchSource } from '../states.ts';
import { SwitchRecord } from './entity.ts';

export const MAX_RANGE_DAYS = 93;
const DAY_MS = 86_400_000;

export type RecordFilter = { from: Date; to: Date } & Filter<{
  carrierId: string;
  iccid: string;
  action: SwitchAction;
  source: SwitchSource;
  outcome: SwitchOutcome;
  errorCategory: ErrorCategory;
}>;

function byTime(
  em: EntityManager,
  where: FilterQuery<SwitchRecord>[],
  page: PageRequest,
): Promise<Page<SwitchRecord>> {
  const keys = { createdAt: sortKey.time, id: sortKey.uuid };
  return findPage(em, SwitchRecord, page, { where, keys, direction: 'desc' });
}

export async function recordsMatching(
  em: EntityManager,
  caller: Caller,
  { from, to, carrierId, iccid, ...values }: Partial<RecordFilter>,
): Promise<FilterQuery<SwitchRecord>[]> {
  const where: FilterQuery<SwitchRecord>[] = [
    omitNullish({ ...values, createdAt: timeRange(from, to) }),
    ...ofOwnCards(caller),
    omitNullish({ cardId: await fewCardsOf(em, caller) }),
  ];
  if (carrierId != null) where.push({ carrierId: [carrierId].filter(isUuid) });
  if (iccid != null) where.push({ cardId: (await findCard(em, iccid))?.id ?? [] });
  return where;
}

export async function listRecords(
  em: EntityManager,
  caller: Caller,
  filter: RecordFilter,
  page: PageRequest,
): Promise<Page<SwitchRecord>> {
  const spanMs = filter.to.getTime() - filter.from.getTime();
  if (spanMs < 0) throw ValidationError.at('filter.to', 'must not be before from');
  if (spanMs > MAX_RANGE_DAYS * DAY_MS) {
    throw ValidationError.at('filter.to', `must be at most ${MAX_RANGE_DAYS} days after from`);
  }
  return byTime(em, await recordsMatching(em, caller, filter), page);
}

export function recordsOfCard(
  em: EntityManager,
  caller: Caller,
  cardId: string,
  page: PageRequest,
): Promise<Page<SwitchRecord>> {
  return byTime(em, [{ cardId }, ...ofOwnCards(caller)], page);
}
