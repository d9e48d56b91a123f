// What the calendar's import does beyond totals. A file that has only those never gets here.
import { auditAll, ConflictError, type ImportRun } from '../../../server/index.ts';
import type { Night, NightName } from '../book.ts';
import type { StockChanges } from '../changes.ts';
import { changeLimits } from '../limits.ts';
import { mayHaveTotalSql, NIGHT_ORDER } from '../night-sql.ts';
import { auditOfRestrictions } from '../restrict-audit.ts';
import {
  lacksReason,
  type RestrictionChange,
  restrictionsAfter,
  UNRESTRICTED,
  withinStock,
} from '../restrictions.ts';
import { auditOfTotals, withTotal } from '../totals.ts';
import { NIGHT_IN_WORDS } from './columns.ts';
import { RULE_COLUMNS, RULES, type Rule } from './restriction-cells.ts';

function each(sql: (column: Rule, unrestricted: string) => string, separator = ', '): string {
  return RULE_COLUMNS.map((one) => sql(one, String(UNRESTRICTED[RULES[one]]))).join(separator);
}

function isFlag(column: Rule): boolean {
  return typeof UNRESTRICTED[RULES[column]] === 'boolean';
}

/** The columns with this prefix, under their names in the API. */
function asJson(prefix: string): string {
  const fields = each((column) => `'${RULES[column]}', ${prefix}${column}`);
  return `jsonb_build_object(${fields}, 'reason', ${prefix}reason)`;
}

export const STAGED_RESTRICTIONS = `${each((one) => `${one} ${isFlag(one) ? 'boolean' : 'int'}`)}, reason text`;

/** For the select list of `night`: what its lines give, and whether they disagree. */
export const GIVEN_RESTRICTIONS = `
  ${each((one) => `${isFlag(one) ? 'bool_and' : 'min'}(${one}) as given_${one}`)},
  min(reason) as given_reason,
  ${each((one) => `min(${one}::int) <> max(${one}::int)`, ' or ')} or min(reason) <> max(reason)
    as contradicts`;

/** For overbooking, it is `withinStock` in SQL. */
function mergedSql(column: Rule): string {
  const value = `coalesce(given_${column}, old_${column})`;
  if (column !== 'overbooking') return value;
  return `case when given is null and coalesce(total, 0) = 0 then least(${value}, old_overbooking) else ${value} end`;
}

// `reasonAfter` in SQL. A file gives no reason without a restriction.
const REASON_AFTER = `case
  when old_out_of_order = 0 and given_out_of_order > 0 then given_reason
  when old_out_of_order > 0 and given_out_of_order is null then reason
  else coalesce(given_reason, reason) end`;

// `restrictionsAfter` in SQL, for each night of the file.
const PLANNED = `night left join inventory_stock using (${NIGHT_ORDER}),
  lateral (select ${each((one, none) => `coalesce(${one}, ${none}) as old_${one}`)},
                  reason as old_reason) as stored,
  lateral (select ${each((one) => `${mergedSql(one)} as new_${one}`)}) as merged,
  lateral (select case when ${each((one, none) => `new_${one} <> ${none}`, ' or ')}
                  then ${REASON_AFTER} end as new_reason) as reasoned,
  lateral (select (${each((one) => `new_${one}`)}, new_reason)
                  is distinct from (${each((one) => `old_${one}`)}, old_reason) as restricts) as compared`;

/** In ADD a file may say that a night has no restriction, as an export does, but may not lift one. */
export function refuseLifting(run: ImportRun): Promise<void> {
  return run.refuse(
    'conflict',
    `select distinct on (line) line, format('%s has other restrictions, which ADD does not change: '
       || 'import restrictions with the mode SET', ${NIGHT_IN_WORDS}) as cause
     from ${PLANNED} where restricts order by line, date`,
  );
}

async function refuseUnclear(run: ImportRun): Promise<void> {
  await run.refuse(
    'invalid',
    `select distinct on (last_line) last_line as line, format(
       '%s has restrictions that contradict each other in this file, from line %s on: keep one',
       ${NIGHT_IN_WORDS}, line
     ) as cause from night where contradicts order by last_line, date`,
  );
  await run.refuse(
    'invalid',
    `select line, format('hotel %s has no room type %s: check both ids, or give it a total',
                         hotel_id, room_type_id) as cause
     from (select hotel_id, room_type_id, min(line) as line from staged
           group by 1, 2 having count(total) = 0) as room
     left join lateral (
       select true as known from inventory_stock
       where (hotel_id, room_type_id) = (room.hotel_id, room.room_type_id) limit 1
     ) as stock on true where known is null`,
  );
}

