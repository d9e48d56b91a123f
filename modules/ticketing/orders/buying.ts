import {
  type Caller,
  type EntityManager,
  parse,
  type RuleChain,
  sharedLoad,
  UserError,
} from '../../../server/index.ts';
import type { Buckets } from '../buckets/buckets.ts';
import type { Counts } from '../buckets/store.ts';
import type { Order } from '../entities.ts';
import { alreadyTravelling, noSuchPassenger } from '../errors.ts';
import type { Runs } from '../runs.ts';
import type { Context } from '../settings.ts';
import { hasLeft, journeyOn, notOnSale } from '../timetable.ts';
import { type OrderInput, orderInput, Purchase } from './purchase.ts';
import { legsByTraveller, ordersByRequest, requestKey, travellerKey } from './sale-sql.ts';
import { isOnJourney, replayOf, type Sales, type Sold } from './sales.ts';

function keyOf({ caller, input }: Purchase): string {
  return requestKey({ callerId: caller.id, requestId: input.requestId });
}

/** The rules that read no table come first, so that a rush on a full train costs little. */
function purchaseRules(
  { chain, deps, database, clock }: Context,
  runs: Runs,
  buckets: Buckets,
): RuleChain<Purchase> {
  const legsOf = sharedLoad(database, legsByTraveller);
  return chain<Purchase>('ticketing.purchase', 'Before an order takes its seats.')
    .add({
      name: 'ticketing.format',
      order: 100,
      description:
        'There are 1 to 5 tickets, for different passengers, with letters of their class.',
      check({ input }) {
        parse(orderInput, input);
      },
    })
    .add({
      name: 'ticketing.stations',
      order: 200,
      description:
        'The run exists, has these classes, and calls at the two stations in this order.',
      async check(purchase) {
        const run = await runs.get(purchase.em, purchase.input.runId);
        purchase.board(run, journeyOn(run, purchase.input));
      },
    })
    .add({
      name: 'ticketing.on-sale',
      order: 300,
      description: 'The run is on sale, and has not left the station.',
      check: ({ trip: { run, journey } }) =>
        run.onSale ? hasLeft(run, journey, clock.now()) : notOnSale(),
    })
    .add({
      name: 'ticketing.tokens',
      order: 400,
      description: 'The token bucket of each class has enough for this journey.',
      async check(purchase) {
        const { run, journey } = purchase.trip;
        const needs: Counts = {};
        for (const { seatClass } of purchase.input.tickets)
          needs[seatClass] = (needs[seatClass] ?? 0) + 1;
        purchase.settleTokens = await buckets.take(run.id, journey, keyOf(purchase), needs);
      },
    })
    .add({
      name: 'ticketing.passengers',
      order: 500,
      description: 'Every passenger is registered.',
      async check({ em, input }) {
        const found = await Promise.all(
          input.tickets.map(({ passengerId }) => deps.passengers.find(em, passengerId)),
        );
        return found.includes(undefined) ? noSuchPassenger(found.indexOf(undefined)) : undefined;
      },
    })
    .add({
      name: 'ticketing.overlap',
      order: 600,
      description: 'No passenger has a seat on part of this journey already.',
      async check({ input, trip: { run, journey } }) {
        const held = await Promise.all(
          input.tickets.map(({ passengerId }) => legsOf(travellerKey(run.id, passengerId))),
        );
        const position = held.findIndex((legs) => isOnJourney(legs, journey));
        return position >= 0 ? alreadyTravelling(position) : undefined;
      },
    });
}

/** From a request for tickets to its order. */
export class Buying {
  /** The chain `ticketing.purchase`. Its own rules have the orders 100 to 600. */
  readonly rules: RuleChain<Purchase>;
  readonly #sales: Sales;
  readonly #firstOrder: (key: string) => Promise<Order | undefined>;

  constructor(context: Context, runs: Runs, buckets: Buckets, sales: Sales) {
    this.rules = purchaseRules(context, runs, buckets);
    this.#sales = sales;
    this.#firstOrder = sharedLoad(context.database, ordersByRequest);
  }

  /** It commits by itself, so never call it inside a transaction. */
  async buy(em: EntityManager, caller: Caller, input: OrderInput): Promise<Order | UserError> {
    const purchase = new Purchase(em, caller, input);
    let result: Sold | UserError | undefined;
    try {
      result = await this.#sell(purchase);
      return result instanceof UserError ? result : result.order;
    } finally {
      const isSold = result !== undefined && !(result instanceof UserError) && !result.duplicated;
      await purchase.settleTokens?.(isSold);
    }
  }

  async #sell(purchase: Purchase): Promise<Sold | UserError> {
    try {
      await this.rules.run(purchase);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      // Looked for after the refusal, as the first order may have caused it by committing just now.
      const first = await this.#firstOrder(keyOf(purchase));
      return first ? replayOf(first, purchase) : error;
    }
    const { caller, input, fingerprint, trip } = purchase;
    const { requestId, buyerReference, tickets } = input;
    return this.#sales.submit({
      ...trip,
      callerId: caller.id,
      requestId,
      fingerprint,
      buyerReference,
      tickets,
    });
  }
}
