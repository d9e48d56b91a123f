import {
  type Caller,
  cellError,
  choiceOf,
  type DateOrder,
  FileError,
  type Importer,
  type ImportRun,
  type Row,
  readDate,
  readId,
  readWholeNumber,
} from '../../../server/index.ts';
import type { OpKind } from '../book.ts';
import {
  NIGHT_COLUMNS,
  QTY_NAMES,
  ROOM_COLUMNS,
  roomReader,
  STAGED_ROOM,
} from '../files/columns.ts';
import { previewRows } from '../files/preview.ts';
import { listRooms } from '../files/rooms.ts';
import { ONE_HOTEL, reachOf } from '../hotel-scope.ts';
import { stockOp } from '../inputs.ts';
import { followingScope, IS_OPERATION, saveReaches } from '../op-ids-sql.ts';
import { findHotels, recount, refuseAfterCompletion } from './load.ts';

const COLUMNS = {
  op_id: ['operation_id', '操作ID', '操作编号', '幂等键'],
  kind: ['op_type', 'type', 'action', '类型', '操作类型'],
  ...ROOM_COLUMNS,
  date: NIGHT_COLUMNS.date,
  qty: QTY_NAMES,
  changed: ['变更数量', '变动数量', '实际变更'],
  remain: ['remaining', '剩余', '剩余数量', '剩余库存'],
  outcome: ['result', '结果'],
};
type Column = keyof typeof COLUMNS;

const FACTS = 'kind, outcome, hotel_id, room_type_id, date, qty, changed, remain';

const readKind = choiceOf<OpKind>({ DEDUCT: ['扣减', '占用'], RELEASE: ['释放', '回补'] });
const readOutcome = choiceOf({
  APPLIED: ['success', 'ok', '成功'],
  REFUSED: ['insufficient', '库存不足', '拒绝'],
  SKIPPED: ['跳过'],
});

/** A result that Ballast could not have given would be replayed as a lie. */
function readResult(row: Row<Column>): object {
  const { line, cells } = row;
  const kind = readKind(row, 'kind');
  const qty = readWholeNumber(row, 'qty', 1);
  const changed = readWholeNumber(row, 'changed', 0, qty);
  if (kind === 'DEDUCT' && changed === 0 && cells.outcome === '') {
    throw new FileError(
      'this deduct took no rooms, which can mean two things: give its outcome, as REFUSED or SKIPPED.',
      line,
    );
  }
  const outcome = cells.outcome === '' ? 'APPLIED' : readOutcome(row, 'outcome');
  if (kind === 'RELEASE' && outcome === 'REFUSED') {
    throw cellError(line, 'outcome', cells.outcome, 'is not possible for a release');
  }
  const expected = outcome !== 'APPLIED' ? 0 : kind === 'DEDUCT' ? qty : changed;
  if (changed !== expected) {
    throw cellError(
      line,
      'changed',
      cells.changed,
      `must be ${expected} for this ${outcome} ${kind}`,
    );
  }
  return { kind, outcome, qty, changed, remain: readWholeNumber(row, 'remain', 0) };
}

/**
 * SQL: the entry `known` is the use of this row's id in its own hotel. IS TRUE keeps the planner
 * from the hotel's index, where a hotel that is being loaded has far more rows than it expects.
 */
function isOwnUse(row: string): string {
  return `known.op_id = ${row}.op_id and (known.hotel_id = ${row}.hotel_id) is true
    and op_scope in ('', ${followingScope(`${row}.hotel_id`)})`;
}