async function refuseMisfits(run: ImportRun): Promise<void> {
  await run.refuse(
    'invalid',
    `select distinct on (line) line, format(
       '%s needs a reason for its rooms out of order: add a column reason', ${NIGHT_IN_WORDS}
     ) as cause from changing where lacks_reason order by line, date`,
  );
  const isTooLow = `not ${mayHaveTotalSql('stock', 'given')}`;
  await run.refuse(
    'conflict',
    `select distinct on (line) line, case when ${isTooLow}
       then format('%s has %s used, so its total cannot be %s', ${NIGHT_IN_WORDS}, stock.used, given)
       else format('%s has %s rooms, so %s cannot be out of order', ${NIGHT_IN_WORDS}, old_total, out_of_order)
     end as cause
     from changing, lateral (select old_total, overbooking, old_used) as stock(total, overbooking, used)
     where given is not null and ${isTooLow} or given is null and takes_too_many order by line, date`,
  );
}

async function warn(run: ImportRun): Promise<void> {
  // A total can fall below the rooms that are out of order, and an export of that must import.
  const tooMany = await run.count('changing where takes_too_many');
  if (tooMany > 0)
    run.warnings.push(`Nights with more rooms out of order than their total: ${tooMany}.`);
  const oversold = await run.count(
    'changing where old_used > greatest(coalesce(given, old_total) + overbooking - out_of_order, 0)',
  );
  if (oversold > 0) run.warnings.push(`Nights that this file leaves oversold: ${oversold}.`);
}

/** Derives `changing` from `night`, and refuses what does not fit. */
export async function planRestrictions(run: ImportRun): Promise<void> {
  await refuseUnclear(run);
  await run.derive(
    'changing',
    `select line, ${NIGHT_ORDER}, given, total as old_total, total is null as is_new, used as old_used,
            new_overbooking as overbooking, new_out_of_order as out_of_order,
            new_out_of_order > 0 and new_reason is null as lacks_reason,
            coalesce(given, total) > 0
              and new_out_of_order > greatest(coalesce(given, total), old_out_of_order) as takes_too_many,
            case when restricts then jsonb_strip_nulls(${asJson('given_')}) end as change,
            case when restricts then ${asJson('old_')} end as old_restrictions,
            case when restricts then ${asJson('new_')} end as restrictions
     from ${PLANNED} where restricts or given is not null and given is distinct from total`,
    NIGHT_ORDER,
  );
  await refuseMisfits(run);
  await warn(run);
}

export const PREVIEWED_RESTRICTIONS = {
  oldTotal: 'old_total',
  total: 'coalesce(given, old_total, 0)::int',
  oldRestrictions: 'old_restrictions',
  restrictions: 'restrictions',
};

interface Target extends NightName {
  total: number | null;
  change: RestrictionChange | null;
}

/** The night may have changed since the check, which locked nothing. */
function imported(night: Night, { total, change }: Target): Night {
  const given = change ?? {};
  const allowed = total === null ? withinStock(night, given) : given;
  const after = { ...night, restrictions: restrictionsAfter(night, allowed) };
  if (lacksReason(after)) {
    throw new ConflictError(
      `Room type ${night.roomTypeId} of hotel ${night.hotelId} ` +
        `lost its reason on ${night.date} during the import: add one to the file. No night was changed.`,
    );
  }
  return total === null ? after : withTotal(after, { total });
}

/** Writes a chunk of `changing` if it changes any restriction, and says whether it did. */
export async function writeRestrictions(
  run: ImportRun,
  chunk: string,
  changes: StockChanges,
): Promise<boolean> {
  const { transaction, caller } = run;
  if ((await run.count(`${chunk} where change is not null`)) === 0) return false;
  const targets = await transaction.query<Target>(
    `select hotel_id as "hotelId", room_type_id as "roomTypeId", date, given::int as total, change
     from ${chunk}`,
  );
  const nights = await changeLimits(transaction, changes, targets, imported);
  const totals = nights.filter(({ before, after, isNew }) => isNew || before.total !== after.total);
  await auditAll(transaction, caller, [
    ...auditOfTotals(
      'stockImport',
      totals.flatMap(({ before, isNew }) => (isNew ? [] : before)),
      totals.map(({ after }) => after),
    ),
    ...auditOfRestrictions('stockImport', nights),
  ]);
  return true;
}
