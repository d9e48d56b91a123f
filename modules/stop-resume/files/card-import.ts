import {
  audit,
  type Importer,
  type ImportRun,
  type Row,
  timeOrderedId,
} from '../../../server/index.ts';
import { type CardFacts, publishCardChanges } from '../card-changes.ts';
import type { StopResume } from '../service.ts';
import { type CardState, LIVE_STATES } from '../states.ts';
import {
  checkRepeats,
  checkZeros,
  keepCarriers,
  refuseOtherCarriers,
  warnOf,
} from './card-checks.ts';
import { type CardColumn, LAYOUT, readCard, STAGED_COLUMNS } from './card-rows.ts';
import type { CarrierNames } from './carrier-names.ts';

const FACTS = `card.id, card.iccid, card.carrier_id as "carrierId", card.tenant_id as "tenantId", card.state,
  card.used_bytes as "usedBytes", card.real_name_verified as "realNameVerified"`;

// A file has no time, so any word on the state since the card was registered outranks it.
const TAKES_STATE = `card.retired_at is null
  and card.last_switch_at is null and card.status_checked_at is null and card.state_at is null
  and not exists (select from stop_resume_request as request
    where request.card_id = card.id and request.state in ('${LIVE_STATES.join("', '")}'))`;

type Counts = Record<'created' | 'updated' | 'unchanged' | 'repeated', number>;

/** Registers the cards of a file, and gives its states to those of which nothing better is known. */
export class CardImport implements Importer<CardColumn> {
  readonly layout: Importer<CardColumn>['layout'] = LAYOUT;
  readonly stagedColumns: string = STAGED_COLUMNS;
  readonly #service: StopResume;
  readonly #carriers: CarrierNames;
  readonly #options: { trustZeros: boolean; importId?: string | undefined };

  constructor(
    service: StopResume,
    carriers: CarrierNames,
    options: { trustZeros: boolean; importId?: string | undefined },
  ) {
    this.#service = service;
    this.#carriers = carriers;
    this.#options = options;
  }

  read(row: Row<CardColumn>): object {
    return readCard(row, this.#carriers);
  }

  async check(run: ImportRun): Promise<Counts> {
    if (!run.dryRun) await keepCarriers(run, this.#service.gateway);
    await checkRepeats(run);
    if (!this.#options.trustZeros) await checkZeros(run);
    const rows = await run.count('staged');
    await run.transaction.query(
      'delete from staged using repeated where staged.iccid = repeated.iccid and line > first_line',
    );
    await this.#plan(run);
    await refuseOtherCarriers(run, 'staged', this.#carriers);
    await this.#warn(run);
    const cards = await run.count('staged');
    const created = await run.count('new_cards');
    const updated = await run.count('new_states');
    return { created, updated, unchanged: cards - created - updated, repeated: rows - cards };
  }

  async write(run: ImportRun): Promise<void> {
    const done = { created: 0, updated: 0 };
    await run.transaction.query('create temporary table overtaken (line int)');
    await run.inChunks('new_cards', async (chunk, size) => {
      done.created += await this.#create(run, chunk, size);
    });
    // Last, as switches of these cards wait from here until the commit.
    await run.inChunks('new_states', async (chunk) => {
      done.updated += await this.#update(run, chunk);
    });
    const warning = 'the card was registered or changed during the import, and was left as it is.';
    await warnOf(run, 'overtaken', warning);
    if (done.created + done.updated === 0) return;
    const target = this.#options.importId ?? 'cards';
    await audit(run.transaction, run.caller, {
      action: 'cardImport',
      target,
      before: null,
      after: done,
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
    await run.derive(
      'new_states',
      `select line, card.id, staged.carrier_id, staged.state
       from staged join stop_resume_card as card using (iccid)
       where card.state <> staged.state and ${TAKES_STATE}`,
      'id',
    );
  }

  async #warn(run: ImportRun): Promise<void> {
    const known = 'staged join stop_resume_card as card using (iccid)';
    await warnOf(
      run,
      `${known} where card.state <> staged.state and card.retired_at is null and not (${TAKES_STATE})`,
      'the card keeps another state than the file gives, as it has been switched, checked or ' +
        'corrected, or a switch is under way.',
    );
    await warnOf(
      run,
      `${known} where card.retired_at is not null`,
      'the card is retired, and stays as it is. cardUpdate puts it back.',
    );
  }

  async #create(run: ImportRun, chunk: string, size: number): Promise<number> {
    const cards = await run.transaction.query<CardFacts>(
      `insert into stop_resume_card as card (id, iccid, carrier_id, state)
       select ($1::uuid[])[position % ${size} + 1], iccid, carrier_id, coalesce(state, 'UNKNOWN')
       from ${chunk} on conflict (iccid) do nothing returning ${FACTS}`,
      [Array.from({ length: size }, timeOrderedId)],
    );
    if (cards.length < size) {
      await refuseOtherCarriers(run, chunk, this.#carriers);
      await run.transaction.query(
        `insert into overtaken select line from ${chunk} where iccid <> all($1::text[])`,
        [cards.map(({ iccid }) => iccid)],
      );
    }
    const changes = cards.map((card) => ({ ...card, changed: ['REGISTRATION' as const] }));
    await publishCardChanges(this.#service.cardChanges, run.transaction, changes);
    return cards.length;
  }

  async #update(run: ImportRun, chunk: string): Promise<number> {
    // A statement of its own, so that the next sees the requests of whoever it waited for.
    await run.count(`(select from stop_resume_card where id = any(array(select id from ${chunk}))
      order by id for no key update) as locked`);
    const cards = await run.transaction.query<CardFacts & { stateBefore: CardState }>(
      `with changed as (
         update stop_resume_card as card set state = chunk.state, version = version + 1 from ${chunk}
         where card.id = chunk.id and card.carrier_id = chunk.carrier_id and ${TAKES_STATE}
         returning ${FACTS}
       ), noted as (
         insert into overtaken select line from ${chunk} where id not in (select id from changed)
       )
       select changed.*, (select state from stop_resume_card where id = changed.id) as "stateBefore"
       from changed`,
    );
    const cause = { kind: 'IMPORT', actor: run.caller.actor } as const;
    const changes = cards.map(({ stateBefore, ...card }) => ({
      ...card,
      changed: ['STATE' as const],
      cause,
      before: { state: stateBefore },
    }));
    await publishCardChanges(this.#service.cardChanges, run.transaction, changes);
    return cards.length;
  }
}
