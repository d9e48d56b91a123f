import { audit, type Importer, type ImportRun, type Row } from '../../../server/index.ts';
import type { StopResume } from '../service.ts';
import {
  checkRepeats,
  keepCarriers,
  listLines,
  refuseOtherCarriers,
  warnOf,
} from './card-checks.ts';
import { type CardColumn, layoutOf } from './card-columns.ts';
import { CardRows, STAGED_COLUMNS } from './card-rows.ts';
import { StateWords } from './card-states.ts';
import { createCards, lockCards, TAKES_STATE, updateStates, updateTerms } from './card-writes.ts';
import type { CarrierNames } from './carrier-names.ts';
import { checkRounding, unifySpellings } from './iccid-checks.ts';
import { resolvePools, resolveReferences, resolveTenants } from './id-checks.ts';
import {
  checkReferences,
  countStops,
  differsIn,
  findPools,
  NAMES,
  refuseRenamesWhileSwitching,
  TERMS,
  WITH_TERMS,
} from './term-checks.ts';

interface Options {
  trustZeros: boolean;
  allowSimilarIds: boolean;
  carrier?: string | undefined;
  importId?: string | undefined;
}

const KNOWN = 'staged join stop_resume_card as card using (iccid)';
const HAS_NEW_STATE = `(card.state <> staged.state
  or (staged.state = 'UNKNOWN' and coalesce(card.carrier_state, '') <> staged.carrier_state))`;

/**
 * Registers the cards of a file, and gives known ones its names and terms. Its states go only to
 * those of which nothing better is known.
 */
export class CardImport implements Importer<CardColumn> {
  readonly layout: Importer<CardColumn>['layout'];
  readonly stagedColumns: string = STAGED_COLUMNS;
  readonly #service: StopResume;
  readonly #carriers: CarrierNames;
  readonly #options: Options;
  readonly #rows: CardRows;

  constructor(service: StopResume, carriers: CarrierNames, options: Options) {
    this.#service = service;
    this.#carriers = carriers;
    this.#options = options;
    const carrierId = carriers.existingIdOf(options.carrier);
    this.layout = layoutOf(carrierId !== undefined);
    this.#rows = new CardRows(carriers, new StateWords(service.gateway), carrierId);
  }

  read(row: Row<CardColumn>): object {
    return this.#rows.read(row);
  }

