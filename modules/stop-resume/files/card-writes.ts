// The statements that apply a card list, each to a chunk of its rows.
import { isDeepStrictEqual } from 'node:util';
import {
  ConflictError,
  type ImportRun,
  type Transaction,
  timeOrderedId,
} from '../../../server/index.ts';
import { isUniqueViolation } from '../../../server/public/database.ts';
import { type CardChanges, type CardFacts, publishCardChanges } from '../card-changes.ts';
import type { Card } from '../entities.ts';
import { reasonsOf } from '../reasons/rules.ts';
import type { CardState } from '../states.ts';
import { differsIn, IS_SWITCHING, LIMITS, NAMES, TERMS, WITH_TERMS } from './term-checks.ts';

const FACTS = `card.id, card.iccid, card.carrier_id as "carrierId", card.tenant_id as "tenantId", card.state,
  card.used_bytes as "usedBytes", card.real_name_verified as "realNameVerified"`;

// A file has no time, so any word on the state since the card was registered outranks it.
export const TAKES_STATE = `card.retired_at is null
  and card.last_switch_at is null and card.status_checked_at is null and card.state_at is null
  and not ${IS_SWITCHING}`;

function explainConflict(error: unknown): never {
  if (!isUniqueViolation(error)) throw error;
  throw new ConflictError(
    'Another card has just been given a reference of this file: import it again to see which.',
  );
}

/** Gives the ICCIDs of those that it registered. */
export async function createCards(
  { transaction }: ImportRun,
  topic: CardChanges,
  chunk: string,
  size: number,
): Promise<string[]> {
  const cards = await transaction
    .query<CardFacts>(
      `insert into stop_resume_card as card (id, iccid, carrier_id, state, carrier_state,
         phone_number, carrier_reference, tenant_id, labels, allowance_bytes, pool_id, review_at)
       select ($1::uuid[])[position % ${size} + 1], iccid, carrier_id, coalesce(state, 'UNKNOWN'), carrier_state,
         terms ->> 'phone_number', terms ->> 'carrier_reference', terms ->> 'tenant_id',
         coalesce(terms -> 'labels', '[]'), (terms ->> 'allowance_bytes')::float8, (terms ->> 'pool_id')::uuid,
         case when coalesce(terms ->> 'pool_id', terms ->> 'allowance_bytes') is not null then now() end
       from ${chunk} on conflict (iccid) do nothing returning ${FACTS}`,
      [Array.from({ length: size }, timeOrderedId)],
    )
    .catch(explainConflict);
  const changes = cards.map((card) => ({ ...card, changed: ['REGISTRATION' as const] }));
  await publishCardChanges(topic, transaction, changes);
  return cards.map(({ iccid }) => iccid);
}

/** A statement of its own, so that the next sees the requests of whoever it waited for. */
export async function lockCards(run: ImportRun, chunk: string): Promise<void> {
  await run.count(`(select from stop_resume_card where id = any(array(select id from ${chunk}))
    order by id for no key update) as locked`);
}

/** For locked cards. Gives the ids of those that it changed. */
export async function updateStates(
  { transaction, caller }: ImportRun,
  topic: CardChanges,
  chunk: string,
): Promise<string[]> {
  const cards = await transaction.query<
    CardFacts & Pick<Card, 'carrierState'> & { stateBefore: CardState }
  >(
    `with changed as (
       update stop_resume_card as card
       set state = chunk.state, carrier_state = chunk.carrier_state, version = version + 1,
         review_at = case when allowance_bytes is null and pool_id is null then review_at else now() end
       from ${chunk}
       where card.id = chunk.id and chunk.state is not null and card.carrier_id = chunk.carrier_id
         and ${TAKES_STATE}
       returning ${FACTS}, card.carrier_state as "carrierState"
     ), noted as (
       insert into overtaken select line from ${chunk}
       where state is not null and id not in (select id from changed)
     )
     select changed.*, (select state from stop_resume_card where id = changed.id) as "stateBefore"
     from changed`,
  );
  const cause = { kind: 'IMPORT', actor: caller.actor } as const;
  const changes = cards.map(({ stateBefore, ...card }) => ({
    ...card,
    changed: ['STATE' as const],
    cause,
    before: { state: stateBefore },
  }));
  await publishCardChanges(topic, transaction, changes);
  return cards.map(({ id }) => id);
}

/** The stops of a tenant that a card has left become the reseller's. */
async function handOverReasons(
  transaction: Transaction,
  cards: Pick<Card, 'id' | 'tenantId' | 'stopReasons'>[],
): Promise<void> {
  const changed = cards.flatMap((card) => {
    const reasons = reasonsOf(card);
    return isDeepStrictEqual(reasons, card.stopReasons) ? [] : { id: card.id, reasons };
  });
  if (changed.length === 0) return;
  await transaction.query(
    `update stop_resume_card as card set stop_reasons = reasons
     from json_to_recordset($1::text::json) as changed(id uuid, reasons jsonb) where card.id = changed.id`,
    [JSON.stringify(changed)],
  );
}

/** For locked cards. Gives the ids of those that it changed. */
export async function updateTerms(
  { transaction }: ImportRun,
  topic: CardChanges,
  chunk: string,
): Promise<string[]> {
  const cards = await transaction
    .query<CardFacts & Pick<Card, 'stopReasons'>>(
      `with planned as (
         select card.id, ${TERMS.map((name) => `wanted.${name}`).join(', ')},
           ${differsIn(NAMES)} as is_renamed, ${differsIn(LIMITS)} as needs_review
         from ${chunk} join stop_resume_card as card using (id, carrier_id) ${WITH_TERMS}
         where terms is not null and card.retired_at is null
       ), noted as (
         insert into overtaken select line from ${chunk}
         where terms is not null and id not in (select id from planned)
       )
       update stop_resume_card as card
       set ${TERMS.map((name) => `${name} = planned.${name}`).join(', ')},
         version = version + is_renamed::int,
         review_at = case when needs_review then now() else review_at end
       from planned where card.id = planned.id returning ${FACTS}, stop_reasons as "stopReasons"`,
    )
    .catch(explainConflict);
  await handOverReasons(transaction, cards);
  const changes = cards.map((card) => ({ ...card, changed: ['REGISTRATION' as const] }));
  await publishCardChanges(topic, transaction, changes);
  return cards.map(({ id }) => id);
}
