import type { Caller, EntityManager } from '../../../server/index.ts';
import { findPage, type Page, type PageRequest, sortKey } from '../../../server/public/database.ts';
import { HistoryEntry } from './entity.ts';

/** A customer gets only the entries from while the card was its own. */
export function historyOfCard(
  em: EntityManager,
  { tenantIds }: Caller,
  cardId: string,
  page: PageRequest,
): Promise<Page<HistoryEntry>> {
  const where = [{ cardId }, tenantIds ? { tenantId: [...tenantIds] } : {}];
  return findPage(em, HistoryEntry, page, {
    where,
    keys: { id: sortKey.serial },
    direction: 'desc',
  });
}