  async check(run: ImportRun): Promise<Record<string, number>> {
    const { given } = this.#rows;
    await unifySpellings(run, this.#rows);
    if (!run.dryRun) await keepCarriers(run, this.#service.gateway);
    const { allowSimilarIds } = this.#options;
    if (given.has('tenant_id')) await resolveTenants(run, allowSimilarIds);
    if (given.has('pool')) await resolvePools(run);
    if (given.has('carrier_reference')) await resolveReferences(run, allowSimilarIds);
    await checkRepeats(run);
    const rows = await run.count('staged');
    const later = 'staged.iccid = repeated.iccid and line > first_line';
    const cards = rows - (await run.count(`staged, repeated where ${later}`));
    if (!this.#options.trustZeros) await checkRounding(run, this.#rows, { rows, cards });
    await run.transaction.query(`delete from staged using repeated where ${later}`);
    if (given.has('pool')) await findPools(run);
    if (given.has('carrier_reference')) await checkReferences(run);
    await this.#plan(run);
    await refuseOtherCarriers(run, 'staged', this.#carriers);
    if (given.size > 0) await refuseRenamesWhileSwitching(run, 'changed_cards');
    await this.#warn(run);
    const created = await run.count('new_cards');
    const updated = await run.count('changed_cards');
    const counts = {
      created,
      updated,
      unchanged: cards - created - updated,
      repeated: rows - cards,
    };
    return { ...counts, ...(await this.#countEffects(run)) };
  }

  async write(run: ImportRun): Promise<void> {
    const done = { created: 0, updated: 0 };
    await run.transaction.query('create temporary table overtaken (line int)');
    await run.inChunks('new_cards', async (chunk, size) => {
      done.created += await this.#create(run, chunk, size);
    });
    // Last, as switches of these cards wait from here until the commit.
    await run.inChunks('changed_cards', async (chunk) => {
      done.updated += await this.#update(run, chunk);
    });
    const warning = 'the card was registered or changed during the import, and was left as it is.';
    await warnOf(run, '(select distinct line from overtaken) as lines', warning);
    if (done.created + done.updated === 0) return;
    const { given } = this.#rows;
    await audit(run.transaction, run.caller, {
      action: 'cardImport',
      target: this.#options.importId ?? 'cards',
      before: null,
      after: { ...done, ...(given.size > 0 && { columns: [...given] }) },
    });
  }

  /** New cards are in the order of their index, and the others in that in which bulks lock them. */
  async #plan(run: ImportRun): Promise<void> {
    await run.derive(
      'new_cards',
      `select * from staged
       where not exists (select from stop_resume_card as card where card.iccid = staged.iccid)`,
      'iccid',
    );
    const newStates = `select line, card.id, staged.carrier_id, staged.state, staged.carrier_state
      from ${KNOWN} where ${HAS_NEW_STATE} and ${TAKES_STATE}`;
    const newTerms = `select line, card.id, staged.carrier_id, terms from ${KNOWN} ${WITH_TERMS}
      where ${this.#rows.given.size > 0} and terms is not null and card.retired_at is null
        and ${differsIn(TERMS)}`;
    await run.derive(
      'changed_cards',
      `select * from (${newStates}) as states full join (${newTerms}) as listed using (line, id, carrier_id)`,
      'id',
    );
  }

  /** What a person would want to know before confirming. Only a file that can cause it has the count. */
  async #countEffects(run: ImportRun): Promise<{ moved?: number; stopping?: number }> {
    const { given } = this.#rows;
    const moves = `changed_cards join stop_resume_card as card using (id) ${WITH_TERMS}
      where card.tenant_id is not null and ${differsIn(['tenant_id'])}`;
    const moved = given.has('tenant_id') && { moved: await run.count(moves) };
    if (!given.has('allowance_bytes') && !given.has('pool')) return { ...moved };
    const stopping = await countStops(run);
    if (stopping > 0) {
      run.warnings.push(`The new allowances and pools stop cards at once: ${stopping} in all.`);
    }
    return { ...moved, stopping };
  }

  async #warn(run: ImportRun): Promise<void> {
    await warnOf(
      run,
      `${KNOWN} where card.state <> staged.state and card.retired_at is null and not (${TAKES_STATE})`,
      'the card keeps another state than the file gives, as it has been switched, checked or ' +
        'corrected, or a switch is under way.',
    );
    await warnOf(
      run,
      `${KNOWN} where card.retired_at is not null`,
      'the card is retired, and stays as it is. cardUpdate puts it back.',
    );
    if (this.#rows.given.size > 0) {
      const isReplaced = NAMES.map((name) => `card.${name} <> wanted.${name}`).join(' or ');
      await warnOf(
        run,
        `changed_cards join stop_resume_card as card using (id) ${WITH_TERMS} where ${isReplaced}`,
        "the file replaces the card's number or reference, under which its switches may be sent.",
      );
    }
    if (this.#rows.cancelledLines.length === 0) return;
    await listLines(run, 'cancelled_lines', this.#rows.cancelledLines);
    await warnOf(
      run,
      `staged join cancelled_lines using (line) left join stop_resume_card as card using (iccid)
       where card.retired_at is null`,
      'the carrier has cancelled the card. An import retires none: use cardRetire.',
    );
  }

  async #create(run: ImportRun, chunk: string, size: number): Promise<number> {
    const iccids = await createCards(run, this.#service.cardChanges, chunk, size);
    if (iccids.length < size) {
      await refuseOtherCarriers(run, chunk, this.#carriers);
      await run.transaction.query(
        `insert into overtaken select line from ${chunk} where iccid <> all($1::text[])`,
        [iccids],
      );
    }
    return iccids.length;
  }

  async #update(run: ImportRun, chunk: string): Promise<number> {
    const topic = this.#service.cardChanges;
    await lockCards(run, chunk);
    const hasTerms = this.#rows.given.size > 0;
    if (hasTerms) await refuseRenamesWhileSwitching(run, chunk);
    const withTerms = hasTerms ? await updateTerms(run, topic, chunk) : [];
    return new Set([...withTerms, ...(await updateStates(run, topic, chunk))]).size;
  }
}
