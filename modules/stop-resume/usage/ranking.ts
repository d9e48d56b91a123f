import { type EntityManager, z } from '../../../server/index.ts';
import {
  type FilterQuery,
  type Page,
  type PageRequest,
  raw,
  readPage,
  sortKey,
} from '../../../server/public/database.ts';
import { type CardFilter, cardsMatching } from '../card-lookups.ts';
import { Card } from '../entities.ts';

const KEYS = { cycleBytes: z.number().min(0).transform(String), iccid: sortKey.text };

/** Only cards with usage are in its index, so the others are read after them, by ICCID. */
export function listCardsByUsage(
  em: EntityManager,
  filter: CardFilter,
  page: PageRequest,
): Promise<Page<Card>> {
  const matching = (...more: FilterQuery<Card>[]): FilterQuery<Card> => ({
    $and: [...cardsMatching(filter), ...more],
  });

  function withUsage(limit: number, after: string[] | undefined): Promise<Card[]> {
    // Compared as one row, which the index can seek to however many cards have used the same.
    const beyond = after ? { [raw('(cycle_bytes, iccid) < (?::float8, ?)', after)]: [] } : {};
    return em.find(Card, matching({ cycleBytes: { $gt: 0 } }, beyond), {
      orderBy: [{ cycleBytes: 'desc' }, { iccid: 'desc' }],
      limit,
    });
  }

  function without(limit: number, iccid?: string): Promise<Card[]> {
    const beyond = iccid === undefined ? {} : { iccid: { $gt: iccid } };
    return em.find(Card, matching({ cycleBytes: 0 }, beyond), { orderBy: { iccid: 'asc' }, limit });
  }

  async function read(limit: number, after: string[] | undefined): Promise<Card[]> {
    if (after?.[0] === '0') return without(limit, after[1]);
    const used = await withUsage(limit, after);
    return used.length < limit ? [...used, ...(await without(limit - used.length))] : used;
  }

  async function count(limit: number): Promise<number> {
    const listed = em
      .createQueryBuilder(Card)
      .select('iccid')
      .where({ $and: cardsMatching(filter) } as object)
      .limit(limit);
    const [row] = await em.execute<{ count: number }[]>(
      `select count(*)::int as count from (${listed.getQuery()}) as listed`,
      [...listed.getParams()],
    );
    return row?.count ?? 0;
  }

  return readPage<Card>(page, KEYS, read, { count });
}