/** By the ledger's rule: a use in the row's own hotel decides, and else one that both callers share. */
function refuseTakenIds(run: ImportRun): Promise<void> {
  const of = (table: string): string => FACTS.replaceAll(/\w+/g, `${table}.$&`);
  const { tenantIds } = run.caller;
  return run.refuse(
    'conflict',
    `select line, 'op_id is in the ledger already, for another operation or result' as cause from (
       select line from staged join inventory_entry as known on ${isOwnUse('staged')}
       where (${of('known')}) <> (${of('staged')})
       union select line from changing
       join inventory_entry as known on known.op_id = changing.op_id and ${IS_OPERATION}
       left join inventory_reach as reach on reach.id = known.reach_id
       where known.hotel_id <> changing.hotel_id
         and (known.hotel_id = any($1::text[])) is not false
         and (known.reach_id is null or jsonb_exists(reach.hotel_ids, changing.hotel_id))
     ) as taken`,
    [tenantIds],
  );
}

async function check(run: ImportRun, allowSimilarIds: boolean): Promise<Record<string, number>> {
  await listRooms(run, { allowSimilarIds });
  await findHotels(run);
  await run.derive(
    'changing',
    `select op_id, ${FACTS}, min(line) as line from staged
     where not exists (select from inventory_entry as known where ${isOwnUse('staged')})
     group by op_id, ${FACTS}`,
    'line',
  );
  await run.refuse(
    'invalid',
    `select max(line) as line,
       format('op_id is also on line %s, with another operation or result', min(line)) as cause
     from changing group by op_id having count(*) > 1`,
  );
  await refuseTakenIds(run);
  await refuseAfterCompletion(run);
  return { added: await run.count('changing') };
}

async function write(run: ImportRun): Promise<void> {
  const { transaction } = run;
  const reach = reachOf(run.caller);
  const insert = async (rows: string, scope: string, onConflict = ''): Promise<number> => {
    const added = await transaction.query(
      `insert into inventory_entry (op_id, ${FACTS}, op_scope, loaded, reach_id)
       select op_id, ${FACTS}, ${scope}, true, $1::text from ${rows} ${onConflict} returning 1`,
      [reach.id ?? null],
    );
    return added.length;
  };
  const following = followingScope('hotel_id');
  let hasMetOthers = false;
  await run.inChunks('changing', async (chunk, size) => {
    // Nothing else writes to a hotel that is being loaded, and a caller of one hotel has no rival in
    // another. So it leaves the first uses free, and keeps no other hotel waiting for its commit.
    if (reach === ONE_HOTEL) return insert(chunk, following);
    const lockFirstUse = 'on conflict (op_id, op_scope) do update set loaded = true where false';
    if ((await insert(chunk, `''`, lockFirstUse)) === size) return undefined;
    hasMetOthers = true;
    const isLeft = `not exists (select from inventory_entry as known where ${isOwnUse('chunk')})`;
    return insert(`${chunk} where ${isLeft}`, following);
  });
  // A caller may have used one of those ids since the check.
  if (hasMetOthers) await refuseTakenIds(run);
  const loaded = `select count(*) from inventory_entry where loaded and hold_id is null`;
  await recount(run, 'cutoverOperations', 'operations', loaded);
  // Last, as this caller's other writes wait for a reach that is new.
  await saveReaches(transaction, [reach]);
}

export function operationsImporter(
  caller: Caller,
  { dateOrder, allowSimilarIds }: { dateOrder?: DateOrder; allowSimilarIds: boolean },
): Importer<Column> {
  const readRoom = roomReader(caller);
  return {
    layout: {
      columns: COLUMNS,
      needs: [['op_id', 'kind', 'hotel_id', 'room_type_id', 'date', 'qty', 'changed', 'remain']],
    },
    stagedColumns: `op_id text collate "C", ${STAGED_ROOM}, date date, kind text, outcome text,
      qty int, changed int, remain int`,
    read: (row) => ({
      ...readRoom(row),
      op_id: readId(row, 'op_id', stockOp.shape.opId),
      date: readDate(row, 'date', dateOrder),
      ...readResult(row),
    }),
    check: (run) => check(run, allowSimilarIds),
    preview: (run) => previewRows(run, 'op_id as "opId", kind, outcome, date, qty', 'date'),
    write,
  };
}
