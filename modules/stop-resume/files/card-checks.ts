import { type ImportRun, NotFoundError } from '../../../server/index.ts';
import type { Gateway } from '../../gateway/index.ts';
import type { CarrierNames } from './carrier-names.ts';

const MAX_NAMED_LINES = 10;

/** Adds a warning if `from`, the rest of a statement, finds rows, and names their first lines. */
export async function warnOf(run: ImportRun, from: string, warning: string): Promise<void> {
  const rows = await run.transaction.query<{ line: number; count: number }>(
    `select line, (count(*) over ())::int as count from ${from} order by line limit ${MAX_NAMED_LINES}`,
  );
  const count = rows[0]?.count;
  if (!count) return;
  const lines = rows.map(({ line }) => line).join(', ');
  const more = count > rows.length ? ` and ${count - rows.length} more` : '';
  run.warnings.push(`${count === 1 ? 'Line' : 'Lines'} ${lines}${more}: ${warning}`);
}

/** Makes a temporary table of these lines. */
export async function listLines(run: ImportRun, table: string, lines: number[]): Promise<void> {
  await run.transaction.query(`create temporary table ${table} (line int)`);
  await run.transaction.query(`insert into ${table} select unnest($1::int[])`, [lines]);
  await run.transaction.query(`analyze ${table}`);
}

/** Makes the table `repeated`, and refuses the repeats that differ from their card's first row. */
export async function checkRepeats(run: ImportRun): Promise<void> {
  await run.derive(
    'repeated',
    'select iccid, min(line) as first_line from staged group by iccid having count(*) > 1',
    'first_line',
  );
  await run.refuse(
    'invalid',
    `select later.line, format('the card %s is also on line %s, with another %s: keep one of them',
       later.iccid, first.line,
       case when later.carrier_id <> first.carrier_id then 'carrier'
         when later.state is distinct from first.state then 'state' else 'value' end) as cause
     from repeated join staged as first on first.line = first_line
     join staged as later on later.iccid = repeated.iccid
     where (later.carrier_id, later.state, later.terms)
       is distinct from (first.carrier_id, first.state, first.terms)`,
  );
}

/** Keeps the file's carriers from being deleted until the import ends. */
export async function keepCarriers(run: ImportRun, gateway: Gateway): Promise<void> {
  const { transaction } = run;
  const used = await transaction.query<{ id: string }>(
    'select distinct carrier_id as id from staged',
  );
  for (const { id } of used) {
    try {
      await gateway.keepCarrier(transaction, id);
    } catch (error) {
      if (!(error instanceof NotFoundError)) throw error;
      await run.refuse(
        'conflict',
        `select line, 'its carrier has just been deleted' as cause from staged where carrier_id = $1`,
        [id],
      );
    }
  }
}

/** `rows` is SQL for a FROM, with the staged columns. */
export function refuseOtherCarriers(
  run: ImportRun,
  rows: string,
  carriers: CarrierNames,
): Promise<void> {
  return run.refuse(
    'conflict',
    `select line, format('the card %s is registered under the carrier %s: correct the row, or move '
       'the card with cardUpdate', iccid,
       coalesce($1::text::jsonb ->> card.carrier_id::text, card.carrier_id::text)) as cause
     from (select line, iccid, carrier_id from ${rows}) as listed
     join stop_resume_card as card using (iccid) where card.carrier_id <> listed.carrier_id`,
    [JSON.stringify(carriers.codes())],
  );
}
