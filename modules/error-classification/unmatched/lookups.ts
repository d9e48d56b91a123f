import type { EntityManager } from '../../../server/index.ts';
import {
  type Filter,
  type FilterQuery,
  findPage,
  omitNullish,
  type Page,
  type PageRequest,
  raw,
  sortKey,
} from '../../../server/public/database.ts';
import { yieldToOthers } from '../../../server/public/work.ts';
import { type Rule, UnmatchedMessage } from '../entities.ts';
import type { RuleSet } from '../rule-set.ts';

export type UnmatchedFilter = Filter<{
  carrierId: string;
  operation: string;
  search: string;
  seenSince: Date;
  hasRule: boolean;
}>;

type Conditions = FilterQuery<UnmatchedMessage>[];

/** Rules run only here, not in the database. The table is bounded, but patterns can be slow. */
export async function keptWhere(
  em: EntityManager,
  where: Conditions,
  isWanted: (message: UnmatchedMessage) => boolean,
): Promise<UnmatchedMessage[]> {
  const messages = await em
    .createQueryBuilder(UnmatchedMessage)
    // The builder's types do not take the entity manager's filters, though it does.
    .where({ $and: [...where, {}] } as never)
    .execute<UnmatchedMessage[]>();
  const wanted: UnmatchedMessage[] = [];
  for (const message of messages) {
    await yieldToOthers();
    if (isWanted(message)) wanted.push(message);
  }
  return wanted;
}

export function mostFrequent(
  em: EntityManager,
  where: Conditions,
  page: PageRequest,
): Promise<Page<UnmatchedMessage>> {
  return findPage(em, UnmatchedMessage, page, {
    where,
    keys: { count: sortKey.integer, id: sortKey.text },
    direction: 'desc',
  });
}

export async function listUnmatched(
  em: EntityManager,
  rules: RuleSet<Rule>,
  filter: UnmatchedFilter | null | undefined,
  page: PageRequest,
): Promise<Page<UnmatchedMessage>> {
  const { hasRule, search, seenSince, ...exact } = omitNullish(filter ?? {});
  const where: Conditions = [exact, { hadRule: false }];
  if (seenSince) where.push({ lastSeenAt: { $gte: seenSince } });
  if (search !== undefined) {
    const condition = '(strpos(lower(message), lower(?)) > 0 or code = ?)';
    where.push({ [raw(condition, [search, search])]: [] });
  }
  if (hasRule === undefined) return mostFrequent(em, where, page);
  const found = await keptWhere(
    em,
    where,
    (one) => (rules.classify(one).rule !== null) === hasRule,
  );
  return mostFrequent(em, [{ id: found.map(({ id }) => id) }], page);
}
