// Gives many cards an allowance, a pool or a cycle. The review loop then looks at each.
import {
  audit,
  type Caller,
  type EntityManager,
  parse,
  query,
  type Transaction,
  z,
} from '../../../server/index.ts';
import { type FilterQuery, omitNullish } from '../../../server/public/database.ts';
import { type CardChanges, type CardFacts, publishCardChanges } from '../card-changes.ts';
import { type CardFilter, cardsMatching } from '../card-lookups.ts';
import { givenTerms, keepPool, noSuchPool } from '../card-terms.ts';
import { Card } from '../entities.ts';
import { bySpelling, spellingsOf, toIccid, unpadded } from '../iccid.ts';
import type { Pool } from '../pools/entity.ts';
import { findPool } from '../pools/pools.ts';

const MAX_LISTED_CARDS = 10_000;
/** They stay locked until the commit, and their switches and readings wait for that. */
const MAX_CHANGED_CARDS = 50_000;
const CHUNK = 5000;

const COLUMNS = {
  allowanceBytes: 'allowance_bytes',
  poolId: 'pool_id',
  cycleStartDay: 'cycle_start_day',
  cycleTimeZone: 'cycle_time_zone',
} as const;
type Term = keyof typeof COLUMNS;

const bulkTerms = givenTerms.pick({
  allowanceBytes: true,
  poolId: true,
  cycleStartDay: true,
  cycleTimeZone: true,
});

/** A term that is undefined stays, and null removes it. */
export type NewTerms = z.output<typeof bulkTerms>;

function givenIn(terms: NewTerms): Term[] {
  return (Object.keys(COLUMNS) as Term[]).filter((name) => terms[name] !== undefined);
}

const bulkUpdate = bulkTerms
  .extend({
    filter: z.custom<CardFilter>().nullish(),
    iccids: z.array(z.string()).max(MAX_LISTED_CARDS, 'must be at most 10,000').nullish(),
  })
  .refine(({ filter, iccids }) => !filter !== !iccids, {
    path: ['filter'],
    error: 'must be given, or else iccids, but not both',
  })
  .refine((terms) => givenIn(terms).length > 0, {
    path: ['allowanceBytes'],
    error: 'must be given, or else a pool or a cycle',
  });
export type BulkUpdate = z.input<typeof bulkUpdate>;

/** What a bulk update means. */
export interface Plan {
  terms: NewTerms;
  /** The one that `terms` name. */
  pool: Pool | null;
  /** The cards that can take the terms, and do not have them yet. */
  changing: FilterQuery<Card>[];
  skippedCount: number;
}

export interface BulkUpdated {
  cardCount: number;
  skippedCount: number;
  remaining: number;
}

export function countCards(em: EntityManager, where: FilterQuery<Card>[]): Promise<number> {
  return em.count(Card, { $and: where });
}

export function differsFrom(name: Term, value: unknown): FilterQuery<Card> {
  return { $or: [{ [name]: { $ne: value } }, ...(value === null ? [] : [{ [name]: null }])] };
}

/** Each card once, as it is stored. What names no card stays, to be counted as skipped. */
async function storedSpellings(em: EntityManager, texts: string[]): Promise<Set<string>> {
  const rows = await query<{ iccid: string }>(
    em,
    'select iccid from stop_resume_card where iccid = any($1::text[])',
    [texts.flatMap((text) => toIccid(text) ?? []).flatMap(spellingsOf)],
  );
  const stored = new Map(rows.map(({ iccid }) => [iccid, iccid]));
  const given = texts.map((text) => toIccid(text) ?? text);
  return new Set(given.map((iccid) => bySpelling(stored, iccid) ?? unpadded(iccid)));
}

export async function planOf(em: EntityManager, input: BulkUpdate): Promise<Plan> {
  const { filter, iccids, ...terms } = parse(bulkUpdate, input);
  const pool = terms.poolId == null ? null : await findPool(em, terms.poolId);
  if (terms.poolId != null && !pool) throw noSuchPool();
  const listed = iccids && (await storedSpellings(em, iccids));
  const named: FilterQuery<Card>[] = listed
    ? [{ iccid: [...listed].filter(toIccid) }]
    : cardsMatching(filter ?? {});
  const chosen = [...named, { retiredAt: null }, omitNullish({ carrierId: pool?.carrierId })];
  const differences = givenIn(terms).map((name) => differsFrom(name, terms[name]));
  const namedCount = listed?.size ?? (await countCards(em, named));
  const skippedCount = Math.max(namedCount - (await countCards(em, chosen)), 0);
  return { terms, pool, changing: [...chosen, { $or: differences }], skippedCount };
}

async function lockCards({ em }: Transaction, where: FilterQuery<Card>[]): Promise<string[]> {
  const some = em
    .createQueryBuilder(Card)
    .select('id')
    .where({ $and: where } as object)
    .orderBy({ id: 'asc' })
    .limit(MAX_CHANGED_CARDS);
  const sql = `${some.getQuery()} for no key update`;
  return (await em.execute<{ id: string }[]>(sql, [...some.getParams()])).map(({ id }) => id);
}

export async function updateCards(
  changes: CardChanges,
  transaction: Transaction,
  caller: Caller,
  input: BulkUpdate,
): Promise<BulkUpdated> {
  const { terms, pool, changing, skippedCount } = await planOf(transaction.em, input);
  const ids = await lockCards(transaction, changing);
  if (pool) await keepPool(transaction, pool.id, pool.carrierId);
  const given = givenIn(terms);
  const assignments = given.map((name, index) => `${COLUMNS[name]} = $${index + 2}`);
  for (let start = 0; start < ids.length; start += CHUNK) {
    const updated = await transaction.query<CardFacts>(
      `update stop_resume_card set review_at = now(), ${assignments.join(', ')}
       where id = any($1::uuid[])
       returning id, iccid, carrier_id as "carrierId", tenant_id as "tenantId", state,
         used_bytes as "usedBytes", real_name_verified as "realNameVerified"`,
      [ids.slice(start, start + CHUNK), ...given.map((name) => terms[name])],
    );
    const events = updated.map((card) => ({ ...card, changed: ['REGISTRATION' as const] }));
    await publishCardChanges(changes, transaction, events);
  }
  const cardCount = ids.length;
  if (cardCount === 0) return { cardCount, skippedCount, remaining: 0 };
  const { filter, iccids } = input;
  const which = filter ? { filter: omitNullish(filter) } : { listedCount: iccids?.length };
  await audit(transaction, caller, {
    action: 'cardBulkUpdate',
    target: 'cards',
    before: null,
    after: { ...which, ...terms, cardCount, skippedCount },
  });
  const remaining = cardCount < MAX_CHANGED_CARDS ? 0 : await countCards(transaction.em, changing);
  return { cardCount, skippedCount, remaining };
}
