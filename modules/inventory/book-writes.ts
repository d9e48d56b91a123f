// What a batch has decided. Nothing is read back, and a conflict is an SQL error, so that these
// statements can leave together with the commit.
import { type Transaction, together } from '../../server/index.ts';
import { isUniqueViolation, WriteConflictError } from '../../server/public/database.ts';
import { arrayRows } from './array-rows.ts';
import type { Book } from './book.ts';
import { compare, roundColumns } from './book-sql.ts';
import { usedAtChangeSql } from './night-sql.ts';
import { followingScope } from './op-ids-sql.ts';

const NOT_NULL_VIOLATION = '23502';

const INSERT_ROUNDS = `
  insert into inventory_hold_round as stored (${roundColumns((_, column) => column)})
  select * from json_to_recordset($1::text::json)
    as changed(${roundColumns((property, _, type) => `"${property}" ${type}`)})`;

// A version that another has raised gives null, which the column refuses.
const SAVE_ROUNDS = `${INSERT_ROUNDS}
  on conflict (hotel_id, key, round) do update
    set version = case when stored.version = excluded.version - 1 then excluded.version end,
        state = excluded.state, confirmed = excluded.confirmed,
        moved = excluded.moved, pending_from = excluded.pending_from,
        release_answer = excluded.release_answer, expires_at = excluded.expires_at,
        extended_at = excluded.extended_at, confirmed_at = excluded.confirmed_at,
        inherited_confirmation = excluded.inherited_confirmation`;

const COUNTS = arrayRows({ address: 'tid', used: 'int', held: 'int' });
const ENTRIES = arrayRows(
  {
    opId: 'text',
    kind: 'text',
    outcome: 'text',
    hotelId: 'text',
    roomTypeId: 'text',
    date: 'date',
    qty: 'int',
    changed: 'int',
    remain: 'int',
    cause: 'text',
    caller: 'text',
    holdId: 'uuid',
    reachId: 'text',
    follows: 'boolean',
  },
  COUNTS.next,
);

// A row stays at its address for as long as it is locked.
const SAVE_NIGHTS_AND_ENTRIES = `
  with nights as (
    update inventory_stock as stored
    set used = night.used, held = night.held, used_at_change = ${usedAtChangeSql('stored', 'night.used')}
    from ${COUNTS.sql} as night where stored.ctid = night.address
  )
  insert into inventory_entry (op_id, kind, outcome, hotel_id, room_type_id, date, qty, changed, remain,
    cause, caller, hold_id, reach_id, op_scope)
  select "opId", kind, outcome, "hotelId", "roomTypeId", date, qty, changed, remain,
    cause, caller, "holdId", "reachId",
    case when "holdId" is not null then "hotelId" when follows then ${followingScope('"hotelId"')} else '' end
  from ${ENTRIES.sql} as entry`;

function explainRounds(error: unknown): unknown {
  const { code, column } = error as { code?: string; column?: string };
  const isStale = isUniqueViolation(error) || (code === NOT_NULL_VIOLATION && column === 'version');
  return isStale ? new WriteConflictError('a hold changed after it was read') : error;
}

function explainEntries(error: unknown): unknown {
  return isUniqueViolation(error)
    ? new WriteConflictError('an opId was used after it was read')
    : error;
}

async function saveRounds(transaction: Transaction, book: Book): Promise<void> {
  const rounds = [...book.changedRounds].map((round) => ({ ...round, version: round.version + 1 }));
  if (rounds.length === 0) return;
  // In one order, as crossed confirms of the same holds lock no night first.
  rounds.sort(
    (a, b) => compare(a.hotelId, b.hotelId) || compare(a.key, b.key) || a.round - b.round,
  );
  // ON CONFLICT looks for each row first, and logs it twice.
  const sql = rounds.every(({ version }) => version === 1) ? INSERT_ROUNDS : SAVE_ROUNDS;
  await transaction.write(sql, [JSON.stringify(rounds)], explainRounds);
}

async function saveNightsAndEntries(transaction: Transaction, book: Book): Promise<void> {
  if (book.newEntries.length === 0) return;
  const counts = [...book.changedNights].map((night) => ({
    address: book.addressOf(night),
    used: night.used,
    held: night.held,
  }));
  await transaction.write(
    SAVE_NIGHTS_AND_ENTRIES,
    [...COUNTS.parameters(counts), ...ENTRIES.parameters(book.newEntries)],
    explainEntries,
  );
}

/**
 * It, or else the commit, throws `WriteConflictError` if another transaction has changed a round, or
 * used an opId, since the read.
 */
export function saveBook(transaction: Transaction, book: Book): Promise<void> {
  return together(saveRounds(transaction, book), saveNightsAndEntries(transaction, book));
}
