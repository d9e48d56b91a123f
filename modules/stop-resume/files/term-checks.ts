// What `cardUpdate` refuses of a card's names and terms, for all the rows of a file at once.
import type { ImportRun } from '../../../server/index.ts';
import { isOnOrUnheardSql, wouldBeStoppedSql } from '../reasons/stoppable.ts';
import { LIVE_STATES } from '../states.ts';

export const IS_SWITCHING = `exists (select from stop_resume_request as request
  where request.card_id = card.id and request.state in ('${LIVE_STATES.join("', '")}'))`;

/** For a FROM that has `card` and `terms`: the card with those terms. */
export const WITH_TERMS = 'cross join jsonb_populate_record(card, terms) as wanted';

export const NAMES: string[] = ['phone_number', 'carrier_reference'];
export const LIMITS: string[] = ['allowance_bytes', 'pool_id'];
export const TERMS: string[] = [...NAMES, 'tenant_id', 'labels', ...LIMITS];

/** Whether `wanted` differs from `card` in one of these columns. */
export function differsIn(columns: string[]): string {
  return `(${columns.map((name) => `wanted.${name} is distinct from card.${name}`).join(' or ')})`;
}

/** Adds each pool's id to the staged terms, and keeps it from being deleted until the import ends. */
export async function findPools(run: ImportRun): Promise<void> {
  const { transaction } = run;
  await transaction.query(
    `create temporary table named_pools as select id, name, carrier_id from stop_resume_pool
     where name in (select terms ->> 'pool' from staged) order by id ${run.dryRun ? '' : 'for key share'}`,
  );
  await run.refuse(
    'invalid',
    `select line, format('pool %s is the name of no pool: create it first, or remove the column',
       terms -> 'pool') as cause
     from staged where terms ->> 'pool' is not null
       and not exists (select from named_pools where name = terms ->> 'pool')`,
  );
  await run.refuse(
    'conflict',
    `select line, format('pool %s is for another carrier''s cards: choose another pool', terms -> 'pool') as cause
     from staged join named_pools as pool on name = terms ->> 'pool'
     where pool.carrier_id <> staged.carrier_id`,
  );
  await transaction.query(
    `update staged set terms = terms || jsonb_build_object('pool_id', pool.id)
     from (select id, name from named_pools union all select null, '') as pool
     where terms -> 'pool' is not null and pool.name = coalesce(terms ->> 'pool', '')`,
  );
}

/** A retired card stays as it is, and its reference is free. */
export async function checkReferences(run: ImportRun): Promise<void> {
  await run.derive(
    'listed_references',
    `select line, iccid, carrier_id, (terms ->> 'carrier_reference') collate "C" as carrier_reference
     from staged where terms ->> 'carrier_reference' is not null and not exists (
       select from stop_resume_card as card where card.iccid = staged.iccid and retired_at is not null)`,
    'line',
  );
  await run.refuse(
    'invalid',
    `select line, format('the reference %s is also on line %s, for another card: check both cards',
       to_json(carrier_reference), first_line) as cause
     from (select *, min(line) over (partition by carrier_id, carrier_reference) as first_line
       from listed_references) as listed
     where line > first_line`,
  );
  await run.refuse(
    'conflict',
    `select line, format('the card %s of this carrier has the reference %s: check both cards',
       card.iccid, to_json(carrier_reference)) as cause
     from listed_references as listed join stop_resume_card as card using (carrier_id, carrier_reference)
     where card.retired_at is null and card.iccid <> listed.iccid`,
  );
}

/** A switch that is sent again must name the same card. `rows` is a FROM of `changed_cards`. */
export function refuseRenamesWhileSwitching(run: ImportRun, rows: string): Promise<void> {
  return run.refuse(
    'conflict',
    `select line, format('a switch of the card %s has not ended, or is still to be checked, so its '
       'number and reference cannot change: wait for that, or remove the row', card.iccid) as cause
     from ${rows} join stop_resume_card as card using (id) ${WITH_TERMS}
     where terms is not null and ${differsIn(NAMES)} and (card.recheck_at is not null or ${IS_SWITCHING})`,
  );
}

const USED = 'case when card.cycle_ends_at > now() then card.cycle_bytes else 0 end';

/** The cards that a new allowance or pool stops at once, by the usage that is known now. */
export function countStops(run: ImportRun): Promise<number> {
  const word =
    'case when listed.state is null then card.carrier_state else listed.carrier_state end';
  return run.count(`(
    with planned as (
      select wanted.pool_id, ${USED} as used, ${differsIn(['pool_id'])} as joins,
        ${differsIn(['allowance_bytes'])} and ${USED} >= wanted.allowance_bytes as exceeds,
        case when wanted.pool_id is not null or ${USED} >= wanted.allowance_bytes
          then ${wouldBeStoppedSql('card', 'coalesce(listed.state, card.state)', word)} end as is_on
      from changed_cards as listed join stop_resume_card as card using (id) ${WITH_TERMS}
      union all
      select (terms ->> 'pool_id')::uuid, 0, true, false, ${isOnOrUnheardSql(`coalesce(state, 'UNKNOWN')`, 'carrier_state')}
      from new_cards where terms ->> 'pool_id' is not null
    ), fleet as (
      select * from planned
      union all
      select pool_id, ${USED}, false, false, ${wouldBeStoppedSql('card')}
      from stop_resume_card as card
      where pool_id = any(array(select distinct pool_id from planned where joins and pool_id is not null))
        and not exists (select from changed_cards where changed_cards.id = card.id)
    )
    select from fleet where is_on and (exceeds or pool_id in (
      select pool.id from fleet join stop_resume_pool as pool on pool.id = pool_id
      group by pool.id having bool_or(joins) and sum(used) >= pool.allowance_bytes))
  ) as stopped`);
}
