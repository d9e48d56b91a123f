import type { Caller, RequestContext, Transaction } from '../../../server/index.ts';
import type { BatchLoader } from '../../../server/public/database.ts';
import type { Stoppable } from '../../../server/public/work.ts';
import type { Carrier } from '../../gateway/index.ts';
import type { Card } from '../entities.ts';
import type { Context } from '../settings.ts';
import type { Check } from './checks.ts';
import { type IntervalChange, Intervals } from './intervals.ts';
import { Pollers } from './pollers.ts';
import { type Refresh, refreshCard } from './refresh.ts';
import type { Outlets } from './results.ts';
import { type PollingDemand, readDemands } from './status.ts';

/** Keeps the facts of cards up to date by asking their carriers. */
export class Polling {
  readonly #context: Context;
  readonly #outlets: Outlets;
  readonly #intervals: Intervals;
  #pollers: Pollers | undefined;

  constructor(context: Context, outlets: Outlets) {
    this.#context = context;
    this.#outlets = outlets;
    this.#intervals = new Intervals(context);
  }

  /** A loader, by carrier. */
  readonly demands: BatchLoader<Record<Check, PollingDemand>> = (em, ids) =>
    readDemands(em, this.#context.deps.gateway, ids);

  async setInterval(
    transaction: Transaction,
    caller: Caller,
    input: IntervalChange,
  ): Promise<Carrier> {
    const carrier = await this.#intervals.set(transaction, caller, input);
    transaction.afterCommit(() => this.#pollers?.wake());
    return carrier;
  }

  refresh(request: RequestContext, input: Refresh): Promise<Card> {
    return refreshCard(this.#context, this.#outlets, request, input);
  }

  start(): Stoppable {
    this.#pollers = new Pollers(this.#context, this.#outlets, this.#intervals);
    return this.#pollers;
  }
}
