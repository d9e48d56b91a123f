// Which cards a bulk is for: a list of ICCIDs, or a filter.
import {
  asOneLine,
  type Caller,
  type EntityManager,
  parse,
  query,
  ValidationError,
  z,
} from '../../../server/index.ts';
import { omitNullish } from '../../../server/public/database.ts';
import { type CardFilter, cardsMatching } from '../card-lookups.ts';
import { narrowedTo } from '../customers/scope.ts';
import { Card, type SkippedCard } from '../entities.ts';
import { bySpelling, spellingsOf, toIccid } from '../iccid.ts';
import type { SwitchAction } from '../states.ts';

export const MAX_BULK_CARDS = 10_000;
/** The cards that a filter's bulk locks at a time. */
export const CHUNK_SIZE = 1000;
const MAX_SHOWN_LENGTH = 64;

const list = z.object({
  iccids: z
    .array(z.string())
    .min(1, 'must name a card')
    .max(MAX_BULK_CARDS, `must be at most ${MAX_BULK_CARDS}`)
    .transform((texts) => [...new Set(texts.map((text) => toIccid(text) ?? text))].sort()),
});

export interface SelectionInput {
  action: SwitchAction;
  iccids?: string[] | null;
  filter?: CardFilter | null;
  allCards?: boolean | null;
  skipAlreadyInState?: boolean | null;
}

/** A statement that selects `id`, with `?` for its parameters. */
export interface Matching {
  sql: string;
  parameters: unknown[];
}

export type Selection = { iccids: string[] } | { filter: CardFilter; matching: Matching };

/** The cards of a selection that one transaction can take, and what of its list is no card. */
export interface Found {
  cardIds: string[];
  missing: SkippedCard[];
}

function matchingOf(em: EntityManager, filter: CardFilter): Matching {
  const cards = em
    .createQueryBuilder(Card)
    .select('id')
    .where({ $and: cardsMatching(filter) } as object);
  return { sql: cards.getQuery(), parameters: [...cards.getParams()] };
}

export function selectionOf(em: EntityManager, caller: Caller, input: SelectionInput): Selection {
  const { iccids, filter, allCards } = input;
  if (iccids && filter) throw ValidationError.at('filter', 'must be left out if iccids is given');
  if (iccids && allCards)
    throw ValidationError.at('allCards', 'must be left out if iccids is given');
  if (iccids) return parse(list, { iccids });
  if (!filter) throw ValidationError.at('iccids', 'must be given, or else a filter');
  // By its SQL, as a null, a blank prefix and `retired: false` are no conditions either.
  if (!allCards && matchingOf(em, filter).sql === matchingOf(em, {}).sql) {
    throw ValidationError.at(
      'filter',
      'has no condition, so it matches every card: narrow it, or set allCards to true',
    );
  }
  return { filter: omitNullish(filter), matching: matchingOf(em, narrowedTo(caller, filter)) };
}

/** Another tenant's card is missing, exactly as one that does not exist. */
async function findListed(em: EntityManager, caller: Caller, iccids: string[]): Promise<Found> {
  const stored = await query<{ id: string; iccid: string }>(
    em,
    `select id, iccid from stop_resume_card
     where iccid = any($1::text[]) and ($2::text[] is null or tenant_id = any($2))`,
    [iccids.filter(toIccid).flatMap(spellingsOf), caller.tenantIds],
  );
  const ids = new Map(stored.map(({ id, iccid }) => [iccid, id]));
  const cardIds = new Set<string>();
  const missing: SkippedCard[] = [];
  for (const text of iccids) {
    const id = bySpelling(ids, text);
    const reason = toIccid(text) ? 'NOT_FOUND' : 'INVALID';
    if (id) cardIds.add(id);
    else missing.push({ iccid: asOneLine(text, MAX_SHOWN_LENGTH), reason });
  }
  return { cardIds: [...cardIds], missing };
}

/** For a filter that matches more than a chunk, it gives the statement in place of the cards. */
export async function findSelected(
  em: EntityManager,
  caller: Caller,
  selection: Selection,
): Promise<Found | Matching> {
  if ('iccids' in selection) return findListed(em, caller, selection.iccids);
  const { sql, parameters } = selection.matching;
  const cards = await em.execute<{ id: string }[]>(`${sql} limit ${CHUNK_SIZE + 1}`, parameters);
  if (cards.length > CHUNK_SIZE) return selection.matching;
  return { cardIds: cards.map(({ id }) => id), missing: [] };
}

/** In the order of a selection's list. */
export function byIccid(one: SkippedCard, other: SkippedCard): number {
  return Number(one.iccid > other.iccid) - Number(one.iccid < other.iccid);
}
