import { ConflictError, Deferral, type Transaction } from '../../../server/index.ts';
import { databaseNow } from '../../../server/public/database.ts';
import { CarrierCallError, type Failure } from '../../gateway/index.ts';
import { callForCard } from '../card-calls.ts';
import { statusReply } from '../card-values.ts';
import { obstacleOf } from '../carriers.ts';
import { type Card, SwitchRequest } from '../entities.ts';
import type { Cause } from '../history/cause.ts';
import type { Context } from '../settings.ts';
import type { CardState } from '../states.ts';
import { Held, holdOn, rethrowHeld } from './holds.ts';
import type { PermitWaitBudget } from './permit-wait-budget.ts';
import type { Requests } from './requests.ts';

export const BUSY_CARD_SECONDS = 1;

export const NO_STATE: Failure = {
  category: 'UPSTREAM_FAULT',
  message: "The carrier's answer names no state.",
  carrierCode: null,
  durationMs: 0,
  mayHaveArrived: true,
};

export interface Status {
  askedAt: Date;
  /** The card's version when it was asked for. */
  version: number;
  /** UNKNOWN: the card rests in a state that is neither active nor stopped. */
  state?: CardState;
  carrierState?: string | null;
  failure?: Failure;
}

/** For a message: a state that is neither active nor stopped goes by the carrier's word. */
export function stateInWords({
  state,
  carrierState,
}: Pick<Status, 'state' | 'carrierState'>): string {
  return state === 'UNKNOWN' ? `"${carrierState}" at its carrier` : String(state);
}

function findingOf(data: unknown): Pick<Status, 'state' | 'carrierState' | 'failure'> {
  const found = statusReply.safeParse(data).data;
  if (!found) return { failure: NO_STATE };
  if (found.state !== 'UNKNOWN' || (data as { atRest?: unknown }).atRest === true) return found;
  // It may mean that the switch is still under way, so it cannot show that it did not land.
  const { carrierState } = found;
  const message = `The carrier calls the card "${carrierState}", which is neither active nor stopped.`;
  return { carrierState, failure: { ...NO_STATE, category: 'BUSINESS', message } };
}

/** Asks a carrier for the state of a card that a switch has left in doubt. */
export class StatusQueries {
  readonly #context: Context;
  readonly #requests: Requests;
  readonly #waitBudget: PermitWaitBudget;

  constructor(context: Context, requests: Requests, waitBudget: PermitWaitBudget) {
    this.#context = context;
    this.#requests = requests;
    this.#waitBudget = waitBudget;
  }

  /** Throws `Held` under a circuit or a quota, also if it is this question that met it. */
  async ask(card: Card, pace: { alwaysEnforced: boolean }): Promise<Status> {
    this.#assertNotHeld(card);
    const status = await this.#ask(card, pace).catch(rethrowHeld);
    if (status.failure) this.#assertNotHeld(card);
    return status;
  }

  #assertNotHeld({ carrierId }: Card): void {
    const { gateway } = this.#context.deps;
    // The circuit of a carrier that is off is never probed, so its doubts would wait for ever.
    if (obstacleOf(gateway.carriers().get(carrierId))) return;
    const hold = holdOn(gateway, carrierId, 'QUERY_STATUS');
    if (hold) throw new Held(hold);
  }

  async #ask(card: Card, pace: { alwaysEnforced: boolean }): Promise<Status> {
    const { carrierId, version } = card;
    const { database, clock } = this.#context;
    await clock.catchUp();
    const asked = { askedAt: await databaseNow(database.fork()), version };
    try {
      const { data } = await this.#waitBudget.run(carrierId, (maxWaitMs) =>
        callForCard(this.#context, card, {
          operation: 'QUERY_STATUS',
          maxWaitMs,
          canWait: true,
          ...pace,
        }),
      );
      return { ...asked, ...findingOf(data) };
    } catch (error) {
      if (error instanceof CarrierCallError) return { ...asked, failure: error };
      // A carrier that is switched off gives no status either, and the doubt must still age.
      if (!(error instanceof ConflictError)) throw error;
      const { message } = error;
      return { ...asked, failure: { ...NO_STATE, category: 'ACCOUNT_CONFIGURATION', message } };
    }
  }

  /** Writes a status to its locked card, or defers if a switch came between question and answer. */
  async take(transaction: Transaction, card: Card, status: Status, cause: Cause): Promise<void> {
    const running = await transaction.em.count(SwitchRequest, {
      cardId: card.id,
      state: 'RUNNING',
    });
    if (running > 0 || card.version !== status.version) throw new Deferral(BUSY_CARD_SECONDS);
    if (status.carrierState !== undefined) card.carrierState = status.carrierState;
    if (!status.state) return;
    // A poll that was asked before this answer must not overwrite it.
    if (card.state !== status.state) card.version++;
    card.statusCheckedAt = status.askedAt;
    const hadError = card.statusError != null;
    card.statusError = null;
    await this.#requests.noteState(
      transaction,
      card,
      status.state,
      cause,
      hadError ? ['LAST_ERROR'] : [],
    );
  }
}
