// The checks of a file's ICCIDs: which are one card, and which are no card at all.
import type { ImportRun } from '../../../server/index.ts';
import { lockSpellings } from '../cards.ts';
import { hasTooManyZeros, type Tally, verdictOn } from '../common/rounding.ts';
import { listLines, warnOf } from './card-checks.ts';
import type { CardRows } from './card-rows.ts';

/** As `unpadded`. */
const BARE = `case when staged.iccid like '%F' and staged.iccid ~ '^.{17,}[0-9]FF?$'
  then rtrim(staged.iccid, 'F') else staged.iccid end`;
const IS_NEW = 'not exists (select from stop_resume_card as own where own.iccid = staged.iccid)';
const ZEROS = `iccid ~ '^[0-9]{15}0+$'`;

/** Gives each row the spelling that its card is stored in, or else has on its first line. */
export async function unifySpellings(run: ImportRun, { hasPadding }: CardRows): Promise<void> {
  const { transaction } = run;
  if (!run.dryRun) {
    const [before] = await transaction.query<{ lock_timeout: string }>('show lock_timeout');
    // It may have to wait for another import.
    await transaction.query(`set local lock_timeout = '10min'`);
    await lockSpellings(transaction, hasPadding);
    await transaction.query(`select set_config('lock_timeout', $1, true)`, [before?.lock_timeout]);
  }
  const somePadded = `(select from stop_resume_card where reverse(iccid) >= 'F' and reverse(iccid) < 'G'
    order by reverse(iccid) limit 1) as padded`;
  if (!hasPadding && (await run.count(somePadded)) === 0) return;
  await transaction.query(
    `update staged set iccid = stored.iccid from (
       select line, min(card.iccid) as iccid
       from (select line, ${BARE} as bare from staged where ${IS_NEW}) as listed
       cross join unnest(array['', 'F', 'FF']) as padding
       join stop_resume_card as card on card.iccid = bare || padding
       where bare ~ '[0-9]$' group by line) as stored
     where staged.line = stored.line`,
  );
  if (!hasPadding) return;
  await transaction.query(
    `update staged set iccid = earliest.iccid from (
       select line, first_value(iccid) over (partition by ${BARE} order by line) as iccid
       from staged where ${IS_NEW}) as earliest
     where staged.line = earliest.line and staged.iccid <> earliest.iccid`,
  );
}

async function tallyOf(run: ImportRun, from: string): Promise<Tally> {
  const [tally] = await run.transaction.query<Tally>(
    `select count(*)::int as rows, count(distinct iccid)::int as cards from ${from}`,
  );
  return tally as Tally;
}

/** A registered card is taken to be true, unless it is repeated: its neighbours are rounded to it. */
export async function checkRounding(run: ImportRun, rows: CardRows, all: Tally): Promise<void> {
  if (rows.roundedLines.length === 0) return;
  await listLines(run, 'rounded_lines', rows.roundedLines);
  await run.derive(
    'suspects',
    `select line, iccid from staged join rounded_lines using (line)
     where ${IS_NEW} or iccid in (select iccid from repeated)`,
    'line',
  );
  const suspects = await tallyOf(run, 'suspects');
  const zeros = await run.count(`suspects where ${ZEROS}`);
  const verdict = verdictOn({ all, suspects, expectedRows: rows.expectedRounded });
  if (verdict === 'ROUNDED' && zeros < suspects.rows) {
    return run.refuse(
      'invalid',
      `select line, format('iccid "%s" went through a floating-point number, which has rounded its '
         'last digits, as too many here show: keep ICCIDs as text, and take them from their source '
         'again. If they are right, give --trust-zeros (trustZeros)', iccid) as cause from suspects`,
    );
  }
  if (verdict === 'ROUNDED' || hasTooManyZeros(zeros, all.rows)) {
    return run.refuse(
      'invalid',
      `select line, format('iccid "%s" has only zeros after 15 digits, as have too many here, so a '
         'spreadsheet has rounded it to a floating-point number: format the column as text, and take '
         'the ICCIDs from their source again. If they are right, give --trust-zeros (trustZeros)',
         iccid) as cause from suspects where ${ZEROS}`,
    );
  }
  await warnOf(
    run,
    `suspects where ${ZEROS}`,
    'the ICCID has only zeros after 15 digits. Check that no spreadsheet has rounded it.',
  );
  if (verdict === 'TRUE') return;
  await warnOf(
    run,
    `suspects where not ${ZEROS}`,
    'the ICCID looks like a floating-point number. Check that no program has rounded it.',
  );
}
